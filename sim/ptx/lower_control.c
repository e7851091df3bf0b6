/* Branches, barriers and the ends of threads. */
#include "ptx/lowering.h"

static void lower_branch(lowering *self) {
    expect_operands(self, 1);
    const term *label = term_at(self, 0);
    if (label->kind != TERM_LABEL)
        lowering_fail(self, "\"%.*s\" is not a label", SPAN_ARGUMENTS(label->text));
    emit(self, KIND_BRANCH, COST_CONTROL)->target = label->index;
}

static void lower_exit(lowering *self) {
    expect_operands(self, 0);
    emit(self, KIND_EXIT, COST_CONTROL);
}

static void lower_trap(lowering *self) {
    expect_operands(self, 0);
    emit(self, KIND_TRAP, COST_CONTROL);
}

static void lower_barrier(lowering *self) {
    bool only_arrives = opcode_has(self->opcode, "arrive"),
         has_count = only_arrives || operand_count(self) > 1;
    expect_operands(self, has_count ? 2 : 1);
    operand index = source_of(self, term_at(self, 0), TYPE_u32);
    operand threads = has_count ? source_of(self, term_at(self, 1), TYPE_u32) : NO_OPERAND;
    instruction *barrier = emit(self, KIND_BARRIER, COST_CONTROL);
    barrier->source[0] = index;
    barrier->source[1] = threads;
    barrier->flags |= only_arrives ? FLAG_NO_WAIT : 0;
}

static void lower_warp_barrier(lowering *self) {
    expect_operands(self, 1);
    emit_warp_sync(self, source_of(self, term_at(self, 0), TYPE_b32));
}

static void lower_sleep(lowering *self) {
    expect_operands(self, 1);
    operand nanoseconds = source_of(self, term_at(self, 0), TYPE_u32);
    emit(self, KIND_SLEEP, COST_CONTROL)->source[0] = nanoseconds;
}

const form control_forms[] = {
    {"bra.uni?", lower_branch},
    {"ret|exit.uni?", lower_exit},
    {"trap", lower_trap},
    {"bar|barrier.cta?.sync|arrive.aligned?", lower_barrier},
    {"bar.warp.sync", lower_warp_barrier},
    {"nanosleep.u32", lower_sleep},
    {0},
};
