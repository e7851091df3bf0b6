/* Moves, which may pack and unpack, and arithmetic with a carry. */
#include "ptx/lowering.h"

static operand packed(lowering *self, operand low, operand high, ptx_type half) {
    if (half == TYPE_b8)
        return computed(self, "prmt.b32", low, high, literal(self, TYPE_u32, 0x40));
    return computed(self, half == TYPE_b32 ? "_pack.b32" : "_pack.b16", low, high, NO_OPERAND);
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
    if (parts > 1 && (parts == 3 || part_bytes < (from.count == 2 ? 1U : 2U)))
        lowering_fail(self, "%s of %u parts is not supported", self->opcode->text, parts);
    if (to.count > 1) {
        unpack_parts(self, to, source_of(self, from.terms, type), type_bytes(type) == 8);
        return;
    }
    operand value = parts > 1 ? pack_parts(self, from, (ptx_type)(TYPE_b8 + part_bytes / 2))
                              : source_of(self, from.terms, type);
    emit_copy(self, dest_of(self, to.terms, type_width(type)), value, type_width(type));
}

/* The machine instruction gives the result and the carry at once. */
static void lower_with_carry(lowering *self) {
    const opcode *own = self->opcode;
    ptx_type type = own->types[0];
    bool multiplies = own->text[0] == 'm', takes_carry = own->words[0].length == 4;
    expect_operands(self, multiplies ? 4 : 3);
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    if (multiplies) {
        const opcode *product = find_opcode(self, "mul.%s.%c%u", opcode_has(own, "hi") ? "hi" : "lo",
                                            type_kind(type), 8 * type_bytes(type));
        a = computed_freely(self, product->text, a, b, NO_OPERAND);
        b = source_of(self, term_at(self, 3), type);
    }
    const opcode *sum =
        find_opcode(self, "_%sc.u%u", own->text[0] == 's' ? "sub" : "add", 8 * type_bytes(type));
    operand carry_in = takes_carry ? self->carry : NO_OPERAND,
            result = computed(self, sum->text, a, b, carry_in);
    if (opcode_has(own, "cc")) {
        instruction *carry_out = emit_opcode(self, sum, self->carry, a, b, carry_in);
        carry_out->cost = COST_FREE;
        carry_out->width = WIDTH_32;
        carry_out->detail = 1;
    }
    emit_copy(self, dest_of(self, term_at(self, 0), type_width(type)), result, type_width(type));
}

const form compute_forms[] = {
    {"mov.pred|b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64", lower_move},
    {"add|sub.cc.u32|s32|u64|s64", lower_with_carry},
    {"addc|subc.cc?.u32|s32|u64|s64", lower_with_carry},
    {"mad.lo|hi.cc.u32|s32|u64|s64", lower_with_carry},
    {"madc.lo|hi.cc?.u32|s32|u64|s64", lower_with_carry},
    {0},
};
