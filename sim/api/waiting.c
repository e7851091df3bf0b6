/* Calls that wait. The waiting thread runs the device itself, a slice at a time, and lets other threads'
 * calls in between. Slices are of simulated time, so a program with one thread gets the same cycles on any
 * host. */
#include "api/queue.h"
#include "api/report.h"

enum { SLICE_MICROSECONDS = 5 };

/* Work that has outlasted this many waits for other work is probably being polled for. */
enum { WAITS_BEFORE_POLLING = 32 };

/* Kernels seem stuck when no block has ended for so many slices. Either is about a tenth of a second on one
 * SM. */
enum { STUCK_TIMED_SLICES = 20000, STUCK_FUNCTIONAL_SLICES = 2000 };
static uint64_t most_blocks_done;

/* In functional mode no time passes, and the device bounds the work of a step. */
static uint64_t slice_end_cycle(void) {
    double cycles = SLICE_MICROSECONDS * runtime.settings.params.gpu_core_clock_mhz;
    return wf_device_cycle(runtime.device) + (runtime.settings.is_functional ? 0 : (uint64_t)cycles);
}

/* With no kernel running, time can jump to the end of a transfer. If there is none either, all that is left
 * is behind a callback. */
static void take_turn(void) {
    bool has_kernels = queue_has_running_kernels();
    if (queue_step(has_kernels ? slice_end_cycle() : WF_FOREVER) || has_kernels)
        runtime_yield();
    else
        runtime_await_change(WF_FOREVER);
}

bool queue_run_slice(void) {
    uint64_t end_cycle = slice_end_cycle(), start_cycle = wf_device_cycle(runtime.device);
    while (queue_step(end_cycle))
        continue;
    return queue_has_running_kernels() ||
           (!queue_is_empty() && wf_device_cycle(runtime.device) > start_cycle);
}

/* A loop of small copies, or of waits for an idle stream, would otherwise let next to no time pass. */
static void serve_outlasting_work(void) {
    static uint64_t oldest, waits;
    waits = queue_oldest_sequence() == oldest ? waits + 1 : 0;
    oldest = queue_oldest_sequence();
    if (waits >= WAITS_BEFORE_POLLING)
        queue_run_slice();
}

cuda_error queue_finish_all(void) {
    uint64_t newest = queue_activity_so_far().tasks_added;
    while (queue_oldest_sequence() <= newest)
        take_turn();
    return runtime.fault;
}

void queue_drain(void) {
    while (!queue_is_empty())
        take_turn();
}

/* After a fault, every stream's callbacks are told of it. */
cuda_error queue_finish(queue_mark wanted) {
    while (!queue_is_complete(wanted))
        take_turn();
    serve_outlasting_work();
    return runtime.fault ? queue_finish_all() : cudaSuccess;
}

cuda_error queue_poll(queue_mark wanted) {
    for (uint64_t end_cycle = slice_end_cycle(); !queue_is_complete(wanted);)
        if (!queue_step(end_cycle))
            return runtime.fault ? runtime.fault : cudaErrorNotReady;
    serve_outlasting_work();
    return runtime.fault;
}

void queue_note_progress(void *context, const char *kernel, uint64_t blocks_done, uint64_t blocks,
                         uint64_t warp_instructions) {
    most_blocks_done = WF_MAX(most_blocks_done, blocks_done);
    report_progress(context, kernel, blocks_done, blocks, warp_instructions);
}

/* False once the running kernels seem stuck. `idle_slices` starts at 0. */
static bool take_turn_unless_stuck(unsigned *idle_slices) {
    uint64_t tasks_ended = queue_activity_so_far().tasks_ended, blocks_done = most_blocks_done;
    take_turn();
    bool has_ended_task = queue_activity_so_far().tasks_ended > tasks_ended;
    *idle_slices = has_ended_task || most_blocks_done > blocks_done ? 0 : *idle_slices + 1;
    most_blocks_done = has_ended_task ? 0 : most_blocks_done;
    return *idle_slices < (runtime.settings.is_functional ? STUCK_FUNCTIONAL_SLICES : STUCK_TIMED_SLICES);
}

cuda_error queue_finish_unless_stuck(queue_mark wanted) {
    for (unsigned idle_slices = 0; !queue_is_complete(wanted);)
        if (!take_turn_unless_stuck(&idle_slices))
            return cudaErrorNotReady;
    return queue_finish(wanted);
}

void queue_finish_at_exit(void) {
    uint64_t newest = queue_activity_so_far().tasks_added;
    for (unsigned idle_slices = 0; queue_oldest_sequence() <= newest;) {
        if (take_turn_unless_stuck(&idle_slices) || runtime.fault)
            continue;
        report_message("warning: the program has ended, so a kernel that it never waited for is stopped and "
                       "not counted");
        queue_cancel(cudaErrorCudartUnloading);
    }
}
