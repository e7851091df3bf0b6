#include "core/sm.h"

static cycle ask_shared_side(void *owner, uint64_t address, uint32_t bytes, cycle now) {
    sm *self = owner;
    request *asked = sm_new_request(self, REQUEST_INSTRUCTIONS, self->fetching->kernel);
    if (asked) {
        asked->code_address = address;
        asked->code_bytes = bytes;
        asked->slot = self->scheduler_of[self->fetching->state.slot];
        crossbar_send(&self->crossbar, asked, now);
    }
    return PENDING;
}

bool fetch_init(sm *self) {
    for (unsigned index = 0; index < self->params->sm_schedulers; index++) {
        fetch_path *path = &self->schedulers[index].fetch;
        *path = (fetch_path){.behind = ask_shared_side, .owner = self};
        for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++) {
            int scope = icache_scope(self->params, level);
            if (scope != WF_SCOPE_SCHEDULER && scope != WF_SCOPE_SM)
                continue;
            bool is_own = scope == WF_SCOPE_SCHEDULER || index == 0;
            path->levels[path->count] =
                is_own ? &self->icaches[self->icache_count++] : self->schedulers[0].fetch.levels[path->count];
            if (is_own && !icache_init(path->levels[path->count], self->params, level))
                return false;
            path->count++;
        }
    }
    return true;
}

bool fetch_lines(sm *self, timed_warp *one, uint64_t address, uint32_t bytes) {
    if (self->params->fetch_perfect) {
        one->fetched_end = UINT64_MAX;
        return true;
    }
    fetch_path *path = &self->schedulers[self->scheduler_of[one->state.slot]].fetch;
    path->counters = one->counters;
    self->fetching = one;
    uint32_t line_bytes = path->levels[0]->line_bytes;
    if (address < one->fetched_start || address >= one->fetched_end)
        one->fetched_start = one->fetched_end = address - address % line_bytes;

    for (; one->fetched_end < address + bytes; one->fetched_end += line_bytes) {
        cycle ready = icache_fetch(path, one->fetched_end, self->now, one->is_refetching);
        one->is_refetching = ready >= PENDING;
        if (one->is_refetching)
            return false;
        one->not_before = WF_MAX(one->not_before, ready + 1 + one->redirect_cycles);
    }
    one->fetched_start = one->fetched_end - line_bytes;
    return true;
}

void fetch_receive(sm *self, const request *answer) {
    const fetch_path *path = &self->schedulers[answer->slot].fetch;
    icache_fill(path->levels[path->count - 1], answer->code_address, self->now);
    warp_mask waiting = self->awaiting_code;
    self->awaiting_code = 0;
    FOR_EACH_BIT (slot, waiting)
        schedule_warp(self, &self->warps[slot]);
}
