/* What a warp scheduling policy is written against. The policy NAME defines one hook:
 *
 *     uint32_t NAME_pick(const warp_choice *choice);     the slot of one of the candidates
 *
 * It is called whenever more than one warp has its operands. If the picked warp's unit is busy, it is called
 * again in the same cycle without the warps that want that unit. */
#ifndef SIM_SM_SCHEDULERS_POLICY_H
#define SIM_SM_SCHEDULERS_POLICY_H

#include "sm/sm.h"

typedef struct {
    const sm *sm;
    scheduler *scheduler; /* the policy may change its policy_state, and nothing else */
    warp_mask candidates;
} warp_choice;

static inline uint32_t lowest_slot(warp_mask warps) {
    return (uint32_t)__builtin_ctzll(warps);
}

static inline uint32_t highest_slot(warp_mask warps) {
    return MAX_WARPS - 1 - (uint32_t)__builtin_clzll(warps);
}

/* The warp that issued last, if it is one of `warps`. */
static inline warp_mask only_last(const warp_choice *choice, warp_mask warps) {
    return warps & (warp_mask)1 << choice->scheduler->last_slot;
}

/* The first of `warps` after a slot, going round from the highest to the lowest. */
static inline uint32_t slot_after(warp_mask warps, uint32_t slot) {
    warp_mask higher = warps & ~(warp_mask)1 << slot;
    return lowest_slot(higher ? higher : warps);
}

/* The candidates that have gone longest without being demoted for starving another warp (see starvation.c);
 * all of them until that first happens. A policy that can pass a warp over for ever chooses among these, or
 * the starved warp would get only one instruction each time that it is found. */
static inline warp_mask least_demoted(const warp_choice *choice) {
    return ages_oldest(&choice->sm->demotions, choice->candidates);
}

#endif
