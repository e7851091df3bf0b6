/* A memory partition: a DRAM channel, the L2 slices in front of it, and a tally of what they have done. It
 * touches nothing outside itself until its tally is handed to a kernel. */
#ifndef SIM_MEMORY_PARTITION_H
#define SIM_MEMORY_PARTITION_H

#include "memory/dram.h"
#include "memory/outcome.h"
#include "warpfit/counters.h"

enum { MAX_PARTITION_SLICES = 16 };

typedef struct {
    _Alignas(WF_HOST_LINE_BYTES) wf_counters *account; /* of the kernel that the tally is for, or NULL */
    dram_channel channel;
    port slices[MAX_PARTITION_SLICES];
    wf_counters tally; /* only from crossbar_flits to l2_useless_prefetches */
} partition;

bool partition_init(partition *self, const wf_params *params, uint32_t index);
void partition_release(partition *self);

/* Adds the tally to the account, which there must be, and closes that. */
void partition_hand_over_tally(partition *self);

/* What the partition does from now on is counted for the kernel with these counters. */
static inline void partition_work_for(partition *self, wf_counters *account) {
    if (self->account == account)
        return;
    if (self->account)
        partition_hand_over_tally(self);
    self->account = account;
}

static inline cycle partition_note_transfer(partition *self, dram_transfer transfer,
                                            memory_outcome *outcome) {
    self->tally.dram_activations += transfer.opened_row;
    outcome->opened_row |= transfer.opened_row;
    outcome->dram_cycle = transfer.start;
    return transfer.start;
}

/* Returns when the answer is back at an SM, which is never sooner than a hit's. */
static inline cycle partition_read_dram(partition *self, line_number line, sector_mask sectors, cycle now,
                                        memory_outcome *outcome) {
    int64_t latency = dram_latency_of(&self->channel, line);
    self->tally.dram_reads += sector_count(sectors);
    outcome->read_dram = true;
    return partition_note_transfer(self, dram_read(&self->channel, line, sectors, now), outcome) +
           (cycle)WF_MAX(latency, self->channel.params->l2_latency);
}

/* Returns when the channel has taken the write. */
static inline cycle partition_write_dram(partition *self, line_number line, sector_mask sectors, cycle now,
                                         memory_outcome *outcome) {
    self->tally.dram_writes += sector_count(sectors);
    outcome->wrote_dram = true;
    return partition_note_transfer(self, dram_write(&self->channel, line, sectors, now), outcome);
}

#endif
