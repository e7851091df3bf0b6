/* Greedy then oldest. A demoted warp counts as the youngest, so this needs no least_demoted. */
#ifndef SIM_SM_SCHEDULERS_GREEDY_H
#define SIM_SM_SCHEDULERS_GREEDY_H

#include "sm/schedulers/policy.h"

static inline uint32_t greedy_pick(const warp_choice *choice) {
    if (has_slot(choice->candidates, choice->scheduler->last_slot))
        return choice->scheduler->last_slot;
    uint64_t oldest = 0, earliest = UINT64_MAX;
    FOR_EACH_BIT (slot, choice->candidates) {
        uint64_t birth = choice->sm->birth_of[slot];
        oldest = birth < earliest ? slot : oldest;
        earliest = WF_MIN(earliest, birth);
    }
    return (uint32_t)oldest;
}

#endif
