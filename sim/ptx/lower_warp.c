/* Instructions in which lanes wait for their members and then see each other's values. */
#include "ptx/lowering.h"

#define SHUFFLES "up|down|bfly|idx"

static void lower_shuffle(lowering *self) {
    expect_operands(self, 5);
    term_list results = terms_at(self, 0, 1, 2);
    operand sources[4];
    for (unsigned i = 0; i < 4; i++)
        sources[i] = source_of(self, term_at(self, i + 1), TYPE_b32);
    unsigned mode = (unsigned)opcode_choice(self->opcode, SHUFFLES);
    const opcode *shuffle = find_opcode(self, "_shfl.%s.b32", wf_choice_name(SHUFFLES, mode).text);
    emit_warp_sync(self, sources[3], sources[0], WIDTH_32);
    if (results.count == 2) {
        instruction *in_range = emit_opcode(self, shuffle, dest_of(self, &results.terms[1], WIDTH_PREDICATE),
                                            NO_OPERAND, sources[1], sources[2]);
        in_range->width = WIDTH_PREDICATE;
        in_range->cost = COST_FREE;
    }
    emit_opcode(self, shuffle, dest_of(self, results.terms, WIDTH_32), sources[0], sources[1], sources[2]);
}

/* For the forms "d, value, members". */
static operand emit_over_members(lowering *self, const term *result, uint16_t detail) {
    const opcode *own = self->opcode;
    ptx_type type = own->types[0];
    expect_operands(self, 3);
    operand value = source_of(self, term_at(self, 1), type),
            members = source_of(self, term_at(self, 2), TYPE_b32);
    operand dest = dest_of(self, result, WIDTH_32);
    emit_warp_sync(self, members, value, type_width(type));
    const opcode *row =
        find_opcode(self, "_%.*s.%c%u", SPAN_ARGUMENTS(own->words[0]), type_kind(type), 8 * type_bytes(type));
    emit_opcode(self, row, dest, value, members, NO_OPERAND)->detail = detail;
    return dest;
}

static void lower_match(lowering *self) {
    bool needs_all = opcode_has(self->opcode, "all");
    term_list results = terms_at(self, 0, 1, needs_all ? 2 : 1);
    operand matching = emit_over_members(self, results.terms, needs_all);
    if (results.count == 2)
        emit_named(self, "_ne.b32", dest_of(self, &results.terms[1], WIDTH_PREDICATE), matching, NO_OPERAND,
                   NO_OPERAND)
            ->cost = COST_FREE;
}

static void lower_reduction(lowering *self) {
    emit_over_members(self, term_at(self, 0), (uint16_t)opcode_choice(self->opcode, ATOMIC_NAMES));
}

static void lower_warp_barrier(lowering *self) {
    expect_operands(self, 1);
    emit_warp_sync(self, source_of(self, term_at(self, 0), TYPE_b32), NO_OPERAND, WIDTH_32);
}

/* The lowest member wins. */
static void lower_election(lowering *self) {
    expect_operands(self, 2);
    term_list results = terms_at(self, 0, 2, 2);
    operand members = source_of(self, term_at(self, 1), TYPE_b32);
    operand lane = computed_freely(self, "%laneid", NO_OPERAND, NO_OPERAND, NO_OPERAND);
    emit_warp_sync(self, members, lane, WIDTH_32);
    operand winner = new_register(self, WIDTH_32);
    emit_named(self, "_redux.u32", winner, lane, members, NO_OPERAND)->detail = ATOMIC_MIN;
    emit_copy(self, dest_of(self, results.terms, WIDTH_32), winner, WIDTH_32);
    emit_named(self, "_eq.b32", dest_of(self, &results.terms[1], WIDTH_PREDICATE), winner, lane, NO_OPERAND)
        ->cost = COST_FREE;
}

const form warp_forms[] = {
    {"shfl.sync." SHUFFLES ".b32", lower_shuffle},
    {"match.any|all.sync.b32|b64", lower_match},
    {"redux.sync.add|min|max.u32|s32", lower_reduction},
    {"redux.sync.and|or|xor.b32", lower_reduction},
    {"elect.sync", lower_election},
    {"bar.warp.sync", lower_warp_barrier},
    {0},
};
