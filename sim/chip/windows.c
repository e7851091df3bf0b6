/* Runs the SMs in windows. Nothing reaches an SM that it did not ask for, so each runs ahead alone until its
 * oldest unserved request could be answered. The memory system then serves, in (time, SM, sequence) order,
 * the requests that no SM can still send an earlier one than. Only in a cluster does an SM hear what it did
 * not ask for, and then no window is longer than such news takes. */
#include "chip/device.h"
#include "exec/fault.h"
#include "sm/tally.h"

#include <stdlib.h>
#include <string.h>

/* An SM that asks for nothing still stops now and then, so that another's fault is noticed. */
enum { LONGEST_RUN_CYCLES = 1 << 14 };

enum { WINDOWS_BETWEEN_REPORTS = 16 };

/* SMs run in batches, whose state the host fetches together. A thread gets several, so that threads end
 * together. */
enum { MOST_BATCH_SMS = 8, BATCHES_OF_THREAD = 8 };

/* The state of fewer stays in the host's caches. */
enum { LEAST_COLD_SMS = 3 };

/* Below these, handing SMs to other host threads costs more than it gains. */
enum { LEAST_SMS_OF_THREAD = 2, LEAST_SHARED_BLOCKS = 8, LEAST_SHARED_STEPS = 256 };

static cycle widest_window_cycles(const wf_device *self) {
    return WF_MIN(memory_system_lookahead(&self->memory_system), MAX_WINDOW_CYCLES);
}

/* A kernel's end is noticed up to a window late, and by then an SM may be another window ahead. */
cycle longest_lead_cycles(const wf_device *self) {
    return 2 * widest_window_cycles(self);
}

static uint32_t useful_threads(const wf_device *self) {
    return WF_MIN(self->state.options.threads, self->state.params.gpu_sm_count / LEAST_SMS_OF_THREAD);
}

bool offer_to_threads(const wf_device *self, running_kernel *kernel) {
    if (useful_threads(self) < 2 || kernel->launch.block_count < LEAST_SHARED_BLOCKS ||
        kernel->launch.kernel->uses_host || observes_warps(&self->state.options.observer))
        return true;
    size_t bytes = self->state.params.gpu_sm_count * sizeof *kernel->tallies;
    kernel->tallies = aligned_alloc(_Alignof(sm_tally), bytes);
    return kernel->tallies && memset(kernel->tallies, 0, bytes);
}

/* In these two, each step reads what the one before has asked the host for, so it is taken for all SMs before
 * the next. */
static void host_prefetch_crossbars(sm *const *sms, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        host_prefetch(&sms[i]->crossbar, sizeof sms[i]->crossbar);
        host_prefetch(&sms[i]->l1, sizeof sms[i]->l1);
        __builtin_prefetch(&sms[i]->icache_count);
        sm_host_prefetch_next_event(sms[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        crossbar_host_prefetch(&sms[i]->crossbar);
        l1_host_prefetch_shelves(&sms[i]->l1);
    }
}

static void host_prefetch_answers(sm *const *sms, uint32_t count, cycle lookahead) {
    for (uint32_t i = 0; i < count; i++)
        for (unsigned k = 0; k < sms[i]->icache_count; k++)
            icache_host_prefetch(&sms[i]->icaches[k]);
    host_prefetch_first_answers(sms, count, lookahead);
}

static void host_prefetch_tags(sm *core) {
    l1_host_prefetch(&core->l1);
    for (unsigned k = 0; k < core->icache_count; k++)
        icache_host_prefetch_tags(&core->icaches[k]);
}

static bool check_room(sm *core) {
    if (core->crossbar.has_run_out)
        core->failed = !wf_fail_memory(&core->error);
    return !core->crossbar.has_run_out;
}

/* Gives the SMs their answers, and lists those that can then go on. Where they queue for one address, most
 * are already as far ahead as they may be. */
static uint32_t list_runnable(const wf_device *self, sm *const *sms, uint32_t count, sm **runnable) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        sm *core = runnable[found] = sms[i];
        crossbar_collect(&core->crossbar);
        core->steps = 0;
        found +=
            check_room(core) &&
            sm_next_event(core) < WF_MIN(self->window.limit, sm_first_answer(core, self->window.lookahead));
    }
    return found;
}

static uint32_t batch_count(const wf_device *self) {
    return (uint32_t)wf_divide_up(self->window.awake.count, self->window.batch_sms);
}

static void run_batch(void *device, uint32_t batch) {
    const wf_device *self = device;
    uint32_t awake = (uint32_t)self->window.awake.count, first = batch * self->window.batch_sms,
             count = WF_MIN(self->window.batch_sms, awake - first);
    sm *const *sms = &self->window.awake.items[first];
    sm *runnable[MOST_BATCH_SMS] = {0};
    bool are_cold = awake >= LEAST_COLD_SMS;
    if (are_cold)
        host_prefetch_crossbars(sms, count);
    count = list_runnable(self, sms, count, runnable);
    if (are_cold)
        host_prefetch_answers(runnable, count, self->window.lookahead);
    for (uint32_t i = 0; i < count; i++) {
        if (are_cold)
            host_prefetch_tags(runnable[i]);
        sm_run(runnable[i], self->window.limit, self->window.lookahead);
        check_room(runnable[i]);
    }
}

/* NULL unless the window is busy, and all the running kernels may be shared. */
static thread_pool *helpers_of(wf_device *self) {
    bool is_shared = self->blocks.kernels && self->window.steps >= LEAST_SHARED_STEPS;
    for (const running_kernel *kernel = self->blocks.kernels; kernel; kernel = kernel->later)
        is_shared &= kernel->tallies != NULL;
    if (is_shared && !self->thread_pool)
        self->thread_pool = thread_pool_create(useful_threads(self), self->state.params.gpu_sm_count);
    return is_shared ? self->thread_pool : NULL;
}

/* False if it left the SMs to the caller. */
static bool run_on_threads(wf_device *self) {
    thread_pool *helpers = helpers_of(self);
    if (!helpers)
        return false;
    uint32_t even_sms = (uint32_t)self->window.awake.count / (useful_threads(self) * BATCHES_OF_THREAD);
    self->window.batch_sms = WF_MAX(WF_MIN(even_sms, MOST_BATCH_SMS), 1);
    thread_pool_begin(helpers, run_batch, self, batch_count(self));
    thread_pool_finish(helpers);
    return true;
}

static bool is_awake(const sm *core) {
    return sm_next_event(core) != NEVER || timetable_count(&core->crossbar.sent) ||
           timetable_count(&core->crossbar.posted);
}

static bool list_awake_sms(wf_device *self) {
    self->window.is_awake_stale = false;
    self->window.awake.count = 0;
    for (uint32_t i = 0; i < self->blocks.busy_sms; i++)
        if (is_awake(self->blocks.sms[i]) && !WF_PUSH(self->window.awake, self->blocks.sms[i]))
            return false;
    return true;
}

static bool run_window(wf_device *self, cycle limit, cycle lookahead, wf_error *error) {
    if (self->window.is_awake_stale && !list_awake_sms(self))
        return wf_fail_memory(error);
    cycle first_answer = NEVER, settled = NEVER;
    self->window.limit = limit;
    self->window.lookahead = lookahead;
    self->window.batch_sms = MOST_BATCH_SMS;
    bool have_run = run_on_threads(self);
    self->window.steps = 0;
    for (uint32_t i = 0; i < self->window.awake.count; i++) {
        sm *core = self->window.awake.items[i];
        /* A window may turn out busier than the last. An SM that has run has nothing left to do in it. */
        if (!have_run && i % MOST_BATCH_SMS == 0 && !(have_run = run_on_threads(self)))
            run_batch(self, i / MOST_BATCH_SMS);
        self->window.steps += core->steps;
        report_warnings(&self->state, &core->warnings);
        if (core->failed) {
            *error = core->error;
            return false;
        }
        first_answer = WF_MIN(first_answer, sm_first_answer(core, lookahead));
        settled = WF_MIN(settled, sm_next_event(core));
        self->window.is_awake_stale |= !is_awake(core);
    }
    self->settled = WF_MIN(settled, first_answer);
    return first_answer == NEVER ||
           serve_window(self, first_answer - lookahead, self->settled, helpers_of(self)) ||
           wf_fail_memory(error);
}

void report_progress_of_oldest(const wf_device *self) {
    const running_kernel *oldest = self->blocks.kernels;
    launch_report_progress(&oldest->launch, oldest->counters.blocks,
                           tally_warp_instructions(oldest, self->blocks.busy_sms));
}

static cycle poll(const wf_device *self, bool is_deadlocked, wf_error *error) {
    if (!self->state.options.observer.poll)
        return NEVER;
    wf_poll state = {self, is_deadlocked ? 0 : self->settled, 0, is_deadlocked};
    for (const running_kernel *kernel = self->blocks.kernels; kernel; kernel = kernel->later)
        state.warp_instructions += tally_warp_instructions(kernel, self->blocks.busy_sms);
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
            const warp_state *waiting = &self->blocks.sms[i]->warps[slot].state;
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
    dispatcher_gather_counters(&self->blocks);
    self->blocks.busy_sms = 0;
    return true;
}

static bool run_until(wf_device *self, cycle until, wf_error *error) {
    const dispatcher *blocks = &self->blocks;
    cycle between_sms = cluster_lookahead(self),
          lookahead = WF_MIN(WF_MIN(widest_window_cycles(self), self->window_cycles), between_sms);
    /* Where one kernel may end while another runs, a third may then be started, which no SM has asked for. */
    cycle run_cycles = blocks->kernels->later || between_sms != NEVER
                           ? lookahead
                           : WF_MIN(self->window_cycles, LONGEST_RUN_CYCLES);
    for (unsigned round = 1; !blocks->ended && self->settled < until; round++) {
        cycle due = poll(self, false, error);
        if (!due ||
            !run_window(self,
                        WF_MIN(WF_MIN(self->settled + run_cycles, until), WF_MAX(due, self->settled + 1)),
                        lookahead, error))
            return false;
        if (round % WINDOWS_BETWEEN_REPORTS == 1 && blocks->kernels)
            report_progress_of_oldest(self);
    }
    if (!blocks->kernels)
        return drain(self, lookahead, error);
    return blocks->ended || self->settled != NEVER || fail_deadlocked(self, error);
}

bool run_windows(wf_device *self, cycle until, wf_error *error) {
    self->window.is_awake_stale = true;
    bool ok = run_until(self, until, error);
    dispatcher_gather_counters(&self->blocks);
    return ok;
}
