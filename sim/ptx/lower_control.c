/* Branches, barriers and the ends of threads. */
#include "ptx/lowering.h"

static label label_of(lowering *self, const term *name) {
    if (name->kind != TERM_LABEL)
        lowering_fail(self, "\"%.*s\" is not a label", SPAN_ARGUMENTS(name->text));
    return self->routine->first_label + name->index;
}

static void lower_branch(lowering *self) {
    expect_operands(self, 1);
    emit_branch(self, label_of(self, term_at(self, 0)), NO_OPERAND);
}

/* Lanes that want different targets part one target at a time. */
static void lower_indexed_branch(lowering *self) {
    expect_operands(self, 2);
    label after = skip_unless_guard(self),
          table = label_of(self, term_at(self, 1)) - self->routine->first_label;
    operand index = source_of(self, term_at(self, 0), TYPE_u32);
    if (self->failed || table == self->source->statements.count ||
        !span_is(self->source->statements.items[table].mnemonic, "branchtargets")) {
        lowering_fail(self, "%s needs a table of .branchtargets", self->mnemonic->text);
        return;
    }
    const statement *targets = &self->source->statements.items[table];
    for (uint32_t i = 0; i < targets->term_count; i++) {
        operand is_chosen = computed_freely(self, OP_EQ_32, index, literal(self, TYPE_u32, i));
        emit_branch(self, label_of(self, &self->source->terms.items[targets->first_term + i]), is_chosen);
    }
    emit(self, OP_TRAP);
    place_label(self, after);
}

static void lower_exit(lowering *self) {
    expect_operands(self, 0);
    emit(self, OP_EXIT);
}

static void lower_trap(lowering *self) {
    expect_operands(self, 0);
    emit(self, OP_TRAP);
}

static void lower_barrier(lowering *self) {
    bool only_arrives = mnemonic_has(self->mnemonic, "arrive"),
         has_count = only_arrives || operand_count(self) > 1;
    expect_operands(self, has_count ? 2 : 1);
    operand index = source_of(self, term_at(self, 0), TYPE_u32);
    operand threads = has_count ? source_of(self, term_at(self, 1), TYPE_u32) : NO_OPERAND;
    emit_to(self, only_arrives ? OP_BARRIER_ARRIVE : OP_BARRIER_SYNC, NO_OPERAND, index, threads);
}

static void lower_reducing_barrier(lowering *self) {
    unsigned count = operand_count(self) > 3 ? 4 : 3;
    expect_operands(self, count);
    operand index = source_of(self, term_at(self, 1), TYPE_u32),
            vote = source_of(self, term_at(self, count - 1), TYPE_pred);
    operand threads = count == 4 ? source_of(self, term_at(self, 2), TYPE_u32) : NO_OPERAND;
    emit_to(self, OP_BARRIER_SYNC, NO_OPERAND, index, threads, vote);

    bool is_count = mnemonic_has(self->mnemonic, "popc"), needs_all = mnemonic_has(self->mnemonic, "and");
    operand votes = is_count ? dest_of(self, term_at(self, 0), WIDTH_32) : new_register(self, WIDTH_32);
    emit_to(self, needs_all ? OP_BARRIER_NO_VOTES : OP_BARRIER_YES_VOTES, votes, index);
    if (!is_count)
        emit_to(self, needs_all ? OP_EQ_32 : OP_NE_32, dest_of(self, term_at(self, 0), WIDTH_PREDICATE),
                votes);
}

static void lower_sleep(lowering *self) {
    expect_operands(self, 1);
    operand nanoseconds = source_of(self, term_at(self, 0), TYPE_u32);
    emit_to(self, OP_SLEEP, NO_OPERAND, nanoseconds)->polls = true;
}

const form control_forms[] = {
    {"bra.uni?", lower_branch, 0},
    {"brx.idx.uni?", lower_indexed_branch, 0},
    {"call.uni?", lower_call, 0},
    {"ret.uni?", lower_return, 0},
    {"exit", lower_exit, 0},
    {"trap|brkpt", lower_trap, 0},
    {"bar|barrier.cta?.sync|arrive.aligned?", lower_barrier, 0},
    {"bar|barrier.cta?.red.popc.aligned?.u32", lower_reducing_barrier, 0},
    {"bar|barrier.cta?.red.and|or.aligned?.pred", lower_reducing_barrier, 0},
    {"nanosleep.u32", lower_sleep, 0},
    {0},
};
