/* Instructions that compute, but are not simply one row of the lane library. */
#include "ptx/lowering.h"

static operand packed(lowering *self, operand low, operand high, ptx_type half) {
    operand whole = new_register(self, half == TYPE_b32 ? WIDTH_64 : WIDTH_32);
    emit_named(self, half == TYPE_b32 ? "_pack.b32" : "_pack.b16", whole, low, high, NO_OPERAND);
    return whole;
}

static operand pack_parts(lowering *self, term_list parts, ptx_type part_type) {
    operand values[4] = {0};
    for (unsigned i = 0; i < parts.count; i++)
        values[i] = source_of(self, &parts.terms[i], part_type);
    operand low = packed(self, values[0], values[1], part_type);
    return parts.count == 2 ? low
                            : packed(self, low, packed(self, values[2], values[3], part_type), TYPE_b32);
}

static void unpack_halves(lowering *self, operand whole, bool is_wide, operand low, operand high) {
    /* The high half first: the low one may share the source's register. */
    emit_named(self, is_wide ? "_high.b64" : "_high.b32", high, whole, NO_OPERAND, NO_OPERAND);
    emit_named(self, is_wide ? "_low.b64" : "_copy.b32", low, whole, NO_OPERAND, NO_OPERAND);
}

static void unpack_parts(lowering *self, term_list parts, operand whole, bool is_wide) {
    operand dests[4] = {0};
    for (unsigned i = 0; i < parts.count; i++)
        dests[i] = dest_of(self, &parts.terms[i], WIDTH_32);
    if (parts.count == 2) {
        unpack_halves(self, whole, is_wide, dests[0], dests[1]);
        return;
    }
    operand low = new_register(self, WIDTH_32), high = new_register(self, WIDTH_32);
    unpack_halves(self, whole, true, low, high);
    unpack_halves(self, low, false, dests[0], dests[1]);
    unpack_halves(self, high, false, dests[2], dests[3]);
}

static void lower_move(lowering *self) {
    ptx_type type = self->opcode->types[0];
    expect_operands(self, 2);
    term_list to = terms_at(self, 0, 1, 4), from = terms_at(self, 1, 1, to.count == 1 ? 4 : 1);
    unsigned parts = WF_MAX(to.count, from.count), part_bytes = type_bytes(type) / parts;
    if (parts > 1 && (parts == 3 || part_bytes < 2))
        lowering_fail(self, "%s of %u parts is not supported", self->opcode->text, parts);
    if (to.count > 1) {
        unpack_parts(self, to, source_of(self, from.terms, type), type_bytes(type) == 8);
        return;
    }
    operand value = parts > 1 ? pack_parts(self, from, part_bytes == 4 ? TYPE_b32 : TYPE_b16)
                              : source_of(self, from.terms, type);
    emit_copy(self, dest_of(self, to.terms, type_width(type)), value, type_width(type));
}

#define RELATIONS "eq|ne|lt|le|equ|neu|ltu|leu|num|nan|lo|ls|gt|ge|gtu|geu|hi|hs"
#define COMBINATIONS "and|or|xor"

static operand compare(lowering *self, ptx_type type) {
    static const char *const tests[] = {"eq",  "ne", "lt", "le", "equ", "neu", "ltu", "leu", "num",
                                        "nan", "lt", "le", "lt", "le",  "ltu", "leu", "lt",  "le"};
    enum { FIRST_SWAPPED = 12 };
    const opcode *own = self->opcode;
    int relation = opcode_choice(own, RELATIONS);
    bool is_unsigned = opcode_has(own, "lo|ls|hi|hs"), flushes = own->flags & FLAG_FLUSH && type == TYPE_f32;
    const opcode *test = find_opcode(self, "_%s%s.%c%u", tests[relation], flushes ? ".ftz" : "",
                                     is_unsigned ? 'u' : type_kind(type), 8 * type_bytes(type));
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    operand holds = new_register(self, WIDTH_PREDICATE);
    emit_opcode(self, test, holds, relation < FIRST_SWAPPED ? a : b, relation < FIRST_SWAPPED ? b : a,
                NO_OPERAND);
    return holds;
}

/* The machine instruction does this as part of the comparison. */
static operand combined(lowering *self, operand holds) {
    int combination = opcode_choice(self->opcode, COMBINATIONS);
    expect_operands(self, combination < 0 ? 3 : 4);
    if (combination < 0)
        return holds;
    operand other = source_of(self, term_at(self, 3), TYPE_pred),
            result = new_register(self, WIDTH_PREDICATE);
    const opcode *logic =
        find_opcode(self, "%s.pred", wf_choice_name(COMBINATIONS, (unsigned)combination).text);
    emit_opcode(self, logic, result, holds, other, NO_OPERAND)->cost = COST_FREE;
    return result;
}

static void lower_setp(lowering *self) {
    term_list results = terms_at(self, 0, 1, 2);
    operand holds = compare(self, self->opcode->types[0]), first = combined(self, holds);
    if (results.count == 2) {
        operand fails = new_register(self, WIDTH_PREDICATE);
        emit_named(self, "not.pred", fails, holds, NO_OPERAND, NO_OPERAND);
        emit_copy(self, dest_of(self, &results.terms[1], WIDTH_PREDICATE), combined(self, fails),
                  WIDTH_PREDICATE);
    }
    emit_copy(self, dest_of(self, results.terms, WIDTH_PREDICATE), first, WIDTH_PREDICATE);
}

static void lower_set(lowering *self) {
    operand holds = combined(self, compare(self, self->opcode->types[1]));
    operand yes = literal(self, TYPE_b32, self->opcode->types[0] == TYPE_f32 ? 0x3f800000 : UINT32_MAX);
    emit_named(self, "selp.b32", dest_of(self, term_at(self, 0), WIDTH_32), yes, NO_OPERAND, holds);
}

static void lower_slct(lowering *self) {
    ptx_type type = self->opcode->types[0], chooser = self->opcode->types[1];
    expect_operands(self, 4);
    operand not_negative = new_register(self, WIDTH_PREDICATE);
    const char *test = chooser == TYPE_s32                ? "_le.s32"
                       : self->opcode->flags & FLAG_FLUSH ? "_le.ftz.f32"
                                                          : "_le.f32";
    emit_named(self, test, not_negative, NO_OPERAND, source_of(self, term_at(self, 3), chooser), NO_OPERAND);
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    emit_named(self, type_bytes(type) == 8 ? "selp.b64" : "selp.b32",
               dest_of(self, term_at(self, 0), type_width(type)), a, b, not_negative);
}

#define SHUFFLES "up|down|bfly|idx"

static void lower_shuffle(lowering *self) {
    expect_operands(self, 5);
    term_list results = terms_at(self, 0, 1, 2);
    operand sources[4];
    for (unsigned i = 0; i < 4; i++)
        sources[i] = source_of(self, term_at(self, i + 1), TYPE_b32);
    unsigned mode = (unsigned)opcode_choice(self->opcode, SHUFFLES);
    const opcode *shuffle = find_opcode(self, "_shfl.%s.b32", wf_choice_name(SHUFFLES, mode).text);
    emit_warp_sync(self, sources[3]);
    if (results.count == 2) {
        instruction *in_range = emit_opcode(self, shuffle, dest_of(self, &results.terms[1], WIDTH_PREDICATE),
                                            NO_OPERAND, sources[1], sources[2]);
        in_range->width = WIDTH_PREDICATE;
        in_range->cost = COST_FREE;
    }
    emit_opcode(self, shuffle, dest_of(self, results.terms, WIDTH_32), sources[0], sources[1], sources[2]);
}

#define VALUES "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"

const form compute_forms[] = {
    {"mov.pred|" VALUES, lower_move},
    {"setp." RELATIONS "." COMBINATIONS "?.ftz?." VALUES, lower_setp},
    {"set." RELATIONS "." COMBINATIONS "?.ftz?.u32|s32|f32." VALUES, lower_set},
    {"slct.ftz?." VALUES ".s32|f32", lower_slct},
    {"shfl.sync." SHUFFLES ".b32", lower_shuffle},
    {0},
};
