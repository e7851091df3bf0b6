#include "memory/l2.h"

#include <stdlib.h>

enum { SECTOR_FLITS = 2 }; /* a request and its answer */

bool l2_init(l2_cache *self, const wf_params *params) {
    uint32_t slices = params->dram_channels * params->l2_slices_per_channel;
    *self = (l2_cache){
        .params = params,
        .slice_of_line = interleave_over(slices),
        .slices = calloc(slices, sizeof *self->slices),
        .sector_ticks = ticks_in_clock(SECTOR_BYTES / params->l2_slice_bytes_per_cycle, params->l2_clock_mhz,
                                       params->gpu_core_clock_mhz),
        .update_ticks =
            ticks_in_clock(params->l2_atomic_cycles, params->l2_clock_mhz, params->gpu_core_clock_mhz),
    };
    for (unsigned half = 0; half < 2 && params->l2_near_bytes; half++)
        if (!cache_init(&self->near[half], params->l2_near_bytes / LINE_BYTES, params->l2_near_ways))
            return false;
    return self->slices && cache_init(&self->whole, params->l2_size_bytes / LINE_BYTES, params->l2_ways) &&
           dram_init(&self->dram, params);
}

void l2_release(l2_cache *self) {
    cache_release(&self->whole);
    cache_release(&self->near[0]);
    cache_release(&self->near[1]);
    dram_release(&self->dram);
    free(self->slices);
}

static cache *near_half(l2_cache *self, uint32_t sm_index) {
    return self->params->l2_near_bytes ? &self->near[sm_index % 2] : NULL;
}

static port *slice_of(l2_cache *self, line_number line) {
    return &self->slices[interleave_place(self->slice_of_line, line)];
}

static uint32_t channel_of(const l2_cache *self, line_number line) {
    return interleave_place(self->slice_of_line, line) % self->params->dram_channels;
}

static cycle write_to_dram(l2_cache *self, line_number line, sector_mask sectors, cycle now) {
    return dram_write(&self->dram, channel_of(self, line), line, sector_count(sectors), now, self->counters);
}

/* Returns when the answer is back, which is never sooner than a hit's. */
static cycle read_from_dram(l2_cache *self, line_number line, sector_mask sectors, cycle now) {
    int64_t latency = (int64_t)self->params->dram_latency + dram_latency_offset(&self->dram, line);
    return dram_read(&self->dram, channel_of(self, line), line, sector_count(sectors), now, self->counters) +
           (cycle)WF_MAX(latency, self->params->l2_latency);
}

/* `has_room` moves on to when a dirty victim is on its way to DRAM. */
static cache_line *access_whole(l2_cache *self, line_number line, cycle now, cycle *has_room) {
    eviction victim;
    cache_line *found = cache_access(&self->whole, line, &victim);
    cycle gone = victim.dirty ? write_to_dram(self, victim.line, victim.dirty, now) : now;
    *has_room = WF_MAX(*has_room, gone);
    return found;
}

/* l2.size_bytes is what one SM sees. While both halves are at work, every other line is wanted by the half
 * that is not its home, and takes a second place there. That has a number from the far end, and no sector. */
static line_number second_place_of(line_number line) {
    return scramble(line) % 2 ? UINT32_MAX - 1 - line : line;
}

static bool are_both_halves_at_work(l2_cache *self, uint32_t sm_index) {
    enum { RECENT_REQUESTS = 4096 };
    self->requests_of_both = sm_index % 2 != self->last_half
                                 ? RECENT_REQUESTS
                                 : self->requests_of_both - (self->requests_of_both > 0);
    self->last_half = sm_index % 2;
    return self->requests_of_both > 0;
}

/* The line in an SM's near half. `has_room` moves on if a dirty victim has to go first. */
static cache_line *access_near(l2_cache *self, uint32_t sm_index, line_number line, cycle now,
                               cycle *has_room) {
    cache_line *copy = cache_access(near_half(self, sm_index), line, NULL);
    if (!are_both_halves_at_work(self, sm_index))
        return copy;
    if (second_place_of(line) != line)
        access_whole(self, second_place_of(line), now, has_room);
    if (copy->valid)
        copy->valid &= access_whole(self, line, now, has_room)->valid;
    return copy;
}

/* When the sectors that a line already has can be back, if a hit would be back at `as_hit`. */
static cycle read_present(l2_cache *self, cache_line *found, sector_mask sectors, cycle as_hit) {
    if (found->ready <= as_hit)
        found->pending = 0;
    sector_mask merged = sectors & found->pending;
    self->counters->l2_merges += sector_count(merged);
    self->counters->l2_hits += sector_count(sectors & found->valid & ~merged);
    return merged ? found->ready : as_hit;
}

static void note_fill(cache_line *filled, sector_mask sectors, cycle ready) {
    filled->valid |= (uint8_t)sectors;
    filled->pending |= (uint8_t)sectors;
    filled->ready = WF_MAX(filled->ready, ready);
}

static cycle read_whole(l2_cache *self, line_number line, sector_mask sectors, cycle now, uint32_t latency,
                        sector_mask dirtied) {
    cache_line *found = access_whole(self, line, now, &(cycle){now});
    cycle back = read_present(self, found, sectors, now + latency);
    sector_mask missing = sectors & ~(sector_mask)found->valid;
    found->dirty |= (uint8_t)dirtied;
    if (!missing)
        return back;
    sector_mask fetched = sectors_to_fill(missing, self->params->l2_fill_bytes) & ~(sector_mask)found->valid;
    self->counters->l2_misses += sector_count(missing);
    note_fill(found, fetched, read_from_dram(self, line, fetched, now));
    return found->ready;
}

cycle l2_read(l2_cache *self, uint32_t sm_index, line_number line, sector_mask sectors, cycle now) {
    const wf_params *params = self->params;
    cache *near = near_half(self, sm_index);
    self->counters->l2_reads += sector_count(sectors);
    self->counters->crossbar_flits += SECTOR_FLITS * (uint64_t)sector_count(sectors);
    now = self->last_served =
        port_take(slice_of(self, line), now, sector_count(sectors) * self->sector_ticks);
    if (!near)
        return read_whole(self, line, sectors, now, params->l2_latency, 0);

    cache_line *copy = access_near(self, sm_index, line, now, &(cycle){now});
    cycle back = read_present(self, copy, sectors, now + params->l2_latency);
    sector_mask missing = sectors & ~(sector_mask)copy->valid;
    if (!missing)
        return back;
    self->counters->l2_far_reads += sector_count(missing);
    note_fill(copy, sectors_to_fill(missing, params->l2_fill_bytes) & ~(sector_mask)copy->valid,
              read_whole(self, line, missing, now, params->l2_far_latency, 0));
    return copy->ready;
}

cycle l2_write(l2_cache *self, uint32_t sm_index, line_number line, sector_mask sectors, cycle now) {
    cache *near = near_half(self, sm_index);
    self->counters->l2_writes += sector_count(sectors);
    now = self->last_served =
        port_take(slice_of(self, line), now, sector_count(sectors) * self->sector_ticks);
    bool is_kept = self->params->l2_write_allocate || cache_find(&self->whole, line);
    bool is_held_back = is_kept && self->params->l2_write_policy == WF_L2_WRITE_BACK;
    self->counters->by_index[is_kept ? WF_C_l2_write_hits : WF_C_l2_write_misses] += sector_count(sectors);
    self->counters->crossbar_flits += SECTOR_FLITS * (uint64_t)sector_count(sectors);
    cycle taken = now;
    if (near && is_kept)
        access_near(self, sm_index, line, now, &taken)->valid |= (uint8_t)sectors;
    /* Waiting for DRAM to take the victim, or the write itself, is what holds a stream of writes to its rate.
     */
    if (is_kept) {
        cache_line *written = access_whole(self, line, now, &taken);
        written->valid |= (uint8_t)sectors;
        written->dirty |= (uint8_t)(is_held_back ? sectors : 0);
    }
    if (!is_held_back)
        taken = write_to_dram(self, line, sectors, taken);
    return taken + self->params->l2_latency;
}

cycle l2_update(l2_cache *self, line_number line, sector_mask sectors, unsigned in_a_row, cycle now) {
    ticks updating = in_a_row * self->update_ticks;
    self->counters->l2_reads += sector_count(sectors);
    self->counters->crossbar_flits += SECTOR_FLITS * (uint64_t)sector_count(sectors);
    now = self->last_served =
        port_take(slice_of(self, line), now, WF_MAX(updating, sector_count(sectors) * self->sector_ticks));
    return read_whole(self, line, sectors, now + updating / CYCLE_TICKS, self->params->l2_latency, sectors) +
           self->params->l2_atomic_latency;
}

/* Returns the sectors that were missing. */
static sector_mask warm_level(cache *level, line_number line, sector_mask sectors, uint32_t fill_bytes) {
    cache_line *found = cache_access(level, line, NULL);
    sector_mask missing = sectors & ~(sector_mask)found->valid;
    found->valid |= (uint8_t)sectors_to_fill(missing, fill_bytes);
    return missing;
}

void l2_warm(l2_cache *self, uint32_t sm_index, line_number line, sector_mask sectors) {
    cache *near = near_half(self, sm_index);
    if (near)
        sectors = warm_level(near, line, sectors, self->params->l2_fill_bytes);
    if (sectors)
        warm_level(&self->whole, line, sectors, self->params->l2_fill_bytes);
}

void l2_warm_line(l2_cache *self, line_number line, bool is_written) {
    for (unsigned half = 0; half < 2 && self->params->l2_near_bytes; half++)
        cache_access(&self->near[half], line, NULL)->valid = 15;
    if (self->params->l2_near_bytes)
        cache_access(&self->whole, second_place_of(line), NULL);
    cache_line *found = cache_access(&self->whole, line, NULL);
    found->valid = 15;
    found->dirty |= is_written && self->params->l2_write_policy == WF_L2_WRITE_BACK ? 15 : 0;
}

/* Only the end of a long copy can stay. */
void l2_fill_from_host(l2_cache *self, uint64_t address, uint64_t bytes) {
    line_number end = line_of(address + bytes - 1) + 1;
    for (line_number line = end - WF_MIN(end - line_of(address), cache_capacity(&self->whole)); line < end;
         line++)
        warm_level(&self->whole, line, 15, LINE_BYTES);
}

void l2_invalidate(l2_cache *self) {
    cache_invalidate(&self->whole);
    for (unsigned half = 0; half < 2 && self->params->l2_near_bytes; half++)
        cache_invalidate(&self->near[half]);
}
