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

warp_mask favour_starved_warps(sm *self, warp_mask due) {
    bool is_new_search = !self->starved;
    self->starved = starved_among(self, is_new_search ? self->started : self->starved);
    if (!self->starved) {
        self->next_starvation_check = self->now + STARVATION_CYCLES;
        return due;
    }
    /* They also become the oldest, or a greedy scheduler would pass them over again at once. */
    if (is_new_search) {
        self->youngest_age++;
        FOR_EACH_BIT (slot, self->started & ~self->starved)
            self->age_of[slot] = self->youngest_age;
    }
    if (due & ~self->starved)
        wheel_add(&self->wheel, due & ~self->starved, self->now, self->now + 1);
    return due & self->starved;
}
