/* A launch as one GPU runs it: checked against the limits, with its residency and its instructions' times. */
#ifndef SIM_CORE_PLAN_H
#define SIM_CORE_PLAN_H

#include "exec/launch.h"

struct wf_module {
    uint64_t variables_address, code_address;
    struct wf_module *older;
};

typedef struct {
    execution_unit unit;
    uint32_t issue_cycles, busy_cycles, latency, code_bytes;
} cost_timing;

typedef struct {
    launch launch;
    uint32_t blocks_per_sm;
    uint32_t l1_bytes;
    uint64_t code_address;
    cost_timing timing[COST_COUNT];
} launch_plan;

/* On success, release `launch` afterwards. */
bool plan_launch(launch_plan *self, const wf_launch *request, const wf_params *params,
                 struct global_memory *memory, wf_error *error);

/* occupancy.c: what is left of L1 beside the shared memory of the resident blocks. */
uint32_t l1_bytes_beside(const wf_params *params, const wf_launch *request, wf_block_needs needs,
                         uint32_t blocks);

#endif
