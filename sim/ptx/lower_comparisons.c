/* setp, set, slct and testp, from the IR's comparisons. */
#include "ptx/lowering.h"

#define RELATIONS "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan"
#define COMBINATIONS "and|or|xor"

/* The opcodes of a relation, or OP_NOTHING where PTX has none. Those for integers are of 16, 32 and 64 bits.
 */
typedef struct {
    const char *name, *mirrored_name; /* the second is the same relation with its sources swapped */
    ir_opcode of_unsigned[3], of_signed[3], of_f32, of_f64;
} relation;

#define SIZES(stem)                                                                                          \
    { stem##16, stem##32, stem##64 }
static const relation relations[] = {
    {"eq", "", SIZES(OP_EQ_), SIZES(OP_EQ_), OP_EQ_F32, OP_EQ_F64},
    {"ne", "", SIZES(OP_NE_), SIZES(OP_NE_), OP_NE_F32, OP_NE_F64},
    {"lt", "gt", SIZES(OP_LT_U), SIZES(OP_LT_S), OP_LT_F32, OP_LT_F64},
    {"le", "ge", SIZES(OP_LE_U), SIZES(OP_LE_S), OP_LE_F32, OP_LE_F64},
    {"lo", "hi", SIZES(OP_LT_U), SIZES(OP_LT_U), OP_NOTHING, OP_NOTHING},
    {"ls", "hs", SIZES(OP_LE_U), SIZES(OP_LE_U), OP_NOTHING, OP_NOTHING},
    {"equ", "", .of_f32 = OP_EQU_F32, OP_EQU_F64},
    {"neu", "", .of_f32 = OP_NEU_F32, OP_NEU_F64},
    {"ltu", "gtu", .of_f32 = OP_LTU_F32, OP_LTU_F64},
    {"leu", "geu", .of_f32 = OP_LEU_F32, OP_LEU_F64},
    {"num", "", .of_f32 = OP_NUM_F32, OP_NUM_F64},
    {"nan", "", .of_f32 = OP_NAN_F32, OP_NAN_F64},
};

static ir_opcode comparison_opcode(const relation *wanted, ptx_type type) {
    if (type_is_half(type) || type_kind(type) == 'f')
        return type == TYPE_f64 ? wanted->of_f64 : wanted->of_f32;
    return (type_kind(type) == 's' ? wanted->of_signed : wanted->of_unsigned)[type_bytes(type) / 4];
}

static bool is_pair(ptx_type type) {
    return type == TYPE_f16x2 || type == TYPE_bf16x2;
}

/* A 16-bit float is compared as the FP32 that it equals. */
static operand comparand(lowering *self, unsigned position, ptx_type type, bool upper_half) {
    operand value = source_of(self, term_at(self, position), type);
    if (!type_is_half(type))
        return value;
    if (upper_half)
        value = computed_freely(self, OP_HIGH_16, value);
    typed_operation flush = {OP_SAME_HALVES, TYPE_f16, .modes.flushes = true};
    if (self->mnemonic->modes.flushes)
        value = fused(self, computed_typed(self, flush, SOURCES(value)));
    return widened_half(self, value, type);
}

static operand compare(lowering *self, ptx_type type, bool upper_half) {
    const relation *wanted = relations;
    while (!mnemonic_has(self->mnemonic, wanted->name) &&
           !mnemonic_has(self->mnemonic, wanted->mirrored_name))
        wanted++;
    operand a = comparand(self, 1, type, upper_half), b = comparand(self, 2, type, upper_half);
    typed_operation test = {comparison_opcode(wanted, type), type,
                            .modes.flushes = self->mnemonic->modes.flushes && type == TYPE_f32};
    if (test.opcode == OP_NOTHING)
        lowering_refuse(self, "%s is not supported", self->mnemonic->text);
    return computed_typed(self, test,
                          mnemonic_has(self->mnemonic, wanted->name) ? SOURCES(a, b) : SOURCES(b, a));
}

/* The machine instruction does this as part of the comparison. */
static operand combined(lowering *self, operand holds) {
    static const ir_opcode logic[] = {OP_AND_PREDICATE, OP_OR_PREDICATE, OP_XOR_PREDICATE};
    int combination = mnemonic_choice(self->mnemonic, COMBINATIONS);
    expect_operands(self, combination < 0 ? 3 : 4);
    return combination < 0 ? holds
                           : computed_freely(self, logic[combination], holds,
                                             source_of(self, term_at(self, 3), TYPE_pred));
}

/* A second result is the opposite of the first or, for a pair, that of the upper halves. */
static void lower_setp(lowering *self) {
    ptx_type type = self->mnemonic->types[0];
    term_list results = terms_at(self, 0, 1, 2);
    operand holds = compare(self, type, false), first = combined(self, holds);
    if (results.count == 2) {
        operand other = is_pair(type) ? compare(self, type, true) : computed(self, OP_NOT_PREDICATE, holds);
        emit_copy(self, dest_of(self, &results.terms[1], WIDTH_PREDICATE), combined(self, other),
                  WIDTH_PREDICATE);
    }
    emit_copy(self, dest_of(self, results.terms, WIDTH_PREDICATE), first, WIDTH_PREDICATE);
}

static void lower_set(lowering *self) {
    ptx_type type = self->mnemonic->types[0], compared = self->mnemonic->types[1];
    uint32_t true_bits = type == TYPE_f32      ? 0x3f800000
                         : !type_is_half(type) ? UINT32_MAX
                         : type_is_bf16(type)  ? 0x3f80
                                               : 0x3c00;
    operand yes = literal(self, TYPE_b32, true_bits);
    operand result =
        computed_freely(self, OP_SELECT_32, yes, NO_OPERAND, combined(self, compare(self, compared, false)));
    if (is_pair(compared)) {
        operand upper = computed_freely(self, OP_SELECT_32, yes, NO_OPERAND,
                                        combined(self, compare(self, compared, true)));
        result = computed_freely(self, OP_PACK_16, result, upper);
    }
    give_result(self, result, WIDTH_32);
}

static void lower_slct(lowering *self) {
    ptx_type type = self->mnemonic->types[0], chooser = self->mnemonic->types[1];
    expect_operands(self, 4);
    typed_operation test = {chooser == TYPE_s32 ? OP_LE_S32 : OP_LE_F32, chooser,
                            .modes = self->mnemonic->modes};
    operand not_negative =
        computed_typed(self, test, SOURCES(NO_OPERAND, source_of(self, term_at(self, 3), chooser)));
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    emit_to(self, type_bytes(type) == 8 ? OP_SELECT_64 : OP_SELECT_32,
            dest_of(self, term_at(self, 0), type_width(type)), a, b, not_negative);
}

#define CLASSES "notanumber|infinite|subnormal|normal|finite|number"

static void lower_testp(lowering *self) {
    static const uint8_t accepted[] = {CLASS_NAN,
                                       CLASS_INFINITE,
                                       CLASS_SUBNORMAL,
                                       CLASS_NORMAL,
                                       CLASS_SUBNORMAL | CLASS_NORMAL,
                                       CLASS_INFINITE | CLASS_SUBNORMAL | CLASS_NORMAL};
    ptx_type type = self->mnemonic->types[0];
    expect_operands(self, 2);
    operand value = source_of(self, term_at(self, 1), type),
            result = dest_of(self, term_at(self, 0), WIDTH_PREDICATE);
    emit_typed(self, mnemonic_operation(self->mnemonic, OP_TEST_CLASS), result, SOURCES(value))
        ->float_classes = accepted[mnemonic_choice(self->mnemonic, CLASSES)];
}

#define VALUES "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"
#define MODIFIERS RELATIONS "." COMBINATIONS "?.ftz?."
#define SET_RESULTS "u16|s16|u32|s32|f32|f16|f16x2"

const form comparison_forms[] = {
    {"setp." MODIFIERS VALUES "|f16|f16x2", lower_setp, 0},
    {"setp." MODIFIERS "bf16|bf16x2", lower_setp, 9},
    {"set." MODIFIERS SET_RESULTS "." VALUES "|f16|f16x2", lower_set, 0},
    {"set." MODIFIERS SET_RESULTS ".bf16|bf16x2", lower_set, 9},
    {"set." MODIFIERS "bf16|bf16x2." VALUES "|f16|f16x2|bf16|bf16x2", lower_set, 9},
    {"slct.ftz?." VALUES ".s32|f32", lower_slct, 0},
    {"testp." CLASSES ".f32|f64", lower_testp, 0},
    {0},
};
