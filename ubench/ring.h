/* The pointers that the latency benchmark follows, computed from a load's number or from its address.
 * Every lap visits the nodes in the same order, and lap k reads 8-byte word k of each, modulo `words`. */
#ifndef UBENCH_RING_H
#define UBENCH_RING_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t base, stride_bytes;
    uint32_t nodes, words;
    bool is_random;
    uint32_t mask, shift; /* of the shuffle */
} ring;

/* Set `base` afterwards. */
ring ring_of(uint64_t footprint_bytes, uint64_t stride_bytes, uint32_t words, bool is_random);

uint64_t ring_address(const ring *self, uint64_t load);

/* These two take a ring as their context. */
void ring_addresses(const void *context, uint64_t first_load, uint32_t count, uint64_t *addresses);
uint64_t ring_word_at(const void *context, uint64_t address);

#endif
