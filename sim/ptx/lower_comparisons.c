/* setp, set, slct and testp, from the lane library's comparisons. */
#include "ptx/lowering.h"

#define RELATIONS "eq|ne|lt|le|equ|neu|ltu|leu|num|nan|lo|ls|gt|ge|gtu|geu|hi|hs"
#define COMBINATIONS "and|or|xor"

static bool is_pair(ptx_type type) {
    return type == TYPE_f16x2 || type == TYPE_bf16x2;
}

/* A 16-bit float is compared as the FP32 that it equals. */
static operand comparand(lowering *self, unsigned position, ptx_type type, bool upper_half) {
    operand value = source_of(self, term_at(self, position), type);
    if (!type_is_half(type))
        return value;
    if (upper_half)
        value = computed_freely(self, "_high.b32", value, NO_OPERAND, NO_OPERAND);
    if (self->opcode->flags & FLAG_FLUSH)
        value = computed_freely(self, "_same.ftz.f16", value, NO_OPERAND, NO_OPERAND);
    return computed_freely(self, type >= TYPE_bf16 ? "cvt.f32.bf16" : "cvt.f32.f16", value, NO_OPERAND,
                           NO_OPERAND);
}

static operand compare(lowering *self, ptx_type type, bool upper_half) {
    static const char *const tests[] = {"eq",  "ne", "lt", "le", "equ", "neu", "ltu", "leu", "num",
                                        "nan", "lt", "le", "lt", "le",  "ltu", "leu", "lt",  "le"};
    enum { FIRST_SWAPPED = 12 };
    const opcode *own = self->opcode;
    operand a = comparand(self, 1, type, upper_half), b = comparand(self, 2, type, upper_half);
    int relation = opcode_choice(own, RELATIONS);
    bool is_unsigned = opcode_has(own, "lo|ls|hi|hs"), flushes = own->flags & FLAG_FLUSH && type == TYPE_f32;
    type = type_is_half(type) ? TYPE_f32 : type;
    const opcode *test = find_opcode(self, "_%s%s.%c%u", tests[relation], flushes ? ".ftz" : "",
                                     is_unsigned ? 'u' : type_kind(type), 8 * type_bytes(type));
    return computed(self, test->text, relation < FIRST_SWAPPED ? a : b, relation < FIRST_SWAPPED ? b : a,
                    NO_OPERAND);
}

/* The machine instruction does this as part of the comparison. */
static operand combined(lowering *self, operand holds) {
    static const char *const logic[] = {"and.pred", "or.pred", "xor.pred"};
    int combination = opcode_choice(self->opcode, COMBINATIONS);
    expect_operands(self, combination < 0 ? 3 : 4);
    return combination < 0 ? holds
                           : computed_freely(self, logic[combination], holds,
                                             source_of(self, term_at(self, 3), TYPE_pred), NO_OPERAND);
}

/* A second result is the opposite of the first or, for a pair, that of the upper halves. */
static void lower_setp(lowering *self) {
    ptx_type type = self->opcode->types[0];
    term_list results = terms_at(self, 0, 1, 2);
    operand holds = compare(self, type, false), first = combined(self, holds);
    if (results.count == 2) {
        operand other = is_pair(type) ? compare(self, type, true)
                                      : computed(self, "not.pred", holds, NO_OPERAND, NO_OPERAND);
        emit_copy(self, dest_of(self, &results.terms[1], WIDTH_PREDICATE), combined(self, other),
                  WIDTH_PREDICATE);
    }
    emit_copy(self, dest_of(self, results.terms, WIDTH_PREDICATE), first, WIDTH_PREDICATE);
}

static void lower_set(lowering *self) {
    ptx_type type = self->opcode->types[0], compared = self->opcode->types[1];
    uint32_t true_bits = type == TYPE_f32      ? 0x3f800000
                         : !type_is_half(type) ? UINT32_MAX
                         : type >= TYPE_bf16   ? 0x3f80
                                               : 0x3c00;
    operand yes = literal(self, TYPE_b32, true_bits);
    operand result =
        computed_freely(self, "selp.b32", yes, NO_OPERAND, combined(self, compare(self, compared, false)));
    if (is_pair(compared)) {
        operand upper =
            computed_freely(self, "selp.b32", yes, NO_OPERAND, combined(self, compare(self, compared, true)));
        result = computed_freely(self, "_pack.b16", result, upper, NO_OPERAND);
    }
    emit_copy(self, dest_of(self, term_at(self, 0), WIDTH_32), result, WIDTH_32);
}

static void lower_slct(lowering *self) {
    ptx_type type = self->opcode->types[0], chooser = self->opcode->types[1];
    expect_operands(self, 4);
    const char *test = chooser == TYPE_s32                ? "_le.s32"
                       : self->opcode->flags & FLAG_FLUSH ? "_le.ftz.f32"
                                                          : "_le.f32";
    operand not_negative =
        computed(self, test, NO_OPERAND, source_of(self, term_at(self, 3), chooser), NO_OPERAND);
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    emit_named(self, type_bytes(type) == 8 ? "selp.b64" : "selp.b32",
               dest_of(self, term_at(self, 0), type_width(type)), a, b, not_negative);
}

#define CLASSES "notanumber|infinite|subnormal|normal|finite|number"

static void lower_testp(lowering *self) {
    static const uint16_t passing[] = {1, 2, 4, 8, 4 | 8, 2 | 4 | 8};
    ptx_type type = self->opcode->types[0];
    expect_operands(self, 2);
    operand value = source_of(self, term_at(self, 1), type),
            result = dest_of(self, term_at(self, 0), WIDTH_PREDICATE);
    emit_named(self, type == TYPE_f32 ? "_class.f32" : "_class.f64", result, value, NO_OPERAND, NO_OPERAND)
        ->detail = passing[opcode_choice(self->opcode, CLASSES)];
}

#define VALUES "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"
#define HALVES "f16|f16x2|bf16|bf16x2"

const form comparison_forms[] = {
    {"setp." RELATIONS "." COMBINATIONS "?.ftz?." VALUES "|" HALVES, lower_setp},
    {"set." RELATIONS "." COMBINATIONS "?.ftz?.u16|s16|u32|s32|f32|" HALVES "." VALUES "|" HALVES, lower_set},
    {"slct.ftz?." VALUES ".s32|f32", lower_slct},
    {"testp." CLASSES ".f32|f64", lower_testp},
    {0},
};
