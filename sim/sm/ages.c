#include "sm/ages.h"

void ages_renew(warp_ages *self, warp_mask warps) {
    if (!warps)
        return;
    uint32_t kept = 0;
    for (uint32_t rank = 0; rank < self->group_count; rank++)
        kept += (self->groups[kept] = self->groups[rank] & ~warps) != 0;
    self->groups[kept] = warps;
    self->group_count = kept + 1;
    self->rank_bits = kept ? 32 - (uint32_t)__builtin_clz(kept) : 0;
    for (unsigned bit = 0; bit < self->rank_bits; bit++) {
        self->with_rank_bit[bit] = 0;
        for (uint32_t rank = 1U << bit; rank < self->group_count; rank++)
            self->with_rank_bit[bit] |= rank >> bit & 1 ? self->groups[rank] : 0;
    }
}
