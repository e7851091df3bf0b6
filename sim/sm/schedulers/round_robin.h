/* Loose round robin: the first ready warp after the one that issued last. */
#ifndef SIM_SM_SCHEDULERS_ROUND_ROBIN_H
#define SIM_SM_SCHEDULERS_ROUND_ROBIN_H

#include "sm/schedulers/policy.h"

static inline uint32_t round_robin_pick(const warp_choice *choice) {
    return slot_after(choice->candidates, choice->scheduler->last_slot);
}

#endif
