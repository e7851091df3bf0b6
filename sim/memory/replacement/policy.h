/* What a replacement policy is written against. The policy NAME defines three hooks:
 *
 *     void NAME_hit(const set_access *access, uint32_t way);       the line was found in this way
 *     uint32_t NAME_victim(const set_access *access);              the way to evict from a full set
 *     void NAME_insert(const set_access *access, uint32_t way);    the line has taken this way
 *
 * Empty ways are filled first, from way 0 up, with no call for a victim. A policy keeps its state in the
 * three places below. An empty line's and an empty set's are zeros; a line that replaces another finds its
 * state. */
#ifndef SIM_MEMORY_REPLACEMENT_POLICY_H
#define SIM_MEMORY_REPLACEMENT_POLICY_H

#include "memory/cache.h"

typedef struct {
    line_number line;
    access_source source;
    uint32_t ways, seed;
    cache_line *lines;   /* of the set, by way; each has two words of policy_state */
    uint32_t *set_state; /* one word */
    uint8_t *table; /* REPLACEMENT_TABLE_ENTRIES for the whole cache; zeros until the policy writes them */
} set_access;

#endif
