/* Runs a launch in windows. Nothing reaches an SM that it did not ask for, so each runs ahead alone until its
 * oldest unserved request could be answered. The shared side then serves, in (time, SM, sequence) order, the
 * requests that no SM can still send an earlier one than. */
#include "core/device.h"
#include "exec/fault.h"

/* An SM that asks for nothing still stops now and then, so that another's fault is noticed. */
enum { LONGEST_RUN_CYCLES = 1 << 16 };

static bool start_blocks(wf_device *self, const launch_plan *plan, uint32_t sms, bool keeps_l1) {
    uint64_t blocks = plan->launch.block_count;
    uint32_t slots = (uint32_t)WF_MIN(plan->blocks_per_sm, wf_divide_up(blocks, sms));
    for (uint32_t i = 0; i < sms; i++) {
        if (!self->sms[i] && !(self->sms[i] = sm_create(&self->params, i)))
            return false;
        if (!sm_begin_launch(self->sms[i], plan, slots, keeps_l1,
                             self->now + self->params.launch_kernel_cycles))
            return false;
        for (uint32_t slot = 0; slot < slots && (uint64_t)slot * sms + i < blocks; slot++)
            sm_start_block(self->sms[i], slot, (uint64_t)slot * sms + i);
    }
    self->shared.counters = (wf_counters){0};
    self->shared.block_count = blocks;
    self->shared.next_block = (uint64_t)slots * sms;
    return true;
}

static bool serve(wf_device *self, request *item) {
    crossbar_end *sender = &self->sms[item->sm_index]->crossbar;
    if (shared_side_serve(&self->shared, item))
        return crossbar_deliver(sender, item);
    crossbar_finish(sender, item);
    return true;
}

/* The window is short, so a list for each cycle sorts it. */
static bool serve_window(wf_device *self, uint32_t sms, cycle start, cycle end) {
    cycle used = 0;
    for (uint32_t i = 0; i < sms; i++) {
        for (request_queue *sent = &self->sms[i]->crossbar.sent; sent->first && sent->first->time < end;) {
            cycle offset = sent->first->time - start;
            used = WF_MAX(used, offset + 1);
            queue_push(&self->by_time[offset], queue_pop(sent));
        }
    }
    for (cycle offset = 0; offset < used; offset++)
        while (self->by_time[offset].first)
            if (!serve(self, queue_pop(&self->by_time[offset])))
                return false;
    return true;
}

static bool run_windows(wf_device *self, uint32_t sms, wf_error *error) {
    cycle lookahead =
        WF_MIN(shared_side_lookahead(&self->shared), WF_MIN(self->window_cycles, MAX_WINDOW_CYCLES));
    for (cycle settled = self->now; settled != NEVER;) {
        cycle limit = settled + WF_MIN(self->window_cycles, LONGEST_RUN_CYCLES), first_answer = NEVER;
        settled = NEVER;
        for (uint32_t i = 0; i < sms; i++) {
            sm *one = self->sms[i];
            sm_run(one, limit, lookahead);
            if (one->failed) {
                *error = one->error;
                return false;
            }
            first_answer = WF_MIN(first_answer, sm_first_answer(one, lookahead));
            settled = WF_MIN(settled, sm_next_event(one));
        }
        settled = WF_MIN(settled, first_answer);
        if (first_answer != NEVER && !serve_window(self, sms, first_answer - lookahead, settled))
            return wf_fail_memory(error);
    }
    return true;
}

/* With no event left, a block that has not ended never will. */
static bool check_ended(const wf_device *self, const launch_plan *plan, uint32_t sms, wf_error *error) {
    bool ended = true;
    for (uint32_t i = 0; i < sms; i++) {
        const sm *one = self->sms[i];
        for (uint32_t slot = 0, found = 0; found < one->resident_blocks; slot++) {
            if (one->blocks[slot].busy_warps == 0)
                continue;
            if (ended)
                ended = wf_fail(error, WF_DEADLOCK,
                                "kernel %s is deadlocked; every warp left waits at a barrier:",
                                plan->launch.kernel->name);
            found++;
            for (uint32_t index = 0; index < plan->launch.block_warps; index++) {
                const warp *waiting = &one->warps[slot * plan->launch.block_warps + index].state;
                if (waiting->live)
                    fault_describe_waiting(error, waiting);
            }
        }
    }
    return ended;
}

/* Prefetches may arrive after the last block has ended; the next launch starts after them. */
static wf_counters finish(wf_device *self, uint32_t sms) {
    wf_counters total = self->shared.counters;
    cycle start = self->now;
    for (uint32_t i = 0; i < sms; i++) {
        const sm *one = self->sms[i];
        wf_counters_add(&total, &one->counters);
        total.cycles = WF_MAX(total.cycles, one->last_block_end - start);
        self->now = WF_MAX(self->now, one->now + 1);
    }
    return total;
}

bool wf_device_launch(wf_device *self, const wf_launch *wanted, wf_counters *counters, wf_error *error) {
    launch_plan plan;
    if (self->fault.status != WF_OK) {
        *error = self->fault;
        return false;
    }
    if (!plan_launch(&plan, wanted, &self->params, &self->shared.memory, error))
        return false;
    uint32_t sms = (uint32_t)WF_MIN(self->params.gpu_sm_count, plan.launch.block_count);
    bool ok = (start_blocks(self, &plan, sms, wanted->keeps_l1) || wf_fail_memory(error)) &&
              run_windows(self, sms, error) && check_ended(self, &plan, sms, error);
    launch_release(&plan.launch);
    if (!ok) {
        self->fault = *error;
        return false;
    }
    wf_counters total = finish(self, sms);
    if (counters)
        *counters = total;
    return true;
}
