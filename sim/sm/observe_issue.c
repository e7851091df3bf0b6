/* Instructions, and where the schedulers' cycles went. A gap between two issues is charged to what held up
 * the warp that ended it. */
#include "sm/observe.h"

#include <stdlib.h>

bool observe_init(sm *self, const wf_observer *observer, write_log *writes, cycle busy_since) {
    if (!observes_warps(observer))
        return true;
    if (!(self->observation = calloc(1, sizeof *self->observation)))
        return false;
    self->observation->observer = observer;
    self->observation->lives.source = self->memory;
    self->observation->writes = writes;
    observe_close_stretch(self, busy_since, busy_since);
    return true;
}

void observe_release(sm *self) {
    if (!self->observation)
        return;
    for (size_t slot = 0; slot < MAX_WARPS; slot++)
        free(self->observation->warps[slot].registers.items);
    free(self->observation);
}

bool observe_warp_start(sm *self, const timed_warp *warp) {
    warp_observation *observed = &self->observation->warps[warp->state.slot];
    *observed = (warp_observation){.registers = observed->registers,
                                   .start_cycle = self->now,
                                   .free_cycle = warp->not_before,
                                   .held_by = WF_USE_FETCH};
    for (observed->registers.count = 0;
         observed->registers.count < warp->kernel->launch.code->register_slots;)
        if (!WF_PUSH(observed->registers, (lateness){.reason = WF_USE_DEPENDENCE}))
            return false;
    return true;
}

void observe_block_end(const sm *self, const timed_warp *last) {
    const wf_observer *observer = self->observation->observer;
    wf_place at = place_of(&last->state, last->code);
    wf_block_event event = {at.launch,     at.block, self->observation->warps[at.slot].start_cycle,
                            self->now + 1, at.sm,    last->block_slot};
    if (observer->block)
        observer->block(observer->context, &event);
}

/* The slot that the instruction had to wait for longest. A destination counts only after a load. */
static operand last_operand(const timed_warp *warp, const warp_observation *observed,
                            const ir_instruction *instruction, cycle now) {
    operand_list reads, writes;
    ir_list_reads(instruction, &reads);
    ir_list_writes(instruction, &writes);
    operand last = NO_OPERAND;
    for (unsigned i = 0; i < reads.count + writes.count; i++) {
        operand slot = i < reads.count ? reads.items[i] : writes.items[i - reads.count];
        bool is_awaited = i < reads.count || (observed->registers.items[slot].reason == WF_USE_MEMORY &&
                                              warp->ready[slot] <= now);
        if (is_awaited && warp->ready[slot] > warp->ready[last])
            last = slot;
    }
    return last;
}

static cost_class cost_in(const timed_warp *warp, const ir_instruction *instruction) {
    return warp->issue[instruction - warp->code].cost;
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

static wf_cycle_use last_obstacle(const sm *self, execution_unit unit, const warp_observation *observed,
                                  const ir_instruction *instruction) {
    if (instruction->kind == KIND_FENCE)
        return WF_USE_FENCE;
    if (instruction->kind == KIND_COMMIT_COPIES || instruction->kind == KIND_AWAIT_COPIES)
        return WF_USE_MEMORY;
    if (instruction->kind == KIND_BULK)
        return WF_USE_TMA;
    if (observed->blocked_by != WF_USE_ISSUE)
        return observed->blocked_by;
    bool awaits_banks = unit_is_load_store(unit) && self->observation->conflicts_until >= self->now;
    return awaits_banks ? WF_USE_BANK_CONFLICT : WF_USE_UNIT_BUSY;
}

static void charge_gap(sm *self, const timed_warp *warp, warp_observation *observed,
                       const ir_instruction *instruction) {
    const wf_observer *observer = self->observation->observer;
    cycle *charged_until = &self->observation->charged_until[scheduler_index(self, warp)];
    uint64_t *cycles = observed->event.cycles;
    gap waited = {*charged_until, self->now, cycles};
    charge(&waited, observed->start_cycle, WF_USE_IDLE);
    /* A unit that was busy to the last would have held up any warp. */
    execution_unit unit = observed->timing->unit;
    if (!unit_is_load_store(unit) && self->scheduler_of[warp->state.slot]->unit_free_at[unit] == self->now)
        charge(&waited, self->now, WF_USE_UNIT_BUSY);
    charge(&waited, observed->free_cycle,
           observed->held_by == WF_USE_FENCE || observed->held_by == WF_USE_BARRIER ? observed->held_by
                                                                                    : WF_USE_DEPENDENCE);
    charge(&waited, warp->not_before, observed->held_by);
    operand last = last_operand(warp, observed, instruction, self->now);
    charge_operand(&waited, &observed->registers.items[last], warp->ready[last]);
    const issue_info *info = &warp->issue[instruction - warp->code];
    charge(&waited, warp->ready[info->awaited[0]] + info->guard_cycles, WF_USE_DEPENDENCE);
    charge(&waited, self->now, last_obstacle(self, unit, observed, instruction));
    cycles[WF_USE_ISSUE] = observed->timing->issue_cycles;
    *charged_until = self->now + cycles[WF_USE_ISSUE];
    if (cycles[WF_USE_IDLE] && observer->idle)
        observer->idle(observer->context, cycles[WF_USE_IDLE]);
    cycles[WF_USE_IDLE] = 0;
}

static uint64_t misses_of(const wf_counters *counted) {
    return counted->l1d_misses + counted->texture_misses + counted->constant_misses;
}

void observe_before(sm *self, const timed_warp *warp, const ir_instruction *instruction,
                    const cost_timing *timing, lane_mask lanes) {
    warp_observation *observed = &self->observation->warps[warp->state.slot];
    observed->event = observe_start(&warp->state, instruction, lanes);
    observed->timing = timing;
    observed->misses_before = misses_of(warp->counters);
    observed->conflicts_before = warp->counters->shared_conflicts;
    if (cost_in(warp, instruction) != COST_FREE)
        charge_gap(self, warp, observed, instruction);
    else if (instruction->dest[0] != NO_OPERAND)
        observed->registers.items[instruction->dest[0]] =
            observed->registers.items[last_operand(warp, observed, instruction, self->now)];
    if (instruction->kind == KIND_FENCE && lanes)
        observe_fence(self, warp, instruction);
}

static void note_lateness(sm *self, const timed_warp *warp, warp_observation *observed,
                          const ir_instruction *instruction) {
    lateness why = {.reason = ir_computes(instruction) || instruction->kind == KIND_WARPGROUP
                                  ? WF_USE_DEPENDENCE
                                  : WF_USE_MEMORY};
    cycle ready = warp->ready[instruction->dest[0]], unhindered = self->now + self->params->shmem_latency;
    if (observed->event.bank_conflicts)
        self->observation->conflicts_until = port_free_at(&self->load_store);
    if (*observed->event.space == 's' && self->observation->conflicts_until > self->now && ready > unhindered)
        why.delays[WF_USE_BANK_CONFLICT] = (uint32_t)(ready - unhindered);
    operand_list writes;
    ir_list_writes(instruction, &writes);
    for (unsigned i = 0; i < writes.count; i++)
        observed->registers.items[writes.items[i]] = why;
}

/* What keeps a warp, if anything does once an instruction has let it go. */
static wf_cycle_use hold_after(const ir_instruction *instruction) {
    if (instruction->opcode == OP_COMMIT_PRODUCTS || instruction->opcode == OP_AWAIT_PRODUCTS)
        return WF_USE_WGMMA;
    if (instruction->kind == KIND_SUSPEND)
        return instruction->opcode == OP_AWAIT_PHASE ? WF_USE_MBARRIER : WF_USE_CLUSTER_BARRIER;
    return instruction->kind == KIND_BARRIER ? WF_USE_BARRIER
           : instruction->kind == KIND_FENCE ? WF_USE_FENCE
           : instruction->kind == KIND_SLEEP ? WF_USE_IDLE
                                             : WF_USE_FETCH;
}

void observe_after(sm *self, const timed_warp *warp, const ir_instruction *instruction) {
    warp_observation *observed = &self->observation->warps[warp->state.slot];
    observed->event.l1_misses = (unsigned)(misses_of(warp->counters) - observed->misses_before);
    observed->event.bank_conflicts =
        (unsigned)(warp->counters->shared_conflicts - observed->conflicts_before);
    if (cost_in(warp, instruction) != COST_FREE) {
        note_lateness(self, warp, observed, instruction);
        observed->free_cycle = self->now + observed->timing->warp_cycles;
        observed->held_by = hold_after(instruction);
        observed->blocked_by = WF_USE_ISSUE;
        observed->open_requests = warp->open_requests;
    }
    observe_end(&warp->state, instruction, &observed->event,
                warp->ready[instruction->dest[0]] < PENDING && !self->failed);
}

void observe_blocked(sm *self, warp_mask turned_away) {
    FOR_EACH_BIT (slot, turned_away)
        self->observation->warps[slot].blocked_by =
            self->crossbar.credits ? WF_USE_MISS_REGISTERS : WF_USE_CROSSBAR;
}

uint64_t observe_close_stretch(sm *self, cycle start, cycle end) {
    uint64_t idle = 0;
    for (uint32_t i = 0; i < self->params->sm_schedulers; i++) {
        cycle *charged_until = &self->observation->charged_until[i];
        idle += end - WF_MIN(end, WF_MAX(*charged_until, start));
        *charged_until = WF_MAX(*charged_until, end);
    }
    return idle;
}
