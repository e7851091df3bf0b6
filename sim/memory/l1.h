/* An SM's data, texture or constant cache. Its lines hold bytes, so it can answer with a value that L2 has
 * since replaced. */
#ifndef SIM_MEMORY_L1_H
#define SIM_MEMORY_L1_H

#include "memory/arena.h"
#include "memory/cache.h"
#include "memory/request.h"
#include "warpfit/counters.h"

typedef struct l1_contents {
    uint8_t bytes[LINE_BYTES];
    request *fills[LINE_SECTORS]; /* that bring the pending sectors */
} l1_contents;

/* Zero it to start. */
typedef struct l1_cache {
    cache tags;
    l1_contents *contents;
    uint32_t room_lines; /* in `contents` */
} l1_cache;

/* Empties it, and gives it this shape. */
bool l1_reset(l1_cache *self, uint32_t capacity_bytes, uint32_t ways, arena *memory);
void l1_release(l1_cache *self);

/* Gives every valid sector the bytes that memory has now. */
void l1_refresh(l1_cache *self, const global_memory *memory);

static inline l1_contents *l1_contents_of(const l1_cache *self, const cache_line *line) {
    return &self->contents[line - self->tags.lines];
}

/* Notes that `read` will bring its sectors to a line. */
void l1_expect(l1_cache *self, cache_line *line, request *read);

/* Takes those of an answer's sectors that are still expected. */
void l1_fill(l1_cache *self, const request *answer);

/* Keeps the SM's own writes and atomics visible to its later loads. */
void l1_write_through(l1_cache *self, const request *write, const wf_params *params, wf_counters *counters);
void l1_drop(l1_cache *self, line_number line, sector_mask sectors);

/* Copies the bytes that a write request marks into a line. */
void apply_write(const request *write, uint8_t *line_bytes);

#endif
