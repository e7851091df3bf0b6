/* Spreads consecutive numbers over any count of sets, slices or banks.
 *
 * Each stripe of `count` numbers covers every place once, so an array fills a cache evenly up to its
 * capacity. Each stripe is turned against the one before by the distance from `count` to a prime, so that a
 * stride sharing a factor with `count` still reaches every place; an extra turn after that prime of stripes
 * does the same for strides near count squared. */
#ifndef SIM_MEMORY_INTERLEAVE_H
#define SIM_MEMORY_INTERLEAVE_H

#include <stdint.h>

typedef struct {
    uint32_t count, turn;
} interleave;

interleave interleave_over(uint32_t count);

static inline uint32_t interleave_place(interleave self, uint32_t number) {
    uint32_t stripe = number / self.count;
    return (number + (stripe + stripe / (self.count - self.turn)) * self.turn) % self.count;
}

#endif
