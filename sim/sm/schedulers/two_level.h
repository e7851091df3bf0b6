/* Round robin within a group of sm.group_warps warps, and round robin among the groups when no warp of the
 * active one is ready. The groups then reach a long load at different times, and hide it for each other. */
#ifndef SIM_SM_SCHEDULERS_TWO_LEVEL_H
#define SIM_SM_SCHEDULERS_TWO_LEVEL_H

#include "sm/schedulers/policy.h"

enum { TWO_LEVEL_ACTIVE_GROUP };

/* Slots are dealt to the schedulers in turn, so a run of them holds one group of each scheduler. */
static inline warp_mask two_level_group_of(const wf_params *params, uint32_t slot) {
    uint32_t run_slots = WF_MIN(params->sm_group_warps * params->sm_schedulers, MAX_WARPS);
    return UINT64_MAX >> (MAX_WARPS - run_slots) << (slot - slot % run_slots);
}

static inline uint32_t two_level_pick(const warp_choice *choice) {
    warp_mask candidates = least_demoted(choice);
    warp_mask *active = &choice->scheduler->policy_state[TWO_LEVEL_ACTIVE_GROUP];
    if (!(candidates & *active)) {
        uint32_t slot = *active ? slot_after(candidates, highest_slot(*active)) : lowest_slot(candidates);
        *active = two_level_group_of(choice->sm->params, slot);
    }
    return slot_after(candidates & *active, choice->scheduler->last_slot);
}

#endif
