/* Integer instructions that take more than a handler: moves, packing, and arithmetic with a carry. */
#include "ptx/lowering.h"

#include <stdio.h>

operand packed(lowering *self, operand low, operand high, ptx_type half) {
    if (type_bytes(half) == 1)
        return computed(self, OP_PRMT, low, high, literal(self, TYPE_u32, 0x40));
    return computed(self, type_bytes(half) == 2 ? OP_PACK_16 : OP_PACK_32, low, high);
}

/* Of one, two or four parts. */
static operand pack_parts(lowering *self, const operand *parts, unsigned count, ptx_type part_type) {
    if (count == 1)
        return parts[0];
    operand low = packed(self, parts[0], parts[1], part_type);
    return count == 2
               ? low
               : packed(self, low, packed(self, parts[2], parts[3], part_type), type_of_pair(part_type));
}

static void unpack_halves(lowering *self, operand whole, ptx_type half, operand low, operand high) {
    /* The high half first: the low one may share the source's register. */
    if (half == TYPE_b8)
        emit_to(self, OP_SHR_U32, high, whole, literal(self, TYPE_u32, 8));
    else
        emit_to(self, half == TYPE_b32 ? OP_HIGH_32 : OP_HIGH_16, high, whole);
    emit_to(self, half == TYPE_b32 ? OP_LOW_32 : OP_SNAPSHOT_32, low, whole);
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
        unpack_halves(self, whole, type_of_pair(part_type), low, high);
        unpack_halves(self, low, part_type, dests[0], dests[1]);
        unpack_halves(self, high, part_type, dests[2], dests[3]);
    }
}

/* The type of each of `count` parts of a value. */
static ptx_type part_type_of(lowering *self, ptx_type whole, unsigned count) {
    if (count == 1)
        return whole;
    if ((count != 2 && count != 4) || type_bytes(whole) < count) {
        lowering_fail(self, "%s cannot have so many parts", self->mnemonic->text);
        return whole;
    }
    return type_of_bytes(type_bytes(whole) / count);
}

/* A special register such as %tid is a vector whose elements have names of their own. */
static operand element_of_special(lowering *self, const term *vector, unsigned index, ptx_type type) {
    char name[MNEMONIC_LENGTH];
    snprintf(name, sizeof name, "%.*s.%c", SPAN_ARGUMENTS(vector->text), "xyzw"[index % 4]);
    term element = *vector;
    element.text = span_of(name);
    return source_of(self, &element, type);
}

/* Each element of a vector, and each half of 128 bits, is moved by itself, once all have been read. */
static void lower_move(lowering *self) {
    ptx_type type = element_type(self->mnemonic);
    unsigned elements = element_count(self->mnemonic);
    expect_operands(self, 2);
    term_list to = terms_at(self, 0, elements, WF_MAX(elements, 4)),
              from = terms_at(self, 1, 1, WF_MAX(elements, 4));
    bool is_special = elements > 1 && from.count == 1 && from.terms->kind == TERM_NAME;
    unsigned to_parts = to.count / elements, from_parts = is_special ? 1 : from.count / elements;
    if (to.count % elements || (!is_special && from.count % elements))
        lowering_fail(self, "the operands of %s have the wrong number of elements", self->mnemonic->text);
    ptx_type to_type = part_type_of(self, type, to_parts), from_type = part_type_of(self, type, from_parts);
    operand values[8] = {0};
    for (unsigned i = 0; i < elements && !self->failed; i++) {
        operand parts[4] = {0};
        for (unsigned k = 0; k < from_parts; k++)
            parts[k] = is_special ? element_of_special(self, from.terms, i, type)
                                  : source_of(self, &from.terms[i * from_parts + k], from_type);
        values[i] = pack_parts(self, parts, from_parts, from_type);
        if (elements > 1)
            values[i] = computed(self, snapshot_opcode(type_width(type)), values[i]);
    }
    for (unsigned i = 0; i < elements && !self->failed; i++)
        unpack_parts(self, &to.terms[i * to_parts], to_parts, values[i], to_type);
}

#define PACKED_TYPES "u2|s2|u4|s4|u8|s8|u16|s16"

static void lower_saturating_pack(lowering *self) {
    unsigned choice = (unsigned)mnemonic_choice(self->mnemonic, PACKED_TYPES), part_bits = 2U << choice / 2;
    unsigned count = part_bits == 16 ? 2 : 3;
    typed_operation pack = {.opcode = OP_PACK_SATURATED, .type = choice % 2 ? TYPE_s32 : TYPE_u32};
    source_list sources = {0};
    expect_operands(self, 1 + count);
    for (unsigned i = 0; i < count; i++)
        sources.items[i] = source_of(self, term_at(self, 1 + i), TYPE_s32);
    emit_typed(self, pack, dest_of(self, term_at(self, 0), WIDTH_32), sources)->part_bits =
        (uint8_t)part_bits;
}

/* lop3 that also combines "the result is not 0" with a predicate. */
static void lower_tested_logic(lowering *self) {
    expect_operands(self, 6);
    term_list results = terms_at(self, 0, 2, 2);
    operand sources[4], result = dest_of(self, results.terms, WIDTH_32);
    for (unsigned i = 0; i < WF_COUNT(sources); i++)
        sources[i] = source_of(self, term_at(self, 1 + i), TYPE_b32);
    emit_to(self, OP_LOP3, result, sources[0], sources[1], sources[2], sources[3]);
    operand is_set = computed_freely(self, OP_NE_32, result);
    operand holds =
        computed_freely(self, mnemonic_has(self->mnemonic, "and") ? OP_AND_PREDICATE : OP_OR_PREDICATE,
                        is_set, source_of(self, term_at(self, 5), TYPE_pred));
    emit_copy(self, dest_of(self, &results.terms[1], WIDTH_PREDICATE), holds, WIDTH_PREDICATE);
}

static ir_opcode product_opcode(ptx_type type, bool wants_high_half) {
    bool is_wide = type_width(type) == WIDTH_64;
    if (!wants_high_half)
        return is_wide ? OP_MUL_LO_64 : OP_MUL_LO_32;
    if (type_kind(type) == 's')
        return is_wide ? OP_MUL_HI_S64 : OP_MUL_HI_S32;
    return is_wide ? OP_MUL_HI_U64 : OP_MUL_HI_U32;
}

/* The machine instruction gives the result and the carry at once. */
static void lower_with_carry(lowering *self) {
    const ptx_mnemonic *mnemonic = self->mnemonic;
    ptx_type type = mnemonic->types[0];
    bool multiplies = mnemonic_is(mnemonic, "mad|madc"), subtracts = mnemonic_is(mnemonic, "sub|subc");
    expect_operands(self, multiplies ? 4 : 3);
    operand a = source_of(self, term_at(self, 1), type), b = source_of(self, term_at(self, 2), type);
    if (multiplies) {
        a = computed_freely(self, product_opcode(type, mnemonic_has(mnemonic, "hi")), a, b);
        b = source_of(self, term_at(self, 3), type);
    }
    operand carry_in = mnemonic_is(mnemonic, "addc|subc|madc") ? self->carry
                       : subtracts                             ? literal(self, TYPE_u32, 1)
                                                               : NO_OPERAND;
    ir_opcode sum = type_width(type) == WIDTH_64 ? (subtracts ? OP_SUB_WITH_CARRY_64 : OP_ADD_WITH_CARRY_64)
                                                 : (subtracts ? OP_SUB_WITH_CARRY_32 : OP_ADD_WITH_CARRY_32);
    operand result = computed_typed(self, mnemonic_operation(mnemonic, sum), SOURCES(a, b, carry_in));
    if (mnemonic_has(mnemonic, "cc"))
        emit_typed(self, mnemonic_operation(mnemonic, subtracts ? OP_CARRY_OF_SUB : OP_CARRY_OF_ADD),
                   self->carry, SOURCES(a, b, carry_in));
    give_result(self, result, type_width(type));
}

const form compute_forms[] = {
    {"mov.pred|b128", lower_move, 0},
    {"mov.v2|v4|v8?.b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64", lower_move, 0},
    {"cvt.pack.sat.u16|s16.s32", lower_saturating_pack, 7.2},
    {"cvt.pack.sat.u2|s2|u4|s4|u8|s8.s32.b32", lower_saturating_pack, 7.2},
    {"lop3.and|or.b32", lower_tested_logic, 0},
    {"add|sub.cc.u32|s32|u64|s64", lower_with_carry, 0},
    {"addc|subc.cc?.u32|s32|u64|s64", lower_with_carry, 0},
    {"mad.lo|hi.cc.u32|s32|u64|s64", lower_with_carry, 0},
    {"madc.lo|hi.cc?.u32|s32|u64|s64", lower_with_carry, 0},
    {0},
};
