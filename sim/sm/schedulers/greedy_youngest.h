/* Greedy then youngest. Within a block, the last warp is the youngest. */
#ifndef SIM_SM_SCHEDULERS_GREEDY_YOUNGEST_H
#define SIM_SM_SCHEDULERS_GREEDY_YOUNGEST_H

#include "sm/schedulers/policy.h"

static inline uint32_t greedy_youngest_pick(const warp_choice *choice) {
    warp_mask candidates = least_demoted(choice);
    if (has_slot(candidates, choice->scheduler->last_slot))
        return choice->scheduler->last_slot;
    uint64_t youngest = 0, latest = 0;
    FOR_EACH_BIT (slot, candidates) {
        uint64_t birth = choice->sm->birth_of[slot];
        youngest = birth >= latest ? slot : youngest;
        latest = WF_MAX(latest, birth);
    }
    return (uint32_t)youngest;
}

#endif
