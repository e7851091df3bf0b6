/* Instruction caches, each with a sequential prefetcher and a fill rate. */
#ifndef SIM_MEMORY_ICACHE_H
#define SIM_MEMORY_ICACHE_H

#include "memory/arena.h"
#include "memory/cache.h"
#include "warpfit/counters.h"

typedef struct {
    /* The usual fetch needs only these. */
    unsigned level;
    uint32_t line_bytes, latency, prefetch_lines;
    line_number last_read, prefetched_end; /* of the run that the prefetcher follows */
    line_number held_first, held_end;      /* a run of lines that it is known to have */
    /* A bit for each line from `marked_first` on that is known to have arrived, and to be the latest of its
     * set. */
    uint64_t marks;
    line_number marked_first;
    bool is_outermost;
    uint32_t lookups; /* in its tags, since icache_host_prefetch_tags */

    ticks line_ticks;
    port fill;
    cache tags;
} icache;

/* The scope of a level, or -1 if the GPU has no such level. */
int icache_scope(const wf_params *params, unsigned level);

uint64_t icache_outermost_bytes(const wf_params *params);

bool icache_init(icache *self, const wf_params *params, unsigned level, arena *memory);

HOST_PREFETCHER void icache_host_prefetch(const icache *self) {
    host_prefetch(self, sizeof *self);
}

/* Call before its SM runs. */
HOST_PREFETCHER void icache_host_prefetch_tags(icache *self) {
    if (cache_is_worth_fetching(&self->tags, self->lookups))
        cache_host_prefetch_all(&self->tags);
    self->lookups = 0;
}

/* The caches that a fetch goes through in one part of the chip, innermost first. */
typedef struct {
    icache *levels[WF_ICACHE_LEVELS];
    unsigned count;
    /* Gets a line for the last level. It may return PENDING, and call icache_fill when the line arrives. */
    cycle (*behind)(void *owner, uint64_t address, uint32_t bytes, cycle now);
    void *owner;
    wf_counters *counters;
    uint64_t preloaded_end; /* the launch has put the kernel's code up to here in the outermost level */
} fetch_path;

/* When the instruction at an address can be executed. At or above PENDING, ask again after the next
 * icache_fill, with `is_retry` so that it is counted once. */
cycle icache_fetch(const fetch_path *path, uint64_t address, cycle now, bool is_retry);
void icache_fill(icache *last_level, uint64_t address, cycle now);

#endif
