/* Which of a scheduler's ready warps issues. */
#ifndef SIM_SM_SCHEDULERS_SCHEDULERS_H
#define SIM_SM_SCHEDULERS_SCHEDULERS_H

#include "sm/sm.h"

static inline uint32_t oldest_of(const sm *self, warp_mask candidates) {
    uint64_t oldest = 0, least_age = UINT64_MAX;
    FOR_EACH_BIT (slot, candidates) {
        uint64_t age = self->age_of[slot];
        oldest = age < least_age ? slot : oldest;
        least_age = WF_MIN(least_age, age);
    }
    return (uint32_t)oldest;
}

static inline uint32_t scheduler_pick(const sm *self, const scheduler *owner, warp_mask candidates) {
    if (candidates & (candidates - 1) && self->params->sm_scheduling == WF_SCHEDULING_GREEDY)
        return candidates >> owner->last_slot & 1 ? owner->last_slot : oldest_of(self, candidates);
    warp_mask later = candidates & ~(warp_mask)1 << owner->last_slot;
    return (uint32_t)__builtin_ctzll(later ? later : candidates);
}

static inline void scheduler_note_issue(scheduler *owner, uint32_t slot) {
    owner->last_slot = slot;
}

#endif
