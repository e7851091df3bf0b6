#include "memory/l1.h"

#include <string.h>

bool l1_reset(l1_cache *self, uint32_t capacity_bytes, uint32_t ways, arena *memory) {
    uint32_t lines = capacity_bytes / LINE_BYTES;
    ways = WF_MIN(ways, lines);
    if (self->tags.lines && self->tags.ways == ways && self->tags.sets.count == lines / ways) {
        cache_invalidate(&self->tags);
        return true;
    }
    self->memory = memory;
    uint32_t shelf_count = (uint32_t)wf_divide_up(lines, SHELF_LINES);
    if (shelf_count > self->shelf_count) {
        l1_shelf **shelves = arena_take(memory, shelf_count * sizeof(l1_shelf *));
        if (!shelves)
            return false;
        for (uint32_t i = 0; i < self->shelf_count; i++)
            shelves[i] = self->shelves[i];
        self->shelves = shelves;
        self->shelf_count = shelf_count;
    }
    size_t bytes = cache_room_bytes(lines, ways);
    if (bytes > self->room_bytes) {
        void *room = arena_take(memory, bytes);
        if (!room)
            return false;
        self->room = room;
        self->room_bytes = bytes;
    }
    cache_init_in(&self->tags, self->room, lines, ways);
    return true;
}

/* A search of a large set reads all its tags, and a stream then replaces one way after another. */
HOST_PREFETCHER void host_prefetch_for_stream(const cache *tags) {
    enum { NEXT_WAYS = 12 };
    host_prefetch(tags->tags, cache_capacity(tags) * sizeof *tags->tags);
    for (uint32_t set = 0; set < tags->sets.count; set += tags->pooled_sets) {
        size_t newest =
            set * tags->ways + tags->set_states[set].policy_state % (tags->ways * tags->pooled_sets);
        host_prefetch(&tags->lines[newest], NEXT_WAYS * sizeof *tags->lines);
    }
}

void l1_host_prefetch(l1_cache *self) {
    /* Fetching so many in a row takes about as long as one lookup would wait. */
    enum { FILLS_WORTH_A_LOOKUP = 10 };
    const cache *tags = &self->tags;
    uint64_t lookups = self->lookups, lines = cache_capacity(tags), set_ways = tags->ways * tags->pooled_sets;
    self->lookups = 0;
    if (cache_is_worth_fetching(tags, lookups))
        cache_host_prefetch_all(tags);
    else if (set_ways >= LARGE_SET_WAYS && lookups * set_ways >= lines)
        host_prefetch_for_stream(tags);
    for (uint32_t i = 0; lookups * FILLS_WORTH_A_LOOKUP > lines && i < self->shelf_count; i++)
        if (self->shelves[i])
            host_prefetch(self->shelves[i]->fills, sizeof self->shelves[i]->fills);
}

void l1_fill(l1_cache *self, const request *answer) {
    size_t place = answer->place_in_cache;
    if (place >= cache_capacity(&self->tags) || self->tags.tags[place] != tag_of(answer->line))
        return;
    cache_line *line = &self->tags.lines[place];
    l1_contents *contents = l1_contents_of(self, line);
    const l1_fills *fills = l1_fills_of(self, line);
    FOR_EACH_BIT (sector, line->pending & answer->sectors) {
        if (fills->by_sector[sector] != answer)
            continue;
        memcpy(contents->bytes + sector * SECTOR_BYTES, answer->bytes + sector * SECTOR_BYTES, SECTOR_BYTES);
        line->pending &= (uint8_t) ~(1U << sector);
        line->valid |= (uint8_t)(1U << sector);
        line->ready = answer->time;
    }
}

void apply_write(const request *write, uint8_t *line_bytes) {
    FOR_EACH_BIT (sector, write->sectors) {
        size_t start = sector * SECTOR_BYTES;
        if (write->written_bytes[sector] == UINT32_MAX)
            memcpy(line_bytes + start, write->bytes + start, SECTOR_BYTES);
        else
            FOR_EACH_BIT (byte, write->written_bytes[sector])
                line_bytes[start + byte] = write->bytes[start + byte];
    }
}

void l1_write_through(l1_cache *self, cache_line *line, const request *write, bool allocates) {
    /* A fill that is on its way is older than this write. */
    line->pending &= (uint8_t)~write->sectors;
    line->prefetched &= (uint8_t)~write->sectors;
    apply_write(write, l1_contents_of(self, line)->bytes);
    for (unsigned sector = 0; allocates && sector < LINE_SECTORS; sector++)
        line->valid |= (uint8_t)((write->written_bytes[sector] == UINT32_MAX) << sector);
}

void l1_refresh(l1_cache *self, const global_memory *memory) {
    for (uint32_t i = 0; i < cache_capacity(&self->tags); i++) {
        if (self->tags.tags[i] == NO_TAG)
            continue;
        line_number line = line_of_tag(self->tags.tags[i]);
        cache_line *entry = &self->tags.lines[i];
        if (global_memory_page(memory, line_address(line)) && l1_make_room(self, entry))
            global_memory_read_line(memory, line, entry->valid, l1_contents_of(self, entry)->bytes);
        else
            entry->valid = entry->prefetched = 0;
    }
}

bool l1_drop(l1_cache *self, line_number line, sector_mask sectors) {
    cache_line *entry = cache_find(&self->tags, line);
    if (entry) {
        entry->valid &= (uint8_t)~sectors;
        entry->pending &= (uint8_t)~sectors;
        entry->prefetched &= (uint8_t)~sectors;
    }
    return entry;
}
