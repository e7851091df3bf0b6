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

/* For what is to look random, and yet be the same in every run. */
static inline uint32_t scramble(uint32_t number) {
    number *= 0x9e3779b1U;
    number = (number ^ number >> 15) * 0x85ebca6bU;
    return number ^ number >> 13;
}

#endif
