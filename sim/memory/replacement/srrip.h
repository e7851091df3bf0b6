/* Static re-reference interval prediction, with two bits a line. Each line has a prediction of how distant
 * its next use is. A new line is given a long interval, so it goes before the lines that have had a hit. */
#ifndef SIM_MEMORY_REPLACEMENT_SRRIP_H
#define SIM_MEMORY_REPLACEMENT_SRRIP_H

#include "memory/replacement/policy.h"

enum { SRRIP_INTERVAL };
enum { SRRIP_IMMEDIATE = 0, SRRIP_LONG = 2, SRRIP_DISTANT = 3 };

static inline void srrip_hit(const set_access *access, uint32_t way) {
    access->lines[way].policy_state[SRRIP_INTERVAL] = SRRIP_IMMEDIATE;
}

/* All lines age together until one is distant. */
static inline uint32_t srrip_victim(const set_access *access) {
    cache_line *lines = access->lines;
    uint32_t victim = 0;
    for (uint32_t way = 1; way < access->ways; way++)
        if (lines[way].policy_state[SRRIP_INTERVAL] > lines[victim].policy_state[SRRIP_INTERVAL])
            victim = way;
    uint16_t ageing = SRRIP_DISTANT - lines[victim].policy_state[SRRIP_INTERVAL];
    for (uint32_t way = 0; ageing && way < access->ways; way++)
        lines[way].policy_state[SRRIP_INTERVAL] += ageing;
    return victim;
}

static inline void srrip_insert(const set_access *access, uint32_t way) {
    access->lines[way].policy_state[SRRIP_INTERVAL] = SRRIP_LONG;
}

#endif
