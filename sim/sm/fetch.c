#include "sm/sm.h"

/* Where lines evict each other before they are used, every new try asks for more of them. Past this many, a
 * warp tries again only when its own has come. */
enum { CROWDED_FETCHES = 1024 };

static cycle ask_memory_system(void *owner, uint64_t address, uint32_t bytes, cycle now) {
    sm *self = owner;
    request *asked = sm_new_request(self, REQUEST_INSTRUCTIONS, self->fetching->kernel);
    if (asked) {
        asked->code_address = address;
        asked->code_bytes = bytes;
        asked->slot = scheduler_index(self, self->fetching);
        asked->preloaded_end = self->schedulers[asked->slot].fetch.preloaded_end;
        self->open_fetches++;
        crossbar_send(&self->crossbar, asked, now);
    }
    return PENDING;
}

bool fetch_init(sm *self) {
    for (unsigned index = 0; index < self->params->sm_schedulers; index++) {
        fetch_path *path = &self->schedulers[index].fetch;
        *path = (fetch_path){.behind = ask_memory_system, .owner = self};
        for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++) {
            int scope = icache_scope(self->params, level);
            if (scope != WF_SCOPE_SCHEDULER && scope != WF_SCOPE_SM)
                continue;
            bool is_own = scope == WF_SCOPE_SCHEDULER || index == 0;
            path->levels[path->count] =
                is_own ? &self->icaches[self->icache_count++] : self->schedulers[0].fetch.levels[path->count];
            if (is_own && !icache_init(path->levels[path->count], self->params, level, self->memory))
                return false;
            path->count++;
        }
    }
    return true;
}

static icache *last_level(const sm *self, uint32_t of_scheduler) {
    const fetch_path *path = &self->schedulers[of_scheduler].fetch;
    return path->levels[path->count - 1];
}

static bool is_line_arriving(const sm *self, const timed_warp *warp) {
    const fetch_path *path = &self->scheduler_of[warp->state.slot]->fetch;
    uint64_t address = warp->fetched_end;
    for (unsigned level = 1; level < path->count; level++)
        address -= address % path->levels[level]->line_bytes;
    return self->arriving_code && self->arriving_code->code_address == address &&
           last_level(self, self->arriving_code->slot) == last_level(self, scheduler_index(self, warp));
}

static bool fetch_bytes(sm *self, timed_warp *warp, uint64_t address, uint32_t bytes) {
    fetch_path *path = &self->scheduler_of[warp->state.slot]->fetch;
    path->counters = warp->counters;
    path->preloaded_end = warp->kernel->code_address + warp->kernel->preloaded_bytes;
    self->fetching = warp;
    uint32_t line_bytes = path->levels[0]->line_bytes;
    if (address < warp->fetched_start || address >= warp->fetched_end)
        warp->fetched_start = warp->fetched_end = address - address % line_bytes;

    for (; warp->fetched_end < address + bytes; warp->fetched_end += line_bytes) {
        cycle ready = icache_fetch(path, warp->fetched_end, self->now, warp->is_refetching);
        /* It gets the line that it waited for even if another has just evicted that. */
        if (ready >= PENDING && warp->is_refetching && is_line_arriving(self, warp))
            ready = self->now + path->levels[path->count - 1]->latency;
        warp->is_refetching = ready >= PENDING;
        if (warp->is_refetching)
            return false;
        warp->not_before = WF_MAX(warp->not_before, ready + 1 + warp->redirect_cycles);
    }
    warp->fetched_start = warp->fetched_end - line_bytes;
    return true;
}

bool fetch_lines(sm *self, timed_warp *warp) {
    if (self->params->fetch_perfect) {
        warp->held_limit = UINT32_MAX;
        return true;
    }
    uint64_t start = warp->kernel->code_address;
    uint32_t each_bytes = self->params->fetch_instruction_bytes;
    bool has_come = fetch_bytes(self, warp, start + (uint64_t)warp->next->code_index * each_bytes,
                                (warp->next[1].code_index - warp->next->code_index) * each_bytes);
    warp->held_first = (uint32_t)wf_divide_up(WF_MAX(warp->fetched_start, start) - start, each_bytes);
    warp->held_limit = (uint32_t)((WF_MAX(warp->fetched_end, start) - start) / each_bytes) + 1;
    return has_come;
}

void fetch_receive(sm *self, const request *answer) {
    icache_fill(last_level(self, answer->slot), answer->code_address, self->now);
    self->open_fetches--;
    self->arriving_code = answer;
    FOR_EACH_BIT (slot, self->awaiting_code) {
        timed_warp *warp = &self->warps[slot];
        if (self->open_fetches >= CROWDED_FETCHES && !is_line_arriving(self, warp))
            continue;
        self->awaiting_code &= ~warp_bit(warp);
        schedule_warp(self, warp);
    }
    self->arriving_code = NULL;
}
