#include "memory/partition.h"

#include <assert.h>

bool partition_init(partition *self, const wf_params *params, uint32_t index) {
    assert(params->l2_slices_per_channel <= MAX_PARTITION_SLICES);
    *self = (partition){0};
    return dram_init(&self->channel, params, index);
}

void partition_release(partition *self) {
    dram_release(&self->channel);
}

void partition_hand_over_tally(partition *self) {
    uint64_t *sums = self->account->by_index, *tally = self->tally.by_index;
#pragma omp simd
    for (size_t counter = WF_C_crossbar_flits; counter <= WF_C_l2_useless_prefetches; counter++) {
        sums[counter] += tally[counter];
        tally[counter] = 0;
    }
    self->account = NULL;
}
