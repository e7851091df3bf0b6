/* What happens to lowered code before it can run, in this order. Each is false only if memory runs out. */
#ifndef SIM_PTX_PASSES_H
#define SIM_PTX_PASSES_H

#include "ptx/lowering.h"

#define NO_BLOCK UINT32_MAX

typedef struct {
    uint32_t first, end;    /* instructions */
    uint32_t successors[2]; /* the next block and a branch's target, or NO_BLOCK */
    uint32_t first_predecessor, predecessor_count;
} basic_block;

typedef struct {
    ir_instruction *code;
    basic_block *blocks;
    uint32_t block_count;
    uint32_t *predecessors;
    const register_widths *widths;
} flow_graph;

static inline bool may_end_threads(const ir_instruction *instruction) {
    return instruction->kind == KIND_EXIT ||
           (instruction->kind == KIND_SERVICE && instruction->detail == SERVICE_TRAP);
}

/* From here until the code is laid out, a branch's target and join are blocks. */
bool flow_build(flow_graph *self, wf_kernel *kernel, const register_widths *widths);
void flow_release(flow_graph *self);

/* Sets each branch's join to its post-dominator. */
bool find_joins(flow_graph *self);

/* Removes the copies that ptxas would, and moves their weight to a neighbour. */
bool fold_copies(flow_graph *self);

/* The most 32-bit registers live at once. */
bool count_live_registers(const flow_graph *self, uint32_t *registers);

/* Within each block, puts what does not depend on a load before what does. */
bool hoist_loads(flow_graph *self);

/* Replaces virtual registers by slots, which those that are never live together share. */
bool assign_slots(flow_graph *self, uint32_t *slot_count);

#endif
