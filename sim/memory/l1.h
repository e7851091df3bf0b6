/* An SM's data, texture or constant cache. Its lines hold bytes, so it can answer with a value that L2 has
 * since replaced. */
#ifndef SIM_MEMORY_L1_H
#define SIM_MEMORY_L1_H

#include "memory/arena.h"
#include "memory/cache.h"
#include "memory/request.h"
#include "warpfit/counters.h"

typedef struct {
    uint8_t bytes[LINE_BYTES];
} l1_contents;

/* The reads that bring a line's pending sectors. */
typedef struct {
    request *by_sector[LINE_SECTORS];
} l1_fills;

/* Few kernels fill L1, so the room for its lines' bytes is taken a shelf at a time. */
enum { SHELF_LINES = 32 };
typedef struct {
    l1_contents contents[SHELF_LINES];
    l1_fills fills[SHELF_LINES];
} l1_shelf;

/* Zero it to start. */
typedef struct l1_cache {
    cache tags;
    l1_shelf **shelves; /* by the place of a line; NULL until one of them is used */
    uint32_t shelf_count;
    uint32_t lookups; /* since l1_host_prefetch */
    arena *memory;
    void *room; /* of its tags */
    size_t room_bytes;
} l1_cache;

/* Empties it, and gives it this shape. */
bool l1_reset(l1_cache *self, uint32_t capacity_bytes, uint32_t ways, arena *memory);

/* Call before its SM runs. The host fetches what the cache will need if it is as busy as in the last run. */
void l1_host_prefetch(l1_cache *self);

/* Sets with fewer ways than this are too many for the host to fetch them all. */
enum { LARGE_SET_WAYS = 64 };

/* For the lines of an access, and for a line that the next warp of a stream is likely to want. */
HOST_PREFETCHER void l1_host_prefetch_sets(const l1_cache *self, const line_access *parts, unsigned count) {
    enum { LINES_AHEAD = 3 };
    if (!self->tags.has_lines || self->tags.ways * self->tags.pooled_sets >= LARGE_SET_WAYS)
        return;
    line_number line = 0;
    for (unsigned i = 0; i < count; i++)
        cache_host_prefetch(&self->tags, line = parts[i].line);
    cache_host_prefetch(&self->tags, line + LINES_AHEAD);
}

/* Gives every valid sector the bytes that memory has now. */
void l1_refresh(l1_cache *self, const global_memory *memory);

static inline size_t l1_place_of(const l1_cache *self, const cache_line *line) {
    return (size_t)(line - self->tags.lines);
}

/* Call for a line that is new to the tags. False when memory runs out. */
static inline bool l1_make_room(l1_cache *self, const cache_line *line) {
    l1_shelf **shelf = &self->shelves[l1_place_of(self, line) / SHELF_LINES];
    return *shelf || (*shelf = arena_take(self->memory, sizeof **shelf));
}

static inline l1_contents *l1_contents_of(const l1_cache *self, const cache_line *line) {
    size_t place = l1_place_of(self, line);
    return &self->shelves[place / SHELF_LINES]->contents[place % SHELF_LINES];
}

static inline l1_fills *l1_fills_of(const l1_cache *self, const cache_line *line) {
    size_t place = l1_place_of(self, line);
    return &self->shelves[place / SHELF_LINES]->fills[place % SHELF_LINES];
}

/* Notes that `read` will bring its sectors to a line. */
static inline void l1_expect(l1_cache *self, cache_line *line, request *read) {
    l1_fills *fills = l1_fills_of(self, line);
    read->cache = self;
    read->place_in_cache = (uint32_t)l1_place_of(self, line);
    line->pending |= read->sectors;
    FOR_EACH_BIT (sector, read->sectors)
        fills->by_sector[sector] = read;
}

HOST_PREFETCHER void l1_host_prefetch_fill(const l1_cache *self, const request *answer) {
    size_t place = answer->place_in_cache;
    __builtin_prefetch(&self->tags.tags[place]);
    __builtin_prefetch(&self->tags.lines[place]);
    const l1_shelf *shelf = self->shelves[place / SHELF_LINES];
    __builtin_prefetch(&shelf->fills[place % SHELF_LINES]);
    host_prefetch_sectors(shelf->contents[place % SHELF_LINES].bytes, answer->sectors);
}

/* For l1_host_prefetch_fill. */
HOST_PREFETCHER void l1_host_prefetch_shelves(const l1_cache *self) {
    enum { MOST_SHELVES = 64 };
    host_prefetch(self->shelves, WF_MIN(self->shelf_count, MOST_SHELVES) * sizeof(l1_shelf *));
}

/* Takes those of an answer's sectors that are still expected. */
void l1_fill(l1_cache *self, const request *answer);

/* These keep the SM's own writes and atomics visible to its later loads. The first is for a line that has
 * just been looked up, and the second returns whether the line was there. */
void l1_write_through(l1_cache *self, cache_line *line, const request *write, bool allocates);
bool l1_drop(l1_cache *self, line_number line, sector_mask sectors);

/* Copies the bytes that a write request marks into a line. */
void apply_write(const request *write, uint8_t *line_bytes);

/* Does an atomic request's updates in a line, and keeps the old values with its operands. */
static inline void apply_atomic(const request *atomic, uint8_t *line_bytes) {
    const open_access *open = atomic->waiters->of;
    atomic_update(open->access, line_bytes, open->low, LINE_BYTES - 1, atomic->waiters->lanes,
                  open->operands);
}

#endif
