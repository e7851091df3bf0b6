/* Least recently used. A set's lines form a ring in order of use, which closes from the newest to the oldest,
 * so no hook takes longer with more ways. The set's state is the newest line's way. */
#ifndef SIM_MEMORY_REPLACEMENT_LRU_H
#define SIM_MEMORY_REPLACEMENT_LRU_H

#include "memory/replacement/policy.h"

enum { LRU_OLDER, LRU_NEWER };

static inline uint32_t lru_victim(const set_access *access) {
    return access->lines[*access->set_state].policy_state[LRU_NEWER];
}

static inline void lru_link(const set_access *access, uint32_t older, uint32_t newer) {
    access->lines[older].policy_state[LRU_NEWER] = (uint16_t)newer;
    access->lines[newer].policy_state[LRU_OLDER] = (uint16_t)older;
}

/* The oldest line becomes the newest without moving in the ring. */
static inline void lru_insert(const set_access *access, uint32_t way) {
    uint32_t newest = *access->set_state, oldest = lru_victim(access);
    *access->set_state = way;
    if (way == oldest)
        return;
    lru_link(access, newest, way);
    lru_link(access, way, oldest);
}

/* Where in the ring the line is cannot be guessed, so every place takes the same steps. */
static inline void lru_hit(const set_access *access, uint32_t way) {
    const uint16_t *neighbours = access->lines[way].policy_state;
    uint32_t older = neighbours[LRU_OLDER], newest = *access->set_state;
    newest ^= (newest ^ older) & -(uint32_t)(way == newest); /* of the other lines */
    lru_link(access, older, neighbours[LRU_NEWER]);
    lru_link(access, way, access->lines[newest].policy_state[LRU_NEWER]);
    lru_link(access, newest, way);
    *access->set_state = way;
}

#endif
