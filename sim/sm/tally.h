/* What SMs have counted for a kernel, on its way to the kernel's counters. An instruction only notes that its
 * kind of work has run once more, and that is multiplied out when somebody wants the counters. */
#ifndef SIM_SM_TALLY_H
#define SIM_SM_TALLY_H

#include "sm/sm.h"

/* Where one SM counts a kernel's work. NULL when memory runs out. */
work_count *tally_work(running_kernel *kernel, uint32_t sm_index);

static inline void tally_instruction(const timed_warp *warp, const issue_info *info) {
    work_count *count = &warp->work[info->work_index];
    count->warps++;
    count->threads += warp->active_count;
}

static inline void tally_guard(const timed_warp *warp, const issue_info *info, lane_mask lanes) {
    warp->work[info->work_index].guarded_off += warp->active_count - (uint32_t)__builtin_popcount(lanes);
}

/* Adds what an instruction's slow path costs beyond its usual one. */
void tally_slow_path(const timed_warp *warp, const cost_timing *usual, lane_mask lanes);

/* Brings the kernel's counters up to date with its tallies, of which only the first `sms` may have any. */
void tally_gather(running_kernel *kernel, uint32_t sms);
/* What that would make of warp_instructions. */
uint64_t tally_warp_instructions(const running_kernel *kernel, uint32_t sms);
void tally_release(running_kernel *kernel);

#endif
