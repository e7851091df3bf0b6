/* The life of a request, from the coalescer to DRAM and back. */
#include "sm/observe.h"

static void tell(const sm *self, const wf_request_event *event) {
    const wf_observer *observer = self->observation->observer;
    if (observer->request)
        observer->request(observer->context, event);
}

static wf_request_event event_of(const issued_access *current, const char *kind, line_number line,
                                 sector_mask sectors) {
    return (wf_request_event){.at = place_of(&current->warp->state, current->access),
                              .kind = kind,
                              .address = line_address(line),
                              .sectors = sector_count(sectors)};
}

void observe_request(sm *self, const issued_access *current, request *item) {
    static const char *const kinds[] = {
        [REQUEST_READ] = "read", [REQUEST_WRITE] = "write", [REQUEST_ATOMIC] = "atomic"};
    if (!(item->life = sm_take(self, &self->observation->lives, sizeof *item->life)))
        return;
    *item->life =
        (request_life){event_of(current, kinds[item->kind], item->line, item->sectors),
                       item->kind == REQUEST_READ && self->crossbar.credits && !self->crossbar.miss_registers
                           ? WF_USE_MISS_REGISTERS
                           : WF_USE_CROSSBAR};
    item->life->event.l1_cycle = current->unit_cycle;
    item->life->event.l1 = item->kind == REQUEST_WRITE ? "through" : "skipped";
}

void observe_l1_read(sm *self, const issued_access *current, cache_route route, line_access part,
                     sector_mask hits, sector_mask misses, cycle start) {
    sector_mask merges = part.sectors & ~hits & ~misses;
    for (int is_merge = 0; is_merge <= 1; is_merge++) {
        wf_request_event event = event_of(current, "read", part.line, is_merge ? merges : hits);
        event.l1 = is_merge ? "merge" : "hit";
        event.l1_cycle = start;
        event.back_cycle = is_merge ? 0 : start + route.latency;
        if (event.sectors)
            tell(self, &event);
    }
    if (hits && self->observation->observer->stale_read && route.reads == WF_C_l1d_reads)
        check_freshness(self, current, part, hits);
}

void observe_fence(const sm *self, const timed_warp *warp, const ir_instruction *fence) {
    const warp_observation *own = &self->observation->warps[warp->state.slot];
    bool is_wide = !(fence->flags & FLAG_BLOCK_SCOPE);
    wf_request_event event = {.at = place_of(&warp->state, fence),
                              .kind = is_wide ? "fence" : "block_fence",
                              .back_cycle = self->now + (is_wide ? self->params->sm_fence_cycles : 0),
                              .awaited_requests = own->open_requests};
    event.at.cycle = WF_MIN(own->free_cycle, self->now);
    if (is_wide && self->observation->observer->request)
        event.invalidated_lines = cache_count_valid(&self->l1.tags);
    tell(self, &event);
}

/* The counters tell what happened on the way. */
void observe_serve(sm *const *sms, uint32_t sm_index, memory_system *shared, request *item) {
    wf_request_event *event = &item->life->event;
    wf_counters gained = item->kernel->counters;
    event->crossbar_cycle = item->time;
    event->l1 = item->cache ? "miss" : event->l1;
    if (item->kind != REQUEST_READ && sms[sm_index]->observation->observer->stale_read)
        log_write(sms, sm_index, item);
    memory_system_serve(shared, item);
#define GAINED(name) (item->kernel->counters.name - gained.name)
    if (GAINED(l2_reads) + GAINED(l2_writes) == 0)
        return;
    event->tlb_cycles = shared->last_translating_cycles;
    event->l2_cycle = shared->l2.last_served;
    event->l2_misses = (unsigned)GAINED(l2_misses);
    event->l2 = GAINED(l2_writes)      ? "written"
                : GAINED(l2_misses)    ? "miss"
                : GAINED(l2_merges)    ? "merge"
                : GAINED(l2_far_reads) ? "far_hit"
                                       : "hit";
    event->dram_cycle = shared->l2.dram.last_served;
    event->dram = !GAINED(dram_reads)        ? (GAINED(dram_writes) ? "write_back" : NULL)
                  : GAINED(dram_activations) ? "row_opened"
                                             : "row_open";
#undef GAINED
}

void observe_answer(sm *self, const request *answer, const waiter *waiting) {
    const timed_warp *warp = &self->warps[waiting->warp_slot];
    const ir_instruction *access = waiting->access;
    if (access->dest[0] == NO_OPERAND || warp->ready[access->dest[0]] >= PENDING || !answer->life)
        return;
    const wf_request_event *life = &answer->life->event;
    lateness why = {.reason = WF_USE_MEMORY};
    why.delays[answer->life->held_by] =
        (uint32_t)(life->crossbar_cycle - WF_MIN(life->l1_cycle, life->crossbar_cycle));
    why.delays[WF_USE_CROSSBAR] += (uint32_t)(answer->time - self->now);
    why.delays[WF_USE_TLB] = (uint32_t)life->tlb_cycles;
    warp_observation *own = &self->observation->warps[waiting->warp_slot];
    for (unsigned i = 0; i < MAX_DESTS && access->dest[i] != NO_OPERAND; i++)
        own->registers.items[access->dest[i]] = why;
    wf_instruction_event event = {.at = place_of(&warp->state, access),
                                  .lanes = waiting->issued_lanes,
                                  .is_answer = true,
                                  .unit = "",
                                  .space = ""};
    event.at.cycle = answer->time;
    observe_end(&warp->state, access, &event, true);
}

void observe_request_end(sm *self, request *answer) {
    answer->life->event.back_cycle = answer->time;
    tell(self, &answer->life->event);
    pool_give_back(&self->observation->lives, answer->life);
}
