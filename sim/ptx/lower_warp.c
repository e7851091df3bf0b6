/* Instructions in which lanes wait for their members and then see each other's values. */
#include "ptx/lowering.h"

#define SHUFFLES "up|down|bfly|idx"
#define VOTES "ballot|any|all|uni"

void emit_warp_sync(lowering *self, operand members) {
    emit(self, KIND_WARP_SYNC, COST_FREE)->source[SYNC_MEMBERS] = members;
}

/* The last of `count` operands. Shuffles and votes from before Volta lack it and .sync, and wait for nobody.
 */
static operand members_at(lowering *self, unsigned count) {
    bool names_members = opcode_has(self->opcode, "sync");
    expect_operands(self, count - !names_members);
    return names_members ? source_of(self, term_at(self, count - 1), TYPE_b32)
                         : computed_freely(self, "activemask.b32", NO_OPERAND, NO_OPERAND, NO_OPERAND);
}

static ir_instruction *emit_exchange(lowering *self, const opcode *row, operand dest, operand value,
                                     ptx_type value_type, operand members) {
    ir_instruction *exchange = emit_opcode(self, row, dest, value, members, NO_OPERAND);
    exchange->kind = KIND_WARP_SYNC;
    exchange->source_type = value_type;
    return exchange;
}

static void lower_shuffle(lowering *self) {
    operand members = members_at(self, 5), sources[3];
    term_list results = terms_at(self, 0, 1, 2);
    for (unsigned i = 0; i < WF_COUNT(sources); i++)
        sources[i] = source_of(self, term_at(self, i + 1), TYPE_b32);
    unsigned mode = (unsigned)opcode_choice(self->opcode, SHUFFLES);
    const opcode *row = find_opcode(self, "_shfl.%s.b32", wf_choice_name(SHUFFLES, mode).text);
    if (results.count == 2) {
        ir_instruction *in_range = emit_opcode(self, row, dest_of(self, &results.terms[1], WIDTH_PREDICATE),
                                               NO_OPERAND, NO_OPERAND, sources[1]);
        in_range->source[3] = sources[2];
        in_range->width = WIDTH_PREDICATE;
        in_range->cost = COST_FREE;
    }
    ir_instruction *shuffle =
        emit_exchange(self, row, dest_of(self, results.terms, WIDTH_32), sources[0], TYPE_b32, members);
    shuffle->source[2] = sources[1];
    shuffle->source[3] = sources[2];
}

static void lower_vote(lowering *self) {
    ptx_type type = self->opcode->types[0];
    operand members = members_at(self, 3), vote = source_of(self, term_at(self, 1), TYPE_pred);
    const opcode *row = find_opcode(self, "_vote.%s.%s",
                                    wf_choice_name(VOTES, (unsigned)opcode_choice(self->opcode, VOTES)).text,
                                    type == TYPE_pred ? "pred" : "b32");
    emit_exchange(self, row, dest_of(self, term_at(self, 0), type_width(type)), vote, TYPE_pred, members);
}

/* For the forms "d, value, members". */
static ir_instruction *emit_over_members(lowering *self, operand dest) {
    const opcode *own = self->opcode;
    ptx_type type = own->types[0];
    operand members = members_at(self, 3), value = source_of(self, term_at(self, 1), type);
    if (opcode_has(own, "abs"))
        value = computed(self, "abs.f32", value, NO_OPERAND, NO_OPERAND);
    const opcode *row =
        find_opcode(self, "_%.*s.%c%u", SPAN_ARGUMENTS(own->words[0]), type_kind(type), 8 * type_bytes(type));
    return emit_exchange(self, row, dest, value, type, members);
}

static void lower_match(lowering *self) {
    bool needs_all = opcode_has(self->opcode, "all");
    term_list results = terms_at(self, 0, 1, needs_all ? 2 : 1);
    operand matching = dest_of(self, results.terms, WIDTH_32);
    emit_over_members(self, matching)->detail = needs_all;
    if (results.count == 2)
        emit_named(self, "_ne.b32", dest_of(self, &results.terms[1], WIDTH_PREDICATE), matching, NO_OPERAND,
                   NO_OPERAND)
            ->cost = COST_FREE;
}

static void lower_reduction(lowering *self) {
    ir_instruction *reduction = emit_over_members(self, dest_of(self, term_at(self, 0), WIDTH_32));
    reduction->detail = (uint16_t)opcode_choice(self->opcode, ATOMIC_NAMES);
    reduction->flags |= self->opcode->flags;
}

static void lower_warp_barrier(lowering *self) {
    emit_warp_sync(self, members_at(self, 1));
}

/* The lowest member wins. */
static void lower_election(lowering *self) {
    operand members = members_at(self, 2), winner = new_register(self, WIDTH_32);
    term_list results = terms_at(self, 0, 2, 2);
    operand lane = computed_freely(self, "%laneid", NO_OPERAND, NO_OPERAND, NO_OPERAND);
    emit_exchange(self, find_opcode(self, "_redux.u32"), winner, lane, TYPE_u32, members)->detail =
        ATOMIC_MIN;
    emit_copy(self, dest_of(self, results.terms, WIDTH_32), winner, WIDTH_32);
    emit_named(self, "_eq.b32", dest_of(self, &results.terms[1], WIDTH_PREDICATE), winner, lane, NO_OPERAND)
        ->cost = COST_FREE;
}

const form warp_forms[] = {
    {"shfl.sync?." SHUFFLES ".b32", lower_shuffle},
    {"vote.sync?.ballot.b32", lower_vote},
    {"vote.sync?.any|all|uni.pred", lower_vote},
    {"match.any|all.sync.b32|b64", lower_match},
    {"redux.sync.add|min|max.u32|s32", lower_reduction},
    {"redux.sync.and|or|xor.b32", lower_reduction},
    {"redux.sync.min|max.abs?.NaN?.f32", lower_reduction},
    {"elect.sync", lower_election},
    {"bar.warp.sync", lower_warp_barrier},
    {0},
};
