/* Instructions on thread block clusters. A launch has no clusters, so each block is one. */
#include "ptx/lowering.h"

static operand cluster_barrier_step(lowering *self, const char *mnemonic) {
    emit(self, KIND_FENCE, COST_CONTROL)->flags |= FLAG_BLOCK_SCOPE | FLAG_POLLS;
    operand must_wait = new_register(self, WIDTH_PREDICATE);
    emit_named(self, mnemonic, must_wait, NO_OPERAND, NO_OPERAND, NO_OPERAND)->flags |= FLAG_ORDERED;
    return must_wait;
}

static void lower_arrive(lowering *self) {
    expect_operands(self, 0);
    cluster_barrier_step(self, "_cluster_arrive.pred");
}

static void lower_wait(lowering *self) {
    expect_operands(self, 0);
    label after = skip_unless_guard(self), again = new_label(self);
    place_label(self, again);
    emit_branch(self, again, cluster_barrier_step(self, "_cluster_wait.pred"));
    place_label(self, after);
}

static void lower_map_address(lowering *self) {
    expect_operands(self, 3);
    ptx_type type = self->opcode->types[0];
    operand pointer = source_of(self, term_at(self, 1), type);
    emit_copy(self, dest_of(self, term_at(self, 0), type_width(type)), pointer, type_width(type));
}

static void lower_rank(lowering *self) {
    expect_operands(self, 2);
    emit_copy(self, dest_of(self, term_at(self, 0), WIDTH_32), literal(self, TYPE_u32, 0), WIDTH_32);
}

const form cluster_forms[] = {
    {"barrier.cluster.arrive.release|relaxed?.aligned?", lower_arrive},
    {"barrier.cluster.wait.acquire?.aligned?", lower_wait},
    {"mapa.shared::cluster?.u32|u64", lower_map_address},
    {"getctarank.shared::cluster?.u32|u64", lower_rank},
    {0},
};
