/* The tags of a set-associative LRU cache of sectored lines: the one type behind every level. */
#ifndef SIM_MEMORY_CACHE_H
#define SIM_MEMORY_CACHE_H

#include "exec/global_memory.h"
#include "memory/interleave.h"
#include "memory/port.h"

typedef struct {
    cycle ready;           /* of the last fill */
    uint16_t older, newer; /* ways, in a ring */
    uint8_t valid, dirty, pending;
} cache_line;

typedef struct {
    interleave sets;
    uint32_t ways;
    line_number *tags; /* counted from 1 */
    cache_line *lines;
    uint16_t *newest; /* a set's way counted from 1, or 0 until the set is first used */
} cache;

typedef struct {
    line_number line;
    sector_mask dirty;
} eviction;

/* The capacity is rounded down to whole sets. */
bool cache_init(cache *self, uint64_t lines, uint32_t ways);
void cache_release(cache *self);
void cache_invalidate(cache *self);

uint32_t cache_count_valid(const cache *self);

static inline uint32_t cache_capacity(const cache *self) {
    return self->sets.count * self->ways;
}

/* The line, or NULL. It does not count as a use. */
cache_line *cache_find(const cache *self, line_number line);

/* Makes a line the most recently used. If it was absent it takes the oldest one's place, with no sector
 * valid; `evicted`, if given, then tells what has to be written back. */
cache_line *cache_access(cache *self, line_number line, eviction *evicted);

/* Asks the host to fetch the line's set ahead of an access. Unless it is inlined, gcc drops it as having no
 * effect. */
__attribute__((always_inline)) static inline void cache_prefetch(const cache *self, line_number line) {
    size_t set = interleave_place(self->sets, line), first = set * self->ways;
    __builtin_prefetch(&self->newest[set]);
    __builtin_prefetch(&self->tags[first]);
    __builtin_prefetch(&self->tags[first + self->ways - 1]);
    for (uint32_t way = 0; way < self->ways && way < 16; way += 4)
        __builtin_prefetch(&self->lines[first + way]);
    __builtin_prefetch(&self->lines[first + self->ways - 1]);
}

/* Widens sectors to the aligned pieces of `fill_bytes` that hold them. */
static inline sector_mask sectors_to_fill(sector_mask sectors, uint32_t fill_bytes) {
    if (fill_bytes >= 2 * SECTOR_BYTES)
        sectors |= (sectors & 5) << 1 | (sectors & 10) >> 1;
    return fill_bytes == LINE_BYTES && sectors ? 15 : sectors;
}

#endif
