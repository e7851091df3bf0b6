/* Which of a scheduler's ready warps issues. The policies are the rows of warpfit/schedulers.def. */
#ifndef SIM_SM_SCHEDULERS_SCHEDULERS_H
#define SIM_SM_SCHEDULERS_SCHEDULERS_H

#include "sm/schedulers/greedy.h"
#include "sm/schedulers/round_robin.h"

/* Under any policy; there must be more than one candidate. */
uint32_t scheduler_choose(const sm *self, scheduler *owner, warp_mask candidates);

/* This is in the simulator's innermost loop, where a switch over all policies would cost 2% of the speed. So
 * the two that fitted GPUs use are tried first, in place. */
static inline uint32_t scheduler_pick(const sm *self, scheduler *owner, warp_mask candidates) {
    if (self->params->sm_scheduling == WF_SCHEDULER_round_robin)
        return round_robin_pick(&(warp_choice){self, owner, candidates});
    if (!(candidates & (candidates - 1)))
        return lowest_slot(candidates);
    if (__builtin_expect(self->params->sm_scheduling == WF_SCHEDULER_greedy, 1))
        return greedy_pick(&(warp_choice){self, owner, candidates});
    return scheduler_choose(self, owner, candidates);
}

static inline void scheduler_note_issue(scheduler *owner, uint32_t slot) {
    owner->last_slot = slot;
}

#endif
