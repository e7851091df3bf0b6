#include "memory/tlb.h"

#include <stdlib.h>

enum { OUTER_WAYS = 16 };

bool tlbs_init(tlbs *self, const wf_params *params) {
    self->params = params;
    self->of_sm = calloc(params->gpu_sm_count, sizeof *self->of_sm);
    return self->of_sm && cache_init(&self->outer, params->tlb_outer_entries, OUTER_WAYS);
}

bool tlbs_add_sm(tlbs *self, uint32_t sm_index) {
    return cache_init(&self->of_sm[sm_index].pages, self->params->tlb_entries, self->params->tlb_entries);
}

void tlbs_release(tlbs *self) {
    for (uint32_t i = 0; self->of_sm && i < self->params->gpu_sm_count; i++)
        cache_release(&self->of_sm[i].pages);
    free(self->of_sm);
    cache_release(&self->outer);
}

static bool misses(cache *level, line_number page) {
    cache_line *entry = cache_access(level, page, NULL);
    bool was_absent = !entry->valid;
    entry->valid = 1;
    return was_absent;
}

uint32_t tlbs_translate(tlbs *self, uint32_t sm_index, line_number line, wf_counters *counters) {
    line_number page = line / (self->params->tlb_page_bytes / LINE_BYTES);
    counters->tlb_reads++;
    /* Most requests repeat the last page, which is the most recently used already. */
    sm_tlb *inner = &self->of_sm[sm_index];
    if (inner->last_tag == tag_of(page))
        return 0;
    inner->last_tag = tag_of(page);
    if (!misses(&inner->pages, page))
        return 0;
    counters->tlb_misses++;
    if (!misses(&self->outer, page))
        return self->params->tlb_miss_cycles;
    counters->tlb_outer_misses++;
    return self->params->tlb_miss_cycles + self->params->tlb_outer_miss_cycles;
}
