/* Instructions on thread block clusters. A launch has no clusters, so each block is one. */
#include "ptx/lowering.h"

/* Returns the lanes that have to wait. */
static operand cluster_barrier_step(lowering *self, ir_opcode step) {
    emit_block_fence(self)->polls = true;
    return computed(self, step, NO_OPERAND);
}

static void lower_arrive(lowering *self) {
    expect_operands(self, 0);
    cluster_barrier_step(self, OP_CLUSTER_ARRIVE);
}

static void lower_wait(lowering *self) {
    expect_operands(self, 0);
    label after = skip_unless_guard(self), again = new_label(self);
    place_label(self, again);
    emit_branch(self, again, cluster_barrier_step(self, OP_CLUSTER_WAIT));
    place_label(self, after);
}

static void lower_map_address(lowering *self) {
    expect_operands(self, 3);
    ptx_type type = self->mnemonic->types[0];
    operand pointer = source_of(self, term_at(self, 1), type);
    give_result(self, pointer, type_width(type));
}

static void lower_rank(lowering *self) {
    expect_operands(self, 2);
    give_result(self, literal(self, TYPE_u32, 0), WIDTH_32);
}

const form cluster_forms[] = {
    {"barrier.cluster.arrive.release|relaxed?.aligned?", lower_arrive, 9},
    {"barrier.cluster.wait.acquire?.aligned?", lower_wait, 9},
    {"mapa.shared::cluster?.u32|u64", lower_map_address, 9},
    {"getctarank.shared::cluster?.u32|u64", lower_rank, 9},
    {0},
};
