/* The warp schedulers: the simulator's innermost loop. The host cannot predict which warp comes next, so the
 * usual way through it makes few decisions, and all that is rare stands apart. */
#include "exec/suspend.h"
#include "sm/host_prefetch.h"
#include "sm/observe.h"
#include "sm/schedulers/schedulers.h"
#include "sm/scoreboard.h"
#include "sm/slow_path.h"
#include "sm/tally.h"

#define IN_PLACE __attribute__((always_inline)) static inline
#define APART __attribute__((noinline)) static

/* How far behind the load/store unit may be and still take an instruction. */
enum { LOAD_STORE_QUEUE_CYCLES = 16 };

/* An observer sees each result as its instruction issues. */
static inline bool defers(const sm *self, const issue_info *info) {
    return info->is_deferrable && !IS_OBSERVED(self);
}

/* Computes what the warp has deferred, and returns its next step. */
IN_PLACE const decoded_step *catch_up(timed_warp *warp) {
    return warp_compute_until(&warp->state, timed_pc(warp));
}

/* Takes the timing to where the lanes have gone. False if none can run. */
IN_PLACE bool follow_lanes(sm *self, timed_warp *warp) {
    if (!warp->state.active) {
        if (warp_is_suspended(&warp->state))
            limit_sleep(self, warp);
        return false;
    }
    warp->next = &warp->issue[warp->state.pc];
    warp->active_count = (uint16_t)warp->state.active_count;
    if (warp->next->code_index < warp->held_first)
        warp->held_limit = 0;
    return true;
}

/* Enough for an instruction that the warp has just come to. One that spans lines leaves it only the last. */
static inline bool holds_code(const timed_warp *warp, const issue_info *info) {
    return info[1].code_index < warp->held_limit;
}

IN_PLACE void await_cycle(sm *self, uint64_t slot, execution_unit unit, cycle now, cycle due) {
    warp_mask bit = (warp_mask)1 << slot;
    self->wanting[self->unit_of[slot] = unit] |= bit;
    wheel_add(&self->wheel, bit, now, due);
}

APART bool run_for_free(sm *self, timed_warp *warp, cycle ready) {
    const decoded_step *current = catch_up(warp);
    const ir_instruction *instruction = current->instruction;
    lane_mask lanes = step_lanes(&warp->state, current, warp->state.active);
    if (IS_OBSERVED(self))
        observe_before(self, warp, instruction, &warp->timing[COST_FREE], lanes);
    execute_for_free(self, warp, instruction, lanes, ready);
    if (IS_OBSERVED(self))
        observe_after(self, warp, instruction);
    return follow_lanes(self, warp);
}

void schedule_warp(sm *self, timed_warp *warp) {
    const issue_info *info = warp->next;
    cycle ready = 0;
    for (; (ready = operands_ready(warp, info)) < PENDING && info->cost == COST_FREE; info = warp->next) {
        tally_instruction(warp, info);
        if (defers(self, info)) {
            warp->ready[info->result] = ready;
            warp->next = info + 1;
        } else if (!run_for_free(self, warp, ready)) {
            return;
        }
    }
    bool is_held = holds_code(warp, info) && info->code_index >= warp->held_first;
    if (!is_held && !fetch_lines(self, warp)) {
        self->awaiting_code |= warp_bit(warp);
    } else if (ready >= PENDING) {
        catch_up(warp); /* while its registers are still in the host's caches */
        self->awaiting_answer |= warp_bit(warp);
    } else {
        host_prefetch_registers(warp, info);
        ready = WF_MAX(ready, warp->not_before);
        await_cycle(self, warp->state.slot, warp->timing[info->cost].unit, self->now,
                    WF_MAX(ready, self->now));
    }
}

void resume_warp(sm *self, timed_warp *warp) {
    if (follow_lanes(self, warp))
        schedule_warp(self, warp);
}

/* As schedule_warp, for a warp that has just issued, and quicker in the usual case. */
IN_PLACE void schedule_again(sm *self, timed_warp *warp, uint64_t slot, const issue_info *info, cycle now) {
    cycle ready = listed_operands_ready(warp, info), due = WF_MAX(ready, warp->not_before);
    host_prefetch_registers(warp, info);
    if (USUALLY(info->is_usual && holds_code(warp, info) && due - now < WHEEL_CYCLES))
        await_cycle(self, slot, warp->timing[info->cost].unit, now, due);
    else
        schedule_warp(self, warp);
}

/* A sequence waits only for its busiest pipe, and queues behind what the others already have to do. */
APART void hold_more_pipes(sm *self, scheduler *owner, const cost_timing *timing) {
    FOR_EACH_BIT (pipe, timing->other_pipes)
        owner->unit_free_at[pipe] = WF_MAX(owner->unit_free_at[pipe], self->now) + timing->held_cycles[pipe];
    FOR_EACH_BIT (pipe, timing->sm_pipes)
        for (uint32_t i = 0; i < self->params->sm_schedulers; i++)
            self->schedulers[i].unit_free_at[pipe] = owner->unit_free_at[pipe];
}

IN_PLACE void take_slots(sm *self, scheduler *owner, timed_warp *warp, const cost_timing *timing, cycle now) {
    owner->free_at = now + timing->issue_cycles;
    warp->not_before = now + timing->warp_cycles;
    owner->unit_free_at[timing->unit] = now + timing->busy_cycles;
    warp->redirect_cycles = 0;
    if (RARELY(timing->holds_more_pipes))
        hold_more_pipes(self, owner, timing);
}

static inline void branch(const sm *self, timed_warp *warp, const ir_instruction *instruction,
                          lane_mask taken) {
    bool diverges = taken && taken != warp->state.active;
    warp->counters->divergent_branches += diverges;
    warp->redirect_cycles = (uint16_t)(taken ? self->params->fetch_branch_cycles : 0);
    warp->not_before += taken ? warp->redirect_cycles : untaken_cycles(self);
    /* The warp jumps twice more: to the lanes that it leaves behind, and to where they all meet. */
    warp->not_before += diverges ? 2U * warp->redirect_cycles : 0;
    warp_branch(&warp->state, instruction, taken);
}

/* False if the warp has no lanes left to run. */
APART bool issue_with_values(sm *self, scheduler *owner, timed_warp *warp) {
    const decoded_step *current = catch_up(warp);
    const issue_info *info = warp->next;
    const cost_timing *timing = &warp->timing[info->cost];
    const ir_instruction *instruction = current->instruction;
    lane_mask lanes = step_lanes(&warp->state, current, warp->state.active);
    if (current->is_guarded)
        tally_guard(warp, info, lanes);
    if (RARELY(timing->slow_path) && needs_slow_path(&warp->state, instruction, lanes)) {
        tally_slow_path(warp, timing, lanes);
        timing = &warp->timing[timing->slow_path];
    }
    if (IS_OBSERVED(self))
        observe_before(self, warp, instruction, timing, lanes);
    take_slots(self, owner, warp, timing, self->now);
    if (ir_accesses_memory(instruction)) {
        if (!issue_to_shared(self, warp, current, lanes))
            load_store_issue(self, warp, instruction, lanes);
        warp_advance(&warp->state);
    } else if (instruction->kind == KIND_BRANCH) {
        branch(self, warp, instruction, lanes);
    } else if (instruction->kind == KIND_COMPUTE) {
        warp_run_step(&warp->state, warp->state.pc, lanes);
        warp->ready[info->result] = self->now + timing->latency;
        warp_advance(&warp->state);
    } else {
        execute_other(self, warp, instruction, lanes);
    }
    if (IS_OBSERVED(self))
        observe_after(self, warp, instruction);
    return follow_lanes(self, warp);
}

IN_PLACE void issue(sm *self, scheduler *owner, uint64_t slot, cycle now) {
    timed_warp *warp = &self->warps[slot];
    const issue_info *info = warp->next;
    owner->last_slot = (uint32_t)slot;
    tally_instruction(warp, info);
    if (defers(self, info)) {
        const cost_timing *timing = &warp->timing[info->cost];
        warp->ready[info->result] = now + timing->latency;
        warp->next = info + 1;
        take_slots(self, owner, warp, timing, now);
        schedule_again(self, warp, slot, info + 1, now);
    } else if (issue_with_values(self, owner, warp)) {
        schedule_again(self, warp, slot, warp->next, now);
    }
}

static inline cycle unit_free_at(const sm *self, const scheduler *owner, execution_unit unit) {
    if (!unit_is_load_store(unit))
        return owner->unit_free_at[unit];
    return WF_MAX(port_free_at(&self->load_store), LOAD_STORE_QUEUE_CYCLES) - LOAD_STORE_QUEUE_CYCLES;
}

APART void await_credit(sm *self, warp_mask warps) {
    self->awaiting_credit |= warps;
    if (IS_OBSERVED(self))
        observe_blocked(self, warps);
}

/* All the warps that want a busy unit are put off together. */
IN_PLACE void run_scheduler(sm *self, scheduler *owner, warp_mask candidates, cycle now, unsigned policy) {
    while (USUALLY(owner->free_at <= now)) {
        uint64_t slot = scheduler_pick(policy, (warp_choice){self, owner, candidates});
        execution_unit unit = self->unit_of[slot];
        cycle free_at = unit_free_at(self, owner, unit);
        if (unit_is_load_store(unit) && RARELY(self->crossbar.backlog.first && unit == UNIT_GLOBAL)) {
            await_credit(self, candidates & self->wanting[unit]);
        } else if (free_at > now) {
            wheel_add(&self->wheel, candidates & self->wanting[unit], now, free_at);
        } else {
            candidates ^= (warp_mask)1 << slot;
            self->wanting[unit] &= ~((warp_mask)1 << slot);
            issue(self, owner, slot, now);
            break;
        }
        if (!(candidates &= ~self->wanting[unit]))
            return;
    }
    wheel_add(&self->wheel, candidates, now, owner->free_at);
}

/* The schedulers take turns at going first, since they share the load/store unit. */
IN_PLACE void run_schedulers(sm *self, warp_mask due, cycle now, unsigned policy) {
    while (due) {
        warp_mask later = due & UINT64_MAX << now % MAX_SCHEDULERS;
        scheduler *owner = self->scheduler_of[lowest_slot(later ? later : due)];
        warp_mask candidates = due & owner->warps;
        due ^= candidates;
        run_scheduler(self, owner, candidates, now, policy);
    }
}

IN_PLACE void run_cycles(sm *self, cycle limit, cycle lookahead, unsigned policy) {
    for (cycle now;
         !self->failed && (now = sm_next_event(self)) < limit && now < sm_first_answer(self, lookahead);
         self->steps++) {
        self->now = now;
        while (crossbar_next_arrival(&self->crossbar) == now)
            sm_receive(self);
        warp_mask due = wheel_take(&self->wheel, now);
        if (RARELY(due & self->sleepers))
            due = end_sleeps(self, due);
        if (RARELY(now >= self->next_starvation_check))
            due = favour_starved_warps(self, due);
        run_schedulers(self, due, now, policy);
    }
}

/* Each policy has a copy of the loop. */
#define SCHEDULER(name, help)                                                                                \
    APART void run_##name(sm *self, cycle limit, cycle lookahead) {                                          \
        run_cycles(self, limit, lookahead, WF_SCHEDULER_##name);                                             \
    }
#include "warpfit/schedulers.def"
#undef SCHEDULER

void sm_run(sm *self, cycle limit, cycle lookahead) {
    static void (*const loops[])(sm *, cycle, cycle) = {
#define SCHEDULER(name, help) run_##name,
#include "warpfit/schedulers.def"
#undef SCHEDULER
    };
    host_prefetch_sm(self);
    loops[self->params->sm_scheduling](self, limit, lookahead);
}
