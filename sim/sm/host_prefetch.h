/* All the other SMs have run since an SM last did, so its state has left the host's caches. */
#ifndef SIM_SM_HOST_PREFETCH_H
#define SIM_SM_HOST_PREFETCH_H

#include "sm/sm.h"

/* What issuing needs, of the SM and of its warps. */
HOST_PREFETCHER void host_prefetch_sm(const sm *self) {
    enum { MOST_SCOREBOARD_BYTES = 256 };
    host_prefetch(self, offsetof(sm, wheel.distant_time));
    host_prefetch(&self->ages, offsetof(warp_ages, group_count));
    host_prefetch(&self->demotions, offsetof(warp_ages, group_count));
    host_prefetch(self->scheduler_of, sizeof self->scheduler_of);
    host_prefetch(self->schedulers, self->params->sm_schedulers * sizeof *self->schedulers);
    FOR_EACH_BIT (slot, self->resident) {
        host_prefetch(&self->warps[slot], 2 * WF_HOST_LINE_BYTES);
        host_prefetch(&self->warps[slot].state, offsetof(warp_state, local));
    }
    FOR_EACH_BIT (slot, self->resident) {
        const timed_warp *warp = &self->warps[slot];
        host_prefetch(warp->ready,
                      (size_t)WF_MIN(warp->registers - (const uint8_t *)warp->ready, MOST_SCOREBOARD_BYTES));
    }
}

/* For when an instruction is scheduled, which is well before it is computed. */
HOST_PREFETCHER void host_prefetch_registers(const timed_warp *warp, const issue_info *info) {
    for (size_t i = 0; i < WF_COUNT(info->host_fetched); i++)
        host_prefetch(warp->registers + (size_t)info->host_fetched[i] * SLOT_BYTES, SLOT_BYTES);
}

#endif
