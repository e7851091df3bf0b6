/* First in, first out. Ways fill in order, so the set's state is the way after the last that was filled. */
#ifndef SIM_MEMORY_REPLACEMENT_FIFO_H
#define SIM_MEMORY_REPLACEMENT_FIFO_H

#include "memory/replacement/policy.h"

static inline void fifo_hit(const set_access *access, uint32_t way) {
    (void)access, (void)way;
}

static inline uint32_t fifo_victim(const set_access *access) {
    return *access->set_state;
}

static inline void fifo_insert(const set_access *access, uint32_t way) {
    *access->set_state = (way + 1) % access->ways;
}

#endif
