/* The timing of L2 and the DRAM behind it. Its bytes are those of global memory.
 *
 * With a far half, each half of the SMs has a near cache in front of the whole. Times are whole round trips:
 * `now` is when a request leaves its SM, and the result is when the answer is back. */
#ifndef SIM_MEMORY_L2_H
#define SIM_MEMORY_L2_H

#include "memory/cache.h"
#include "memory/dram.h"

typedef struct {
    const wf_params *params;
    wf_counters *counters; /* of the request being served */
    cache whole, near[2];
    uint32_t last_half, requests_of_both; /* for which both halves still count as being at work */
    cycle last_served;                    /* when the last request got its slice */
    interleave slice_of_line;
    port *slices;
    ticks sector_ticks, update_ticks;
    dram dram;
} l2_cache;

bool l2_init(l2_cache *self, const wf_params *params);
void l2_release(l2_cache *self);

cycle l2_read(l2_cache *self, uint32_t sm_index, line_number line, sector_mask sectors, cycle now);
cycle l2_write(l2_cache *self, uint32_t sm_index, line_number line, sector_mask sectors, cycle now);

/* `in_a_row` is the most updates that go to one address. */
cycle l2_update(l2_cache *self, line_number line, sector_mask sectors, unsigned in_a_row, cycle now);

/* These change what is cached, and take no time. */
void l2_warm(l2_cache *self, uint32_t sm_index, line_number line, sector_mask sectors);
void l2_warm_line(l2_cache *self, line_number line, bool is_written); /* for all SMs */
void l2_fill_from_host(l2_cache *self, uint64_t address, uint64_t bytes);
void l2_invalidate(l2_cache *self);

#endif
