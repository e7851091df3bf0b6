/* The order in which an SM's warps started. The warps of a block are of one age. */
#ifndef SIM_SM_AGES_H
#define SIM_SM_AGES_H

#include "sm/wheel.h"

enum { RANK_BITS = 6 };

/* Zero it to start. */
typedef struct {
    /* The warps whose group's number has each bit, so that a search takes a fixed few steps. */
    warp_mask with_rank_bit[RANK_BITS];
    uint32_t rank_bits; /* that the groups need */
    uint32_t group_count;
    warp_mask groups[MAX_WARPS]; /* of one age each, oldest first */
} warp_ages;

/* Makes some warps the youngest. */
void ages_renew(warp_ages *self, warp_mask warps);

static inline warp_mask ages_youngest(const warp_ages *self, warp_mask warps) {
    for (unsigned bit = self->rank_bits; bit-- > 0;) {
        warp_mask younger = warps & self->with_rank_bit[bit];
        warps = younger ? younger : warps;
    }
    return warps;
}

static inline warp_mask ages_oldest(const warp_ages *self, warp_mask warps) {
    for (unsigned bit = self->rank_bits; bit-- > 0;) {
        warp_mask older = warps & ~self->with_rank_bit[bit];
        warps = older ? older : warps;
    }
    return warps;
}

#endif
