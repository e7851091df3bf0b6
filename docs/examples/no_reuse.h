/* SRRIP, but the lines of an instruction whose lines are never reused are the first to go. */
#include "memory/replacement/srrip.h"

/* SRRIP has the first word of a line's state. The second is the table entry of the instruction that brought
 * the line in, and that entry counts the instruction's evictions since its last hit. */
enum { NO_REUSE_ENTRY = 1, NO_REUSE_EVICTIONS = 3 };

static inline uint8_t *no_reuse_evictions(const set_access *access, uint32_t way) {
    return &access->table[access->lines[way].policy_state[NO_REUSE_ENTRY]];
}

static inline void no_reuse_hit(const set_access *access, uint32_t way) {
    srrip_hit(access, way);
    *no_reuse_evictions(access, way) = 0;
}

static inline uint32_t no_reuse_victim(const set_access *access) {
    uint32_t way = srrip_victim(access);
    if (*no_reuse_evictions(access, way) < NO_REUSE_EVICTIONS)
        ++*no_reuse_evictions(access, way);
    return way;
}

static inline void no_reuse_insert(const set_access *access, uint32_t way) {
    uint16_t *state = access->lines[way].policy_state;
    state[NO_REUSE_ENTRY] = access->source.pc % REPLACEMENT_TABLE_ENTRIES;
    bool is_streaming = *no_reuse_evictions(access, way) == NO_REUSE_EVICTIONS;
    state[SRRIP_INTERVAL] = is_streaming ? SRRIP_DISTANT : SRRIP_LONG;
}
