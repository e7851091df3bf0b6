/* No scheduling policy may keep a warp from issuing for ever, since the others may be waiting for it. So an
 * SM looks for such warps now and then, and holds the others back until each has issued. */
#include "sm/sm.h"

/* Rare enough that it costs a kernel no time worth counting. */
enum { STARVATION_CYCLES = 1 << 15 };

static warp_mask starved_among(const sm *self, warp_mask warps) {
    warp_mask starved = 0;
    FOR_EACH_BIT (slot, warps & ~(self->awaiting_answer | self->awaiting_code)) {
        const timed_warp *candidate = &self->warps[slot];
        if (candidate->state.active && candidate->not_before + STARVATION_CYCLES <= self->now)
            starved |= warp_bit(candidate);
    }
    return starved;
}

/* Without this, the policy would pass the starved warps over again as soon as each had issued once. The
 * others become the youngest, for a policy that prefers the old; any other policy asks least_demoted. */
static void demote(sm *self, warp_mask warps) {
    ages_renew(&self->ages, warps);
    ages_renew(&self->demotions, self->last_demoted = warps);
}

void note_new_warps(sm *self, warp_mask warps) {
    ages_renew(&self->ages, warps);
    ages_renew(&self->demotions, self->last_demoted |= warps);
}

warp_mask favour_starved_warps(sm *self, warp_mask due) {
    bool is_new_search = !self->starved;
    self->starved = starved_among(self, is_new_search ? self->started : self->starved);
    if (!self->starved) {
        self->next_starvation_check = self->now + STARVATION_CYCLES;
        return due;
    }
    if (is_new_search)
        demote(self, self->started & ~self->starved);
    if (due & ~self->starved)
        wheel_add(&self->wheel, due & ~self->starved, self->now, self->now + 1);
    return due & self->starved;
}
