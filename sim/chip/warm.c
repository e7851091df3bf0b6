/* Warms the caches without timing, some ten times faster than running the loads. */
#include "chip/device.h"

enum { BATCH_LOADS = 256, PREFETCH_DISTANCE = 8 };

static void warm_load(wf_device *self, cache *l1, uint64_t address) {
    line_number line = line_of(address);
    sector_mask sectors = 1U << address / SECTOR_BYTES % LINE_SECTORS;
    if (l1) {
        cache_line *found = cache_access(l1, line, NULL);
        sectors = found->valid & sectors ? 0
                                         : sectors_to_fill(sectors, self->state.params.l1d_fill_bytes) &
                                               ~(sector_mask)found->valid;
        found->valid |= (uint8_t)sectors;
    }
    if (sectors)
        l2_warm(&self->shared.l2, 0, line, sectors);
}

static void warm_batch(wf_device *self, cache *l1, const uint64_t *addresses, uint32_t count) {
    const l2_cache *l2 = &self->shared.l2;
    for (uint32_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            cache_prefetch(&l2->whole, line_of(addresses[i + PREFETCH_DISTANCE]));
            if (self->state.params.l2_near_bytes)
                cache_prefetch(&l2->near[0], line_of(addresses[i + PREFETCH_DISTANCE]));
        }
        if (global_memory_page(&self->state.memory, addresses[i]))
            warm_load(self, l1, addresses[i]);
    }
}

static void warm_tlbs(wf_device *self, const uint64_t *addresses, uint32_t count) {
    wf_counters uncounted = {0};
    for (uint32_t i = 0; i < count; i++)
        tlbs_translate(&self->shared.tlbs, 0, line_of(addresses[i]), &uncounted);
}

void wf_device_warm(wf_device *self, const wf_walk *walk) {
    if (self->state.options.is_functional || !self->blocks.sms[0])
        return;
    l1_cache *l1 = !walk->skips_l1 && !self->state.params.l1d_bypass ? &self->blocks.sms[0]->l1 : NULL;
    uint64_t next = walk->first_load, end = walk->first_load + walk->loads;
    /* Under LRU, a walk over twice the lines that the caches hold leaves nothing but its own end. */
    uint64_t lines = WF_MAX(cache_capacity(&self->shared.l2.whole), l1 ? cache_capacity(&l1->tags) : 0);
    if (walk->loads > 2 * lines * walk->loads_per_line) {
        next = end - lines * walk->loads_per_line;
        l2_invalidate(&self->shared.l2);
        if (l1)
            cache_invalidate(&l1->tags);
    }
    for (uint64_t addresses[BATCH_LOADS]; next < end; next += BATCH_LOADS) {
        uint32_t count = (uint32_t)WF_MIN(end - next, BATCH_LOADS);
        walk->addresses(walk->context, next, count, addresses);
        warm_batch(self, l1 ? &l1->tags : NULL, addresses, count);
        /* An SM's own TLB is small enough to warm itself. */
        if (self->state.params.tlb_outer_miss_cycles &&
            end - next <= 16 * (uint64_t)self->state.params.tlb_outer_entries)
            warm_tlbs(self, addresses, count);
    }
    if (l1)
        l1_refresh(l1, &self->state.memory);
}

void wf_device_warm_pass(wf_device *self, const wf_pass *pass) {
    l2_cache *l2 = &self->shared.l2;
    if (self->state.options.is_functional)
        return;
    dram_restart(&l2->dram);
    /* Under LRU only the end stays; a way more than the capacity reaches every set. */
    uint64_t lines = wf_divide_up(pass->bytes, LINE_BYTES),
             kept = (cache_capacity(&l2->whole) + l2->whole.sets.count * (uint64_t)pass->count) / pass->count;
    for (uint64_t i = lines - WF_MIN(lines, kept); i < lines; i++)
        for (unsigned k = pass->count; k-- > 0;)
            l2_warm_line(l2, line_of(pass->addresses[k]) + (line_number)i, k == 0 && pass->writes_first);
}
