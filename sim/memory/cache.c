#include "memory/cache.h"

#include "memory/arena.h"
#include "memory/replacement/access.h"
#include "memory/replacement/all_policies.h"

#include <stdlib.h>
#include <string.h>

/* The rest of a line is cleared when it is next filled. */
static void empty_sets(cache *self) {
    memset(self->tags, NO_TAG, cache_capacity(self) * sizeof *self->tags);
    memset(self->set_states, 0, self->sets.count * sizeof *self->set_states);
}

size_t cache_room_bytes(uint64_t lines, uint32_t ways) {
    size_t sets = WF_MAX(lines / ways, 1);
    return sets * (ways * (sizeof(cache_line) + sizeof(line_number)) + sizeof(cache_set)) +
           REPLACEMENT_TABLE_ENTRIES;
}

void cache_init_in(cache *self, void *room, uint64_t lines, uint32_t ways) {
    *self = (cache){.sets = interleave_over((uint32_t)WF_MAX(lines / ways, 1)),
                    .ways = ways,
                    .pooled_sets = 1,
                    .replacement = WF_REPLACEMENT_lru,
                    .lines = room};
    self->tags = (line_number *)(self->lines + cache_capacity(self));
    self->set_states = (cache_set *)(self->tags + cache_capacity(self));
    self->policy_table = memset(self->set_states + self->sets.count, 0, REPLACEMENT_TABLE_ENTRIES);
    empty_sets(self);
}

bool cache_init(cache *self, uint64_t lines, uint32_t ways) {
    void *room = allocate_for_random_access(cache_room_bytes(lines, ways));
    *self = (cache){0};
    if (room)
        cache_init_in(self, room, lines, ways);
    return room;
}

void cache_release(cache *self) {
    free(self->lines);
    *self = (cache){0};
}

void cache_invalidate(cache *self) {
    if (!self->has_lines)
        return;
    self->has_lines = false;
    empty_sets(self);
}

void cache_set_replacement(cache *self, wf_replacement replacement, uint32_t seed, uint32_t number) {
    self->replacement = replacement;
    self->seed = scramble(scramble(seed) + number);
}

/* A policy numbers ways in 16 bits. */
void cache_pool_sets(cache *self, uint32_t pooled_sets) {
    self->pooled_sets = WF_MIN(pooled_sets, UINT16_MAX / self->ways);
}

cache_line *cache_find(const cache *self, line_number line) {
    if (!self->has_lines)
        return NULL;
    cache_place place = cache_place_of(self, line);
    uint32_t way = cache_find_way(self, place, line);
    return way == NO_WAY ? NULL : &self->lines[place.set * self->ways + way];
}

/* A function for each policy, so that none pays for the registers that another needs. */
#define REPLACEMENT(name, help)                                                                              \
    static cache_line *__attribute__((noinline))                                                             \
    access_under_##name(cache *self, line_number line, access_source source, eviction *evicted) {            \
        return ACCESS_UNDER(name, self, line, source, evicted);                                              \
    }
#include "warpfit/replacement.def"
#undef REPLACEMENT

cache_line *cache_access_by(cache *self, line_number line, access_source source, eviction *evicted) {
    switch (__builtin_expect(self->replacement, WF_REPLACEMENT_lru)) {
#define REPLACEMENT(name, help)                                                                              \
    case WF_REPLACEMENT_##name:                                                                              \
        return access_under_##name(self, line, source, evicted);
#include "warpfit/replacement.def"
#undef REPLACEMENT
    default:
        __builtin_unreachable();
    }
}

uint32_t cache_count_valid(const cache *self) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < cache_capacity(self); i++)
        count += self->tags[i] != NO_TAG && self->lines[i].valid;
    return count;
}
