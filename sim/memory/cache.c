#include "memory/cache.h"

#include "memory/arena.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

bool cache_init(cache *self, uint64_t lines, uint32_t ways) {
    size_t sets = WF_MAX(lines / ways, 1), count = sets * ways;
    *self = (cache){.sets = interleave_over((uint32_t)sets), .ways = ways};
    self->lines = allocate_for_random_access(count * (sizeof *self->lines + sizeof *self->tags) +
                                             sets * sizeof *self->newest);
    if (!self->lines)
        return false;
    self->tags = (line_number *)(self->lines + count);
    self->newest = (uint16_t *)(self->tags + count);
    memset(self->newest, 0, sets * sizeof *self->newest);
    cache_invalidate(self);
    return true;
}

void cache_release(cache *self) {
    free(self->lines);
    *self = (cache){0};
}

/* The rings stay, since empty lines are alike in any order. */
void cache_invalidate(cache *self) {
    memset(self->tags, 0, cache_capacity(self) * sizeof *self->tags);
}

/* The C library's vector search for a 32-bit value keeps hundreds of ways fast. */
static line_number *find_tag(const cache *self, size_t set, line_number line) {
    _Static_assert(sizeof(wchar_t) == sizeof(line_number), "tags are searched as wide characters");
    return (line_number *)wmemchr((wchar_t *)&self->tags[set * self->ways], (wchar_t)(line + 1), self->ways);
}

cache_line *cache_find(const cache *self, line_number line) {
    const line_number *tag = find_tag(self, interleave_place(self->sets, line), line);
    return tag ? &self->lines[tag - self->tags] : NULL;
}

static void start_ring(cache_line *ring, uint32_t ways) {
    for (uint32_t way = 0; way < ways; way++)
        ring[way] = (cache_line){.older = (uint16_t)(way ? way - 1 : ways - 1),
                                 .newer = (uint16_t)(way + 1 < ways ? way + 1 : 0)};
}

/* The ring closes from the newest line to the oldest. */
static void move_after(cache_line *ring, uint16_t way, uint16_t newest) {
    if (way == newest || way == ring[newest].newer)
        return;
    ring[ring[way].older].newer = ring[way].newer;
    ring[ring[way].newer].older = ring[way].older;
    ring[way].older = newest;
    ring[way].newer = ring[newest].newer;
    ring[ring[newest].newer].older = way;
    ring[newest].newer = way;
}

cache_line *cache_access(cache *self, line_number line, eviction *evicted) {
    size_t set = interleave_place(self->sets, line);
    line_number *tags = &self->tags[set * self->ways];
    cache_line *ring = &self->lines[set * self->ways];
    if (self->newest[set] == 0) {
        start_ring(ring, self->ways);
        self->newest[set] = (uint16_t)self->ways;
    }
    uint16_t newest = self->newest[set] - 1;
    const line_number *tag = find_tag(self, set, line);
    uint16_t way = tag ? (uint16_t)(tag - tags) : ring[newest].newer;
    if (evicted)
        *evicted = (eviction){tags[way] - 1, tag || !tags[way] ? 0 : ring[way].dirty};
    if (tag) {
        move_after(ring, way, newest);
    } else {
        tags[way] = line + 1;
        ring[way] = (cache_line){.older = ring[way].older, .newer = ring[way].newer};
    }
    self->newest[set] = way + 1;
    return &ring[way];
}

uint32_t cache_count_valid(const cache *self) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < cache_capacity(self); i++)
        count += self->tags[i] && self->lines[i].valid;
    return count;
}
