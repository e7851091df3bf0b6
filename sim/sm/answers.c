/* What an SM does when a read, a write or an atomic comes back. */
#include "sm/observe.h"

#include <string.h>

void review_warp(sm *self, timed_warp *warp) {
    if (self->awaiting_answer & warp_bit(warp)) {
        self->awaiting_answer &= ~warp_bit(warp);
        schedule_warp(self, warp);
    } else {
        sm_retire_if_done(self, warp);
    }
}

static void close_request(sm *self, timed_warp *warp, bool may_go_on) {
    if (--warp->open_requests == 0 || may_go_on)
        review_warp(self, warp);
    else
        sm_retire_if_done(self, warp);
}

/* A write to a peer keeps its warp, like a read. */
static void close_write(sm *self, timed_warp *warp, const request *answer) {
    if (answer->sequence < warp->first_sequence)
        return;
    warp->open_writes -= answer->route == ROUTE_USUAL;
    close_request(self, warp, false);
}

/* A block-scope atomic waited for its line. If that has been evicted already it goes to L2, and this returns
 * 1: the answers that it still waits for. */
static uint32_t resume_atomic(sm *self, const request *fill, const waiter *waiting, cycle *ready) {
    open_access *open = waiting->of;
    issued_access current = {.warp = &self->warps[waiting->warp_slot],
                             .access = open->access,
                             .operands = open->operands,
                             .open = open,
                             .lanes = open->issued_lanes,
                             .unit_cycle = self->now,
                             .ready = *ready};
    line_access part = {.line = fill->line, .lanes = waiting->lanes};
    memcpy(current.group.low, open->low, sizeof open->low);
    FOR_EACH_BIT (lane, part.lanes)
        part.sectors |= 1U << open->low[lane] / SECTOR_BYTES % LINE_SECTORS;
    if (!update_in_l1(self, &current, part, self->now))
        update_at_l2(self, &current, part, self->now);
    *ready = current.ready;
    return current.awaited;
}

__attribute__((always_inline)) static inline void answer_waiter(sm *self, const request *answer,
                                                                const waiter *waiting) {
    open_access *open = waiting->of;
    timed_warp *warp = &self->warps[waiting->warp_slot];
    const ir_instruction *access = open->access;
    cycle ready = answer->time, still_pending = warp->ready[access->dest[0]] - 1;
    if (answer->kind == REQUEST_ATOMIC)
        atomic_write_result(&warp->state, access, waiting->lanes, open->operands);
    else if (access->kind == KIND_ATOMIC)
        still_pending += resume_atomic(self, answer, waiting, &ready);
    else
        deliver_bytes(&warp->state, access, answer->bytes, open->low, waiting->lanes, open->operands);
    set_ready(warp, access, still_pending == PENDING ? ready : still_pending);
    if (IS_OBSERVED(self))
        observe_answer(self, answer, waiting);
    bool ends_group = access->kind == KIND_COPY && --warp->open_copies[open->copy_group] == 0;
    close_request(self, warp, still_pending == PENDING || ends_group);
    if (--open->waiter_count)
        return;
    if (open->operands)
        pool_give_back(&self->operands, open->operands);
    pool_give_back(&self->open_accesses, open);
}

/* An answer has been away so long that all it touches has left the host's caches. The host fetches for it in
 * three steps, each of which reads only what the one before has brought: the request, its targets, and their
 * registers. These say how many answers ahead each is taken. */
enum { REQUEST_LEAD = 16, TARGETS_LEAD = 8, REGISTERS_LEAD = 3 };

HOST_PREFETCHER void host_prefetch_request(const request *answer) {
    host_prefetch(answer, offsetof(request, bytes));
}

HOST_PREFETCHER void host_prefetch_warp(const sm *self, uint32_t slot) {
    host_prefetch(&self->warps[slot], offsetof(timed_warp, state.local));
}

/* How many waiters there are cannot be guessed, so the last one stands in for any that are missing. */
HOST_PREFETCHER void host_prefetch_waiters(const sm *self, const waiter *waiters, size_t count) {
    for (size_t i = 0; count && i < GROUP_WAITERS; i++) {
        const waiter *waiting = &waiters[WF_MIN(i, count - 1)];
        host_prefetch(waiting->of, sizeof(open_access));
        host_prefetch_warp(self, waiting->warp_slot);
    }
}

HOST_PREFETCHER void host_prefetch_targets(const sm *self, const request *answer) {
    if (answer->cache)
        l1_host_prefetch_fill(answer->cache, answer);
    if (answer->waiter_count)
        host_prefetch_sectors(answer->bytes, answer->sectors);
    else if (answer->slot < MAX_WARPS)
        host_prefetch_warp(self, answer->slot);
    host_prefetch_waiters(self, answer->waiters, answer->waiter_count);
    if (answer->waiter_count == GROUP_WAITERS)
        __builtin_prefetch(answer->last_group);
}

HOST_PREFETCHER void host_prefetch_registers(const sm *self, const request *answer) {
    if (answer->route != ROUTE_USUAL)
        return;
    for (size_t i = 0; answer->waiter_count && i < GROUP_WAITERS; i++) {
        const waiter *waiting = &answer->waiters[WF_MIN(i, answer->waiter_count - 1U)];
        const timed_warp *warp = &self->warps[waiting->warp_slot];
        operand dest = waiting->of->access->dest[0];
        __builtin_prefetch(&warp->ready[dest]);
        host_prefetch(warp_register(&warp->state, dest), SLOT_BYTES);
    }
    if (answer->waiter_count == GROUP_WAITERS && answer->last_group) {
        host_prefetch_waiters(self, answer->last_group->waiters, answer->last_group->count);
        __builtin_prefetch(answer->last_group->next);
    }
}

/* The answer that is so many ahead, or NULL if it is not yet time to fetch for that. */
static inline const request *coming_answer(const sm *self, size_t ahead) {
    const timetable *arrivals = &self->crossbar.arrivals;
    return ahead < timetable_count(arrivals) &&
                   arrivals->first[ahead].time < self->crossbar.host_fetched_until
               ? arrivals->first[ahead].item
               : NULL;
}

void host_prefetch_first_answers(sm *const *sms, uint32_t count, cycle lookahead) {
    const request *answer = NULL;
    for (uint32_t i = 0; i < count; i++) {
        cycle soonest = WF_MIN(crossbar_next_arrival(&sms[i]->crossbar), PENDING);
        sms[i]->crossbar.host_fetched_until = WF_MIN(sm_first_answer(sms[i], lookahead), soonest + lookahead);
        for (size_t ahead = 0; ahead < REQUEST_LEAD && (answer = coming_answer(sms[i], ahead)); ahead++)
            host_prefetch_request(answer);
    }
    for (uint32_t i = 0; i < count; i++)
        for (size_t ahead = 0; ahead < TARGETS_LEAD && (answer = coming_answer(sms[i], ahead)); ahead++)
            host_prefetch_targets(sms[i], answer);
    for (uint32_t i = 0; i < count; i++)
        for (size_t ahead = 0; ahead < REGISTERS_LEAD && (answer = coming_answer(sms[i], ahead)); ahead++)
            host_prefetch_registers(sms[i], answer);
}

HOST_PREFETCHER void host_prefetch_next_answers(sm *self) {
    const request *answer = NULL;
    if (self->now >= self->crossbar.host_fetched_until)
        host_prefetch_first_answers(&(sm *){self}, 1, self->params->l2_latency);
    if ((answer = coming_answer(self, REQUEST_LEAD - 1)))
        host_prefetch_request(answer);
    if ((answer = coming_answer(self, TARGETS_LEAD - 1)))
        host_prefetch_targets(self, answer);
    if ((answer = coming_answer(self, REGISTERS_LEAD - 1)))
        host_prefetch_registers(self, answer);
}

static void answer_ring(sm *self, const request *answer) {
    for (waiter_group *group = answer->last_group->next, *following = NULL; group; group = following) {
        following = group == answer->last_group ? NULL : group->next;
        if (following) {
            host_prefetch_waiters(self, following->waiters, following->count);
            __builtin_prefetch(following->next);
        }
        for (size_t i = 0; i < group->count; i++)
            answer_waiter(self, answer, &group->waiters[i]);
        pool_give_back(&self->waiters, group);
    }
}

void load_store_receive(sm *self, request *answer) {
    host_prefetch_next_answers(self);
    if (answer->cache)
        l1_fill(answer->cache, answer);
    if (answer->kind == REQUEST_WRITE && answer->slot != NO_WARP)
        close_write(self, &self->warps[answer->slot], answer);
    for (size_t i = 0; i < answer->waiter_count; i++)
        answer_waiter(self, answer, &answer->waiters[i]);
    if (answer->waiter_count == GROUP_WAITERS && answer->last_group)
        answer_ring(self, answer);
    if (answer->life)
        observe_request_end(self, answer);
    use_returned_credit(self);
}

void use_returned_credit(sm *self) {
    if (self->awaiting_credit && !self->crossbar.backlog.first) {
        wheel_add(&self->wheel, self->awaiting_credit, self->now, self->now);
        self->awaiting_credit = 0;
    }
    if (self->tma.awaits_credit) {
        self->tma.awaits_credit = false;
        tma_run(self);
    }
}
