/* Random replacement. The set's state counts its fills, and a draw is a hash of that count, the line and the
 * cache's seed, so it depends on nothing that happens in other sets or on other host threads. */
#ifndef SIM_MEMORY_REPLACEMENT_RANDOM_H
#define SIM_MEMORY_REPLACEMENT_RANDOM_H

#include "memory/replacement/policy.h"

static inline void random_hit(const set_access *access, uint32_t way) {
    (void)access, (void)way;
}

static inline uint32_t random_victim(const set_access *access) {
    return scramble(scramble(access->seed + access->line) + *access->set_state) % access->ways;
}

static inline void random_insert(const set_access *access, uint32_t way) {
    (void)way;
    ++*access->set_state;
}

#endif
