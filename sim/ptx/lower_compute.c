/* Integer instructions that take more than a handler: moves, packing, and arithmetic with a carry. */
#include "ptx/lowering.h"

static operand packed(lowering *self, operand low, operand high, ptx_type half) {
    if (half == TYPE_b8)
        return computed(self, "prmt.b32", low, high, literal(self, TYPE_u32, 0x40));
    return computed(self, half == TYPE_b32 ? "_pack.b32" : "_pack.b16", low, high, NO_OPERAND);
}

/* Of one, two or four parts. */
static operand pack_parts(lowering *self, const operand *parts, unsigned count, ptx_type part_type) {
    if (count == 1)
        return parts[0];
    operand low = packed(self, parts[0], parts[1], part_type);
    return count == 2 ? low : packed(self, low, packed(self, parts[2], parts[3], part_type), part_type + 1);
}

static void unpack_halves(lowering *self, operand whole, ptx_type half, operand low, operand high) {
    /* The high half first: the low one may share the source's register. */
    if (half == TYPE_b8)
        emit_named(self, "shr.b32", high, whole, literal(self, TYPE_u32, 8), NO_OPERAND);
    else
        emit_named(self, half == TYPE_b32 ? "_high.b64" : "_high.b32", high, whole, NO_OPERAND, NO_OPERAND);
    emit_named(self, half == TYPE_b32 ? "_low.b64" : "_copy.b32", low, whole, NO_OPERAND, NO_OPERAND);
}

static void unpack_parts(lowering *self, const term *parts, unsigned count, operand whole,
                         ptx_type part_type) {
    operand dests[4] = {0};
    for (unsigned i = 0; i < count; i++)
        dests[i] = dest_of(self, &parts[i], type_width(part_type));
    if (count == 1) {
        emit_copy(self, dests[0], whole, type_width(part_type));
    } else if (count == 2) {
        unpack_halves(self, whole, part_type, dests[0], dests[1]);
    } else {
        operand low = new_register(self, WIDTH_32), high = new_register(self, WIDTH_32);
        unpack_halves(self, whole, part_type + 1, low, high);
        unpack_halves(self, low, part_type, dests[0], dests[1]);
        unpack_halves(self, high, part_type, dests[2], dests[3]);
    }
}

/* The type of each of `count` parts of a value. */
static ptx_type part_type_of(lowering *self, ptx_type whole, unsigned count) {
    if (count == 1)
        return whole;
    if ((count != 2 && count != 4) || type_bytes(whole) < count) {
        lowering_fail(self, "%s cannot have so many parts", self->opcode->text);
        return whole;
    }
    return (ptx_type)(TYPE_b8 + __builtin_ctz(type_bytes(whole) / count));
}

/* A special register such as %tid is a vector whose elements have names of their own. */
static operand element_of_special(lowering *self, const term *vector, unsigned index, ptx_type type) {
    term element = *vector;
    element.text =
        span_of(find_opcode(self, "%.*s.%c", SPAN_ARGUMENTS(vector->text), "xyzw"[index % 4])->text);
    return source_of(self, &element, type);
}

/* Each element of a vector, and each half of 128 bits, is moved by itself, once all have been read. */
static void lower_move(lowering *self) {
    ptx_type type = element_type(self->opcode);
    unsigned elements = element_count(self->opcode);
    expect_operands(self, 2);
    term_list to = terms_at(self, 0, elements, WF_MAX(elements, 4)),
              from = terms_at(self, 1, 1, WF_MAX(elements, 4));
    bool is_special = elements > 1 && from.count == 1 && from.terms->kind == TERM_NAME;
    unsigned to_parts = to.count / elements, from_parts = is_special ? 1 : from.count / elements;
    if (to.count % elements || (!is_special && from.count % elements))
        lowering_fail(self, "the operands of %s have the wrong number of elements", self->opcode->text);
    ptx_type to_type = part_type_of(self, type, to_parts), from_type = part_type_of(self, type, from_parts);
    operand values[8] = {0};
    for (unsigned i = 0; i < elements && !self->failed; i++) {
        operand parts[4] = {0};
        for (unsigned k = 0; k < from_parts; k++)
            parts[k] = is_special ? element_of_special(self, from.terms, i, type)
                                  : source_of(self, &from.terms[i * from_parts + k], from_type);
        values[i] = pack_parts(self, parts, from_parts, from_type);
        if (elements > 1)
            values[i] = computed(self, type_width(type) == WIDTH_64 ? "_copy.b64" : "_copy.b32", values[i],
                                 NO_OPERAND, NO_OPERAND);
    }
    for (unsigned i = 0; i < elements && !self->failed; i++)
        unpack_parts(self, &to.terms[i * to_parts], to_parts, values[i], to_type);
}

#define PACKED_TYPES "u2|s2|u4|s4|u8|s8|u16|s16"

static void lower_saturating_pack(lowering *self) {
    unsigned choice = (unsigned)opcode_choice(self->opcode, PACKED_TYPES), part_bits = 2U << choice / 2;
    unsigned count = part_bits == 16 ? 2 : 3;
    operand sources[3] = {0};
    expect_operands(self, 1 + count);
    for (unsigned i = 0; i < count; i++)
        sources[i] = source_of(self, term_at(self, 1 + i), TYPE_s32);
    emit_named(self, choice % 2 ? "_saturated_pair.s32" : "_saturated_pair.u32",
               dest_of(self, term_at(self, 0), WIDTH_32), sources[0], sources[1], sources[2])
        ->detail = (uint16_t)part_bits;
}

/* lop3 that also combines "the result is not 0" with a predicate. */
static void lower_tested_logic(lowering *self) {
    expect_operands(self, 6);
    term_list results = terms_at(self, 0, 2, 2);
    operand sources[4], result = dest_of(self, results.terms, WIDTH_32);
    for (unsigned i = 0; i < WF_COUNT(sources); i++)
        sources[i] = source_of(self, term_at(self, 1 + i), TYPE_b32);
    emit_named(self, "lop3.b32", result, sources[0], sources[1], sources[2])->source[3] = sources[3];
    operand is_set = computed_freely(self, "_ne.b32", result, NO_OPERAND, NO_OPERAND);
    operand holds = computed_freely(self, opcode_has(self->opcode, "and") ? "and.pred" : "or.pred", is_set,
                                    source_of(self, term_at(self, 5), TYPE_pred), NO_OPERAND);
    emit_copy(self, dest_of(self, &results.terms[1], WIDTH_PREDICATE), holds, WIDTH_PREDICATE);
}

/* The machine instruction gives the result and the carry at once. */
static void lower_with_carry(lowering *self) {
    const opcode *own = self->opcode;
    ptx_type type = own->types[0];
    bool multiplies = own->text[0] == 'm', subtracts = own->text[0] == 's',
         takes_carry = own->words[0].length == 4;
    expect_operands(self, multiplies ? 4 : 3);
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    if (multiplies) {
        const opcode *product = find_opcode(self, "mul.%s.%c%u", opcode_has(own, "hi") ? "hi" : "lo",
                                            type_kind(type), 8 * type_bytes(type));
        a = computed_freely(self, product->text, a, b, NO_OPERAND);
        b = source_of(self, term_at(self, 3), type);
    }
    const opcode *sum = find_opcode(self, "_%sc.u%u", subtracts ? "sub" : "add", 8 * type_bytes(type));
    operand carry_in = takes_carry ? self->carry
                       : subtracts ? literal(self, TYPE_u32, 1)
                                   : NO_OPERAND,
            result = computed(self, sum->text, a, b, carry_in);
    if (opcode_has(own, "cc")) {
        ir_instruction *carry_out = emit_opcode(self, sum, self->carry, a, b, carry_in);
        carry_out->cost = COST_FREE;
        carry_out->width = WIDTH_32;
        carry_out->detail = 1;
    }
    emit_copy(self, dest_of(self, term_at(self, 0), type_width(type)), result, type_width(type));
}

const form compute_forms[] = {
    {"mov.pred|b128", lower_move},
    {"mov.v2|v4|v8?.b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64", lower_move},
    {"cvt.pack.sat.u16|s16.s32", lower_saturating_pack},
    {"cvt.pack.sat.u2|s2|u4|s4|u8|s8.s32.b32", lower_saturating_pack},
    {"lop3.and|or.b32", lower_tested_logic},
    {"add|sub.cc.u32|s32|u64|s64", lower_with_carry},
    {"addc|subc.cc?.u32|s32|u64|s64", lower_with_carry},
    {"mad.lo|hi.cc.u32|s32|u64|s64", lower_with_carry},
    {"madc.lo|hi.cc?.u32|s32|u64|s64", lower_with_carry},
    {0},
};
