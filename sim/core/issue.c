/* The scoreboard and the warp schedulers: the simulator's innermost loop. */
#include "core/watch.h"
#include "exec/services.h"

/* How far behind the load/store unit may be and still take an instruction. */
enum { LOAD_STORE_QUEUE_CYCLES = 16 };

static inline cycle ready_time(const timed_warp *one, operand slot) {
    return one->ready[slot & CONSTANT_BIT ? NO_OPERAND : slot];
}

static bool awaits_memory(const timed_warp *one, const instruction *next) {
    if (next->kind == KIND_FENCE)
        return one->open_requests;
    /* A commit waits for the group whose count it is about to take over. */
    uint32_t kept_open = next->kind == KIND_COMMIT_COPIES ? COPY_GROUPS : next->detail;
    for (uint32_t age = WF_MIN(kept_open, COPY_GROUPS - 2U) + 1; age < COPY_GROUPS; age++)
        if (one->open_copies[(one->copy_group - age) % COPY_GROUPS])
            return true;
    return false;
}

static cycle rare_operands_ready(const timed_warp *one, const instruction *next) {
    cycle ready = orders_memory(next) && awaits_memory(one, next) ? PENDING : 0;
    for (unsigned i = 3; i < MAX_SOURCES; i++)
        ready = WF_MAX(ready, ready_time(one, next->source[i]));
    for (unsigned i = 1; i < MAX_DESTS; i++)
        ready = WF_MAX(ready, one->ready[next->dest[i]] & PENDING);
    return ready;
}

/* An instruction executes when it issues, so only a load that is still out can hold up a destination. */
static inline cycle operands_ready(const timed_warp *one, const instruction *next) {
    cycle ready = next->flags & FLAG_AWAITS_MORE ? rare_operands_ready(one, next) : 0;
    ready = WF_MAX(ready, one->ready[next->dest[0]] & PENDING);
    for (unsigned i = 0; i < WF_COUNT(next->awaited); i++)
        ready = WF_MAX(ready, one->ready[next->awaited[i]]);
    return ready;
}

static inline void count_instruction(const timed_warp *one, const instruction *next) {
    one->counters->warp_instructions += next->weight;
    one->counters->thread_instructions += (uint64_t)next->weight * one->state.active_count;
}

static inline void count_work(const timed_warp *one, const instruction *next, const cost_timing *timing,
                              lane_mask lanes) {
    wf_counters *counters = one->counters;
    uint64_t threads =
        lanes == one->state.active ? one->state.active_count : (uint32_t)__builtin_popcount(lanes);
    counters->issue_slots += timing->issue_cycles;
    counters->pipe_cycles += timing->pipe_cycles;
    counters->gated_lanes += (WARP_LANES - threads) * timing->issue_cycles;
    counters->register_reads += threads * next->register_reads;
    counters->register_writes += threads * next->register_writes;
    counters->by_index[next->counted_as] += threads * next->operations;
}

/* What ptxas folds away takes no slot, and passes its sources' readiness on. */
static inline void execute_for_free(sm *self, timed_warp *one, const instruction *next, lane_mask lanes,
                                    cycle ready) {
    count_instruction(one, next);
    if (next->kind == KIND_WARP_SYNC) {
        warp_synchronize(&one->state, next, lanes);
        return;
    }
    if (next->kind == KIND_COMPUTE) {
        warp_compute(&one->state, next, lanes);
        one->ready[next->dest[0]] = ready;
    } else if (next->kind == KIND_SERVICE) {
        self->failed |= !service_run(&one->state, next, lanes, &self->error);
    } else if (next->kind != KIND_NOTHING) {
        pass_in_registers(self, one, next, lanes, ready);
    }
    warp_advance(&one->state);
}

static void run_for_free(sm *self, timed_warp *one, const instruction *next, cycle ready) {
    lane_mask lanes = warp_guarded_lanes(&one->state, next);
    if (IS_WATCHED(self))
        watch_before(self, one, next, lanes);
    execute_for_free(self, one, next, lanes, ready);
    if (IS_WATCHED(self))
        watch_after(self, one, next);
}

__attribute__((always_inline)) static inline void schedule(sm *self, timed_warp *one) {
    const instruction *next = NULL;
    cycle ready = 0;
    for (;; run_for_free(self, one, next, ready)) {
        if (!one->state.active)
            return;
        next = &one->code[one->state.pc];
        ready = operands_ready(one, next);
        if (next->cost != COST_FREE || ready >= PENDING)
            break;
    }
    warp_mask bit = warp_bit(one);
    const cost_timing *timing = &one->kernel->timing[next->cost];
    uint64_t address =
        one->kernel->code_address + (uint64_t)next->code_index * self->params->fetch_instruction_bytes;
    bool is_fetched = address >= one->fetched_start && address + timing->code_bytes <= one->fetched_end;
    if (!is_fetched && !fetch_lines(self, one, address, timing->code_bytes)) {
        self->awaiting_code |= bit;
    } else if (ready >= PENDING) {
        self->awaiting_answer |= bit;
    } else {
        self->wanting[self->unit_of[one->state.slot]] &= ~bit;
        self->wanting[self->unit_of[one->state.slot] = timing->unit] |= bit;
        ready = WF_MAX(ready, one->not_before);
        wheel_add(&self->wheel, bit, self->now, WF_MAX(ready, self->now));
    }
}

void schedule_warp(sm *self, timed_warp *one) {
    schedule(self, one);
}

static void release_from_barrier(sm *self, const timed_warp *arriving, block_warp_mask released) {
    cycle lost = self->params->sm_barrier_cycles +
                 self->params->sm_barrier_warp_cycles * (uint32_t)__builtin_popcount(released);
    FOR_EACH_BIT (index, released) {
        timed_warp *one = &self->warps[arriving->state.slot - arriving->state.index + index];
        warp_leave_barrier(&one->state);
        one->not_before = self->now + 1 + lost;
        if (one != arriving)
            schedule_warp(self, one);
    }
}

static void execute_control(sm *self, timed_warp *one, const instruction *next, lane_mask lanes) {
    warp *state = &one->state;
    switch (next->kind) {
    case KIND_BRANCH:
        one->counters->divergent_branches += lanes && lanes != state->active;
        one->redirect_cycles = lanes ? self->params->fetch_branch_cycles : 0;
        one->not_before += one->redirect_cycles;
        warp_branch(state, next, lanes);
        return;
    case KIND_EXIT:
        release_from_barrier(self, one, warp_exit(state, lanes));
        sm_retire_if_done(self, one);
        return;
    case KIND_BARRIER:
        release_from_barrier(self, one, warp_barrier(state, next, lanes));
        return;
    case KIND_WARP_SYNC:
        one->ready[next->dest[0]] =
            (next->cost == COST_SHUFFLE ? port_take(&self->load_store, self->now, self->access_ticks)
                                        : self->now) +
            one->kernel->timing[next->cost].latency;
        warp_synchronize(state, next, lanes);
        return;
    case KIND_FENCE:
        if (lanes && !(next->flags & FLAG_BLOCK_SCOPE)) {
            cache_invalidate(&self->l1.tags);
            one->not_before += self->params->sm_fence_cycles;
        }
        break;
    case KIND_COMMIT_COPIES:
        one->copy_group += lanes != 0;
        break;
    case KIND_SLEEP:
        one->not_before += warp_sleep_cycles(state, next, lanes);
        break;
    case KIND_SERVICE:
        self->failed |= !service_run(state, next, lanes, &self->error);
        break;
    default:
        break;
    }
    warp_note_polling(state, next);
    warp_advance(state);
}

static inline void issue(sm *self, scheduler *owner, timed_warp *one) {
    const instruction *next = &one->code[one->state.pc];
    const cost_timing *timing = &one->kernel->timing[next->cost];
    lane_mask lanes = warp_guarded_lanes(&one->state, next);
    if (IS_WATCHED(self))
        watch_before(self, one, next, lanes);
    count_instruction(one, next);
    count_work(one, next, timing, lanes);
    owner->last_slot = one->state.slot;
    owner->free_at = self->now + timing->issue_cycles;
    one->not_before = self->now + timing->warp_cycles;
    owner->unit_free_at[timing->unit] = self->now + timing->busy_cycles;
    for (uint32_t i = 0; timing->is_of_sm && i < self->params->sm_schedulers; i++)
        self->schedulers[i].unit_free_at[timing->unit] = self->now + timing->busy_cycles;
    one->redirect_cycles = 0;

    if (next->kind == KIND_COMPUTE) {
        warp_compute(&one->state, next, lanes);
        one->ready[next->dest[0]] = self->now + timing->latency;
        warp_advance(&one->state);
    } else if (next->kind <= KIND_TEXTURE) {
        load_store_issue(self, one, next, lanes);
        warp_advance(&one->state);
    } else {
        execute_control(self, one, next, lanes);
    }
    if (IS_WATCHED(self))
        watch_after(self, one, next);
    schedule(self, one);
}

static uint32_t oldest_of(const sm *self, warp_mask candidates) {
    uint64_t oldest = 0, least_age = UINT64_MAX;
    FOR_EACH_BIT (slot, candidates) {
        uint64_t age = self->age_of[slot];
        oldest = age < least_age ? slot : oldest;
        least_age = WF_MIN(least_age, age);
    }
    return (uint32_t)oldest;
}

static inline uint32_t choose(const sm *self, const scheduler *owner, warp_mask candidates) {
    if (candidates & (candidates - 1) && self->params->sm_scheduling == WF_SCHEDULING_GREEDY)
        return candidates >> owner->last_slot & 1 ? owner->last_slot : oldest_of(self, candidates);
    warp_mask later = candidates & ~(warp_mask)1 << owner->last_slot;
    return (uint32_t)__builtin_ctzll(later ? later : candidates);
}

static inline cycle unit_free_at(const sm *self, const scheduler *owner, execution_unit unit) {
    if (unit < UNIT_SHARED)
        return owner->unit_free_at[unit];
    return WF_MAX(port_free_at(&self->load_store), LOAD_STORE_QUEUE_CYCLES) - LOAD_STORE_QUEUE_CYCLES;
}

/* All the warps that want a busy unit are put off together. */
static inline void run_scheduler(sm *self, scheduler *owner, warp_mask candidates) {
    while (candidates && owner->free_at <= self->now) {
        uint32_t slot = choose(self, owner, candidates);
        execution_unit unit = self->unit_of[slot];
        warp_mask rivals = candidates & self->wanting[unit];
        cycle free_at = unit_free_at(self, owner, unit);
        if (unit == UNIT_GLOBAL && self->crossbar.backlog.first) {
            self->awaiting_credit |= rivals;
            if (IS_WATCHED(self))
                watch_blocked(self, rivals);
            candidates &= ~rivals;
        } else if (free_at > self->now) {
            wheel_add(&self->wheel, rivals, self->now, free_at);
            candidates &= ~rivals;
        } else {
            candidates &= ~((warp_mask)1 << slot);
            issue(self, owner, &self->warps[slot]);
        }
    }
    if (candidates)
        wheel_add(&self->wheel, candidates, self->now, owner->free_at);
}

void sm_run(sm *self, cycle limit, cycle lookahead) {
    self->steps = 0;
    for (cycle next;
         !self->failed && (next = sm_next_event(self)) < limit && next < sm_first_answer(self, lookahead);
         self->steps++) {
        self->now = next;
        while (crossbar_next_arrival(&self->crossbar) == next)
            sm_receive(self);
        warp_mask due = wheel_take(&self->wheel, next);
        if (next >= self->next_starvation_check)
            due = favour_starved_warps(self, due);
        /* The schedulers take turns at going first, since they share the load/store unit. */
        while (due) {
            warp_mask later = due & UINT64_MAX << next % MAX_SCHEDULERS;
            scheduler *owner = &self->schedulers[self->scheduler_of[__builtin_ctzll(later ? later : due)]];
            run_scheduler(self, owner, due & owner->warps);
            due &= ~owner->warps;
        }
    }
}
