/* Instructions, and where the schedulers' cycles went. A gap between two issues is charged to what held up
 * the warp that ended it. */
#include "core/watch.h"

#include <stdlib.h>

bool watch_init(sm *self, const wf_observer *observer, write_log *writes, cycle busy_since) {
    if (!watches_warps(observer))
        return true;
    if (!(self->watch = calloc(1, sizeof *self->watch)))
        return false;
    self->watch->observer = observer;
    self->watch->lives.source = self->memory;
    self->watch->writes = writes;
    watch_close_stretch(self, busy_since, busy_since);
    return true;
}

void watch_release(sm *self) {
    if (!self->watch)
        return;
    for (size_t slot = 0; slot < MAX_WARPS; slot++)
        free(self->watch->warps[slot].registers.items);
    free(self->watch);
}

bool watch_warp_start(sm *self, const timed_warp *one) {
    warp_watch *own = &self->watch->warps[one->state.slot];
    *own = (warp_watch){.registers = own->registers,
                        .start_cycle = self->now,
                        .free_cycle = one->not_before,
                        .held_by = WF_USE_FETCH};
    for (own->registers.count = 0; own->registers.count < one->kernel->launch.kernel->register_slots;)
        if (!WF_PUSH(own->registers, (lateness){.reason = WF_USE_DEPENDENCE}))
            return false;
    return true;
}

void watch_block_end(const sm *self, const timed_warp *last) {
    const wf_observer *observer = self->watch->observer;
    wf_place at = place_of(&last->state, last->code);
    wf_block_event event = {at.launch,     at.block, self->watch->warps[at.slot].start_cycle,
                            self->now + 1, at.sm,    last->block_slot};
    if (observer->block)
        observer->block(observer->context, &event);
}

/* The slot that the instruction had to wait for longest. A destination counts only after a load. */
static operand last_operand(const timed_warp *one, const warp_watch *own, const instruction *next,
                            cycle now) {
    operand last = NO_OPERAND;
    for (unsigned i = 0; i < ALL_OPERANDS; i++) {
        operand slot = next->operands[i];
        if (operand_is_register(slot) && one->ready[slot] > one->ready[last] &&
            (i < READ_OPERANDS ||
             (own->registers.items[slot].reason == WF_USE_MEMORY && one->ready[slot] <= now)))
            last = slot;
    }
    return last;
}

typedef struct {
    cycle from, end;
    uint64_t *cycles;
} gap;

static void charge(gap *self, cycle until, wf_cycle_use use) {
    until = WF_MIN(until, self->end);
    if (until <= self->from)
        return;
    self->cycles[use] += until - self->from;
    self->from = until;
}

static void charge_operand(gap *self, const lateness *why, cycle ready) {
    cycle delays = 0;
    for (wf_cycle_use use = WF_USE_BANK_CONFLICT; use <= WF_USE_TLB; use++)
        delays += why->delays[use];
    charge(self, ready - WF_MIN(delays, ready), why->reason);
    for (wf_cycle_use use = WF_USE_BANK_CONFLICT; use <= WF_USE_TLB; use++) {
        delays -= why->delays[use];
        charge(self, ready - WF_MIN(delays, ready), use);
    }
}

static wf_cycle_use last_obstacle(const sm *self, const warp_watch *own, const instruction *next) {
    if (next->kind == KIND_FENCE)
        return WF_USE_FENCE;
    if (next->kind == KIND_COMMIT_COPIES || next->kind == KIND_AWAIT_COPIES)
        return WF_USE_MEMORY;
    if (own->blocked_by != WF_USE_ISSUE)
        return own->blocked_by;
    bool awaits_banks = cost_of(next->cost).unit >= UNIT_SHARED && self->watch->conflicts_until >= self->now;
    return awaits_banks ? WF_USE_BANK_CONFLICT : WF_USE_UNIT_BUSY;
}

static void charge_gap(sm *self, const timed_warp *one, warp_watch *own, const instruction *next) {
    const wf_observer *observer = self->watch->observer;
    cycle *charged_until = &self->watch->charged_until[self->scheduler_of[one->state.slot]];
    uint64_t *cycles = own->event.cycles;
    gap waited = {*charged_until, self->now, cycles};
    charge(&waited, own->start_cycle, WF_USE_IDLE);
    /* A unit that was busy to the last would have held up any warp. */
    execution_unit unit = one->kernel->timing[next->cost].unit;
    if (unit < UNIT_SHARED &&
        self->schedulers[self->scheduler_of[one->state.slot]].unit_free_at[unit] == self->now)
        charge(&waited, self->now, WF_USE_UNIT_BUSY);
    charge(&waited, own->free_cycle,
           own->held_by == WF_USE_FENCE || own->held_by == WF_USE_BARRIER ? own->held_by : WF_USE_DEPENDENCE);
    charge(&waited, one->not_before, own->held_by);
    operand last = last_operand(one, own, next, self->now);
    charge_operand(&waited, &own->registers.items[last], one->ready[last]);
    charge(&waited, self->now, last_obstacle(self, own, next));
    cycles[WF_USE_ISSUE] = one->kernel->timing[next->cost].issue_cycles;
    *charged_until = self->now + cycles[WF_USE_ISSUE];
    if (cycles[WF_USE_IDLE] && observer->idle)
        observer->idle(observer->context, cycles[WF_USE_IDLE]);
    cycles[WF_USE_IDLE] = 0;
}

static uint64_t misses_of(const wf_counters *counted) {
    return counted->l1d_misses + counted->texture_misses + counted->constant_misses;
}

void watch_before(sm *self, const timed_warp *one, const instruction *next, lane_mask lanes) {
    warp_watch *own = &self->watch->warps[one->state.slot];
    own->event = observe_start(&one->state, next, lanes);
    own->misses_before = misses_of(one->counters);
    own->conflicts_before = one->counters->shared_conflicts;
    if (next->cost != COST_FREE)
        charge_gap(self, one, own, next);
    else if (next->dest[0] != NO_OPERAND)
        own->registers.items[next->dest[0]] = own->registers.items[last_operand(one, own, next, self->now)];
    if (next->kind == KIND_FENCE && lanes)
        watch_fence(self, one, next);
}

static void note_lateness(sm *self, const timed_warp *one, warp_watch *own, const instruction *next) {
    lateness why = {.reason = has_handler(next) ? WF_USE_DEPENDENCE : WF_USE_MEMORY};
    cycle ready = one->ready[next->dest[0]], unhindered = self->now + self->params->shmem_latency;
    if (own->event.bank_conflicts)
        self->watch->conflicts_until = port_free_at(&self->load_store);
    if (*own->event.space == 's' && self->watch->conflicts_until > self->now && ready > unhindered)
        why.delays[WF_USE_BANK_CONFLICT] = (uint32_t)(ready - unhindered);
    for (unsigned i = 0; i < MAX_DESTS && next->dest[i] != NO_OPERAND; i++)
        own->registers.items[next->dest[i]] = why;
}

void watch_after(sm *self, const timed_warp *one, const instruction *next) {
    warp_watch *own = &self->watch->warps[one->state.slot];
    own->event.l1_misses = (unsigned)(misses_of(one->counters) - own->misses_before);
    own->event.bank_conflicts = (unsigned)(one->counters->shared_conflicts - own->conflicts_before);
    if (next->cost != COST_FREE) {
        note_lateness(self, one, own, next);
        own->free_cycle = self->now + one->kernel->timing[next->cost].warp_cycles;
        own->held_by = next->kind == KIND_BARRIER ? WF_USE_BARRIER
                       : next->kind == KIND_FENCE ? WF_USE_FENCE
                       : next->kind == KIND_SLEEP ? WF_USE_IDLE
                                                  : WF_USE_FETCH;
        own->blocked_by = WF_USE_ISSUE;
        own->open_requests = one->open_requests;
    }
    observe_end(&one->state, next, &own->event, one->ready[next->dest[0]] < PENDING && !self->failed);
}

void watch_blocked(sm *self, warp_mask turned_away) {
    FOR_EACH_BIT (slot, turned_away)
        self->watch->warps[slot].blocked_by =
            self->crossbar.credits ? WF_USE_MISS_REGISTERS : WF_USE_CROSSBAR;
}

uint64_t watch_close_stretch(sm *self, cycle start, cycle end) {
    uint64_t idle = 0;
    for (uint32_t i = 0; i < self->params->sm_schedulers; i++) {
        cycle *charged_until = &self->watch->charged_until[i];
        idle += end - WF_MIN(end, WF_MAX(*charged_until, start));
        *charged_until = WF_MAX(*charged_until, end);
    }
    return idle;
}
