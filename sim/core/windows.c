/* Runs the SMs in windows. Nothing reaches an SM that it did not ask for, so each runs ahead alone until its
 * oldest unserved request could be answered. The shared side then serves, in (time, SM, sequence) order, the
 * requests that no SM can still send an earlier one than. */
#include "core/device.h"
#include "exec/fault.h"

/* An SM that asks for nothing still stops now and then, so that another's fault is noticed. */
enum { LONGEST_RUN_CYCLES = 1 << 14 };

/* The host waits for its own memory more than for anything else here. */
enum { PREFETCHED_REQUESTS = 6 };

static cycle widest_window_cycles(const wf_device *self) {
    return WF_MIN(shared_side_lookahead(&self->shared), MAX_WINDOW_CYCLES);
}

/* A kernel's end is noticed up to a window late, and by then an SM may be another window ahead. */
cycle longest_lead_cycles(const wf_device *self) {
    return 2 * widest_window_cycles(self);
}

static bool serve(wf_device *self, request *item) {
    crossbar_end *sender = &self->blocks.sms[item->sm_index]->crossbar;
    if (item->kind != REQUEST_BLOCK_END) {
        if (item->life)
            watch_serve(self->blocks.sms, item->sm_index, &self->shared, item);
        else
            shared_side_serve(&self->shared, item);
        return crossbar_deliver(sender, item);
    }
    bool ok = dispatcher_end_block(&self->blocks, item);
    crossbar_finish(sender, item);
    return ok;
}

/* The window is short, so a list for each cycle sorts it. */
static bool serve_window(wf_device *self, cycle start, cycle end) {
    cycle used = 0;
    for (uint32_t i = 0; i < self->blocks.busy_sms; i++) {
        for (request_queue *sent = &self->blocks.sms[i]->crossbar.sent;
             sent->first && sent->first->time < end;) {
            cycle offset = sent->first->time - start;
            used = WF_MAX(used, offset + 1);
            queue_push(&self->by_time[offset], queue_pop(sent));
        }
    }
    request_queue ordered = {0};
    for (cycle offset = 0; offset < used; offset++)
        queue_append(&ordered, &self->by_time[offset]);
    const request *ahead = ordered.first;
    for (unsigned lead = 0; ordered.first; lead--) {
        for (; ahead && lead < PREFETCHED_REQUESTS; lead++, ahead = ahead->next)
            shared_side_prefetch(&self->shared, ahead);
        if (!serve(self, queue_pop(&ordered)))
            return false;
    }
    return true;
}

static bool run_window(wf_device *self, cycle limit, cycle lookahead, wf_error *error) {
    cycle first_answer = NEVER, settled = NEVER;
    for (uint32_t i = 0; i < self->blocks.busy_sms; i++) {
        sm *one = self->blocks.sms[i];
        sm_run(one, limit, lookahead);
        if (one->failed) {
            *error = one->error;
            return false;
        }
        first_answer = WF_MIN(first_answer, sm_first_answer(one, lookahead));
        settled = WF_MIN(settled, sm_next_event(one));
    }
    self->settled = WF_MIN(settled, first_answer);
    return first_answer == NEVER || serve_window(self, first_answer - lookahead, self->settled) ||
           wf_fail_memory(error);
}

static cycle poll(const wf_device *self, bool is_deadlocked, wf_error *error) {
    wf_poll state = {self, is_deadlocked ? 0 : self->settled, 0, is_deadlocked};
    for (const running_kernel *kernel = self->blocks.kernels; kernel; kernel = kernel->later)
        state.warp_instructions += kernel->counters.warp_instructions;
    for (uint32_t i = 0; is_deadlocked && i < self->blocks.busy_sms; i++)
        state.cycle = WF_MAX(state.cycle, self->blocks.sms[i]->now);
    return observe_poll(&self->state, state, error);
}

/* With no event left, a block that has not ended never will. */
static bool fail_deadlocked(const wf_device *self, wf_error *error) {
    poll(self, true, error);
    error->status = WF_OK;
    for (uint32_t i = 0; i < self->blocks.busy_sms; i++) {
        warp_mask held = ~self->blocks.rooms[i].warps;
        FOR_EACH_BIT (slot, held) {
            const warp *waiting = &self->blocks.sms[i]->warps[slot].state;
            if (slot < self->state.params.sm_max_threads / WARP_LANES && waiting->live)
                fault_describe_waiting(error, waiting);
        }
    }
    return false;
}

/* Prefetches may still arrive after the last block has ended. */
static bool drain(wf_device *self, cycle lookahead, wf_error *error) {
    while (self->settled != NEVER)
        if (!run_window(self, NEVER, lookahead, error))
            return false;
    self->blocks.busy_sms = 0;
    return true;
}

bool run_windows(wf_device *self, cycle until, wf_error *error) {
    const dispatcher *blocks = &self->blocks;
    cycle lookahead = WF_MIN(widest_window_cycles(self), self->window_cycles);
    /* Where one kernel may end while another runs, a third may then be started, which no SM has asked for. */
    cycle run_cycles = blocks->kernels->later ? lookahead : WF_MIN(self->window_cycles, LONGEST_RUN_CYCLES);
    for (unsigned round = 1; !blocks->ended && self->settled < until; round++) {
        cycle due = poll(self, false, error);
        if (!due ||
            !run_window(self,
                        WF_MIN(WF_MIN(self->settled + run_cycles, until), WF_MAX(due, self->settled + 1)),
                        lookahead, error))
            return false;
        if (round % 16 == 0 && blocks->kernels)
            launch_report_progress(&blocks->kernels->launch, &blocks->kernels->counters);
    }
    if (!blocks->kernels)
        return drain(self, lookahead, error);
    return blocks->ended || self->settled != NEVER || fail_deadlocked(self, error);
}
