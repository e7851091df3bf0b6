#include "ptx/passes.h"

#include <stdlib.h>

static bool ends_threads(const ir_instruction *instruction) {
    return may_end_threads(instruction) && instruction->guard == NO_OPERAND;
}

static bool link_predecessors(flow_graph *self) {
    uint32_t edges = 0;
    for (uint32_t from = 0; from < self->block_count; from++)
        for (unsigned i = 0; i < 2; i++)
            if (self->blocks[from].successors[i] != NO_BLOCK)
                self->blocks[self->blocks[from].successors[i]].predecessor_count++;
    for (uint32_t to = 0; to < self->block_count; to++) {
        self->blocks[to].first_predecessor = edges;
        edges += self->blocks[to].predecessor_count;
        self->blocks[to].predecessor_count = 0;
    }
    self->predecessors = calloc(edges + 1, sizeof *self->predecessors);
    for (uint32_t from = 0; self->predecessors && from < self->block_count; from++) {
        for (unsigned i = 0; i < 2; i++) {
            if (self->blocks[from].successors[i] == NO_BLOCK)
                continue;
            basic_block *to = &self->blocks[self->blocks[from].successors[i]];
            self->predecessors[to->first_predecessor + to->predecessor_count++] = from;
        }
    }
    return self->predecessors;
}

static void cut_blocks(flow_graph *self, const uint32_t *block_of, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        basic_block *own = &self->blocks[block_of[i]];
        ir_instruction *instruction = &self->code[i];
        if (own->end == 0)
            own->first = i;
        own->end = i + 1;
        bool jumps = instruction->kind == KIND_BRANCH;
        if (jumps)
            instruction->target = block_of[instruction->target];
        own->successors[0] = ends_threads(instruction) || (jumps && instruction->guard == NO_OPERAND &&
                                                           !(instruction->flags & FLAG_CALL))
                                 ? NO_BLOCK
                                 : block_of[i] + 1;
        own->successors[1] = jumps ? instruction->target : NO_BLOCK;
    }
}

bool flow_build(flow_graph *self, wf_kernel *kernel, const register_widths *widths) {
    uint32_t count = (uint32_t)kernel->code.count;
    *self = (flow_graph){.code = kernel->code.items, .widths = widths};
    /* First 1 where a block starts, then summed into block numbers. */
    uint32_t *block_of = calloc(count + 1, sizeof *block_of);
    if (!block_of)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const ir_instruction *instruction = &self->code[i];
        if (instruction->kind == KIND_BRANCH)
            block_of[instruction->target] = 1;
        if (instruction->kind == KIND_BRANCH || ends_threads(instruction))
            block_of[i + 1] = 1;
    }
    block_of[0] = 0;
    for (uint32_t i = 1; i < count; i++)
        block_of[i] += block_of[i - 1];
    self->block_count = block_of[count - 1] + 1;
    self->blocks = calloc(self->block_count, sizeof *self->blocks);
    if (self->blocks)
        cut_blocks(self, block_of, count);
    free(block_of);
    return self->blocks && link_predecessors(self);
}

void flow_release(flow_graph *self) {
    free(self->blocks);
    free(self->predecessors);
}
