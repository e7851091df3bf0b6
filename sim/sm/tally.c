#include "sm/tally.h"

#include <stdlib.h>
#include <string.h>

work_count *tally_work(running_kernel *kernel, uint32_t sm_index) {
    work_count **work = kernel->tallies ? &kernel->tallies[sm_index].work : &kernel->work;
    size_t bytes = wf_round_up(kernel->code->kinds_of_work.count * sizeof **work, WF_HOST_LINE_BYTES);
    if (!*work && (*work = aligned_alloc(WF_HOST_LINE_BYTES, bytes)))
        memset(*work, 0, bytes);
    return *work;
}

void tally_slow_path(const timed_warp *warp, const cost_timing *usual, lane_mask lanes) {
    const cost_timing *slow = &warp->timing[usual->slow_path];
    uint64_t slots = slow->issue_cycles - usual->issue_cycles;
    warp->counters->issue_slots += slots;
    warp->counters->gated_lanes += slots * (WARP_LANES - (uint32_t)__builtin_popcount(lanes));
    warp->counters->pipe_cycles += slow->pipe_cycles - usual->pipe_cycles; /* it may be less */
}

static void multiply_out(running_kernel *kernel, work_count *counts) {
    wf_counters *counters = &kernel->counters;
    for (size_t i = 0; counts && i < kernel->code->kinds_of_work.count; i++) {
        const instruction_work *work = &kernel->code->kinds_of_work.items[i];
        const cost_timing *timing = &kernel->timing[work->cost];
        uint64_t warps = counts[i].warps, working = counts[i].threads - counts[i].guarded_off;
        counters->warp_instructions += warps * work->weight;
        counters->thread_instructions += counts[i].threads * work->weight;
        counters->issue_slots += warps * timing->issue_cycles;
        counters->pipe_cycles += warps * timing->pipe_cycles;
        counters->gated_lanes += (warps * WARP_LANES - working) * timing->issue_cycles;
        counters->register_reads += working * work->register_reads;
        counters->register_writes += working * work->register_writes;
        counters->by_index[work->counted_as] += working * work->operations;
        counts[i] = (work_count){0};
    }
}

void tally_gather(running_kernel *kernel, uint32_t sms) {
    multiply_out(kernel, kernel->work);
    for (uint32_t i = 0; kernel->tallies && i < sms; i++) {
        multiply_out(kernel, kernel->tallies[i].work);
        wf_counters_add(&kernel->counters, &kernel->tallies[i].counters);
        kernel->tallies[i].counters = (wf_counters){0};
    }
}

static uint64_t weigh(const running_kernel *kernel, const work_count *counts) {
    uint64_t instructions = 0;
    for (size_t i = 0; counts && i < kernel->code->kinds_of_work.count; i++)
        instructions += counts[i].warps * kernel->code->kinds_of_work.items[i].weight;
    return instructions;
}

uint64_t tally_warp_instructions(const running_kernel *kernel, uint32_t sms) {
    uint64_t count = kernel->counters.warp_instructions + weigh(kernel, kernel->work);
    for (uint32_t i = 0; kernel->tallies && i < sms; i++)
        count += kernel->tallies[i].counters.warp_instructions + weigh(kernel, kernel->tallies[i].work);
    return count;
}

void tally_release(running_kernel *kernel) {
    for (uint32_t i = 0; kernel->tallies && i < kernel->launch.params->gpu_sm_count; i++)
        free(kernel->tallies[i].work);
    free(kernel->tallies);
    free(kernel->work);
}
