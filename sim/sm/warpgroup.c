/* When wgmma completes. A product queues for its scheduler's tensor core, and its warp goes on. */
#include "exec/warpgroup.h"
#include "sm/sm.h"

#include <string.h>

/* The warps share one read of B, and each reads its own rows of A. */
static uint32_t operand_bytes(const ir_instruction *product) {
    uint32_t rows = product->source_length[WGMMA_A] ? 0 : WARPGROUP_WARPS * WARP_ROWS;
    return (rows + product->wgmma.n) * DEPTH_BYTES;
}

/* It takes as long as its arithmetic, or as shared memory needs to supply the operands. */
static void queue_product(sm *self, timed_warp *warp, const ir_instruction *product) {
    const wf_params *params = self->params;
    uint32_t fp16_multiplies = WARP_ROWS * DEPTH_BYTES / 2U * product->wgmma.n,
             lanes = params->tensor_lanes *
                     (product->wgmma.sum == ELEMENT_F32 ? 1 : params->tensor_narrow_speedup);
    cycle computing = wf_divide_up((uint64_t)fp16_multiplies * params->sm_schedulers, lanes),
          supplying = wf_divide_up(operand_bytes(product) / LINE_BYTES * self->line_ticks, CYCLE_TICKS);
    cycle *free_at = &self->scheduler_of[warp->state.slot]->unit_free_at[UNIT_TENSOR];
    *free_at = WF_MAX(*free_at, self->now) + WF_MAX(WF_MAX(computing, supplying), params->wgmma_least_cycles);
    warp->products_end[0] = *free_at + params->wgmma_latency;
    warp->counters->tensor_ops += fp16_multiplies;
    warp->counters->pipe_cycles += computing;
    warp->counters->wgmma_products++;
    warp->counters->wgmma_operand_sectors += operand_bytes(product) / WARPGROUP_WARPS / SECTOR_BYTES;
}

void warpgroup_issue(sm *self, timed_warp *warp, const ir_instruction *instruction, lane_mask lanes) {
    self->failed |= !warpgroup_run(&warp->state, instruction, lanes, &self->error);
    if (instruction->opcode == OP_WARPGROUP_PRODUCT)
        queue_product(self, warp, instruction);
    else if (instruction->opcode == OP_AWAIT_PRODUCTS && lanes)
        warp->not_before = WF_MAX(warp->not_before, warp->products_end[first_awaited_age(instruction)]);
}

void close_product_group(timed_warp *warp) {
    memmove(warp->products_end + 1, warp->products_end, (PRODUCT_GROUPS - 1) * sizeof(cycle));
}
