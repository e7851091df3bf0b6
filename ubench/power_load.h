/* Kernels that keep one component busy for as long as wanted, for measuring watts. */
#ifndef UBENCH_POWER_LOAD_H
#define UBENCH_POWER_LOAD_H

#include "ubench/target.h"

typedef struct power_kernel power_kernel;

/* One block of 1024 threads on each of some SMs. */
typedef struct {
    const char *name; /* of the kernel */
    const power_kernel *kernel;
    uint32_t lanes, sms;
} power_load;

/* Each kernel at several counts of lanes and SMs. False past the last. */
bool power_load_at(size_t index, const gpu_scale *gpu, power_load *load);

bool power_load_runs_on(power_load load, const wf_params *gpu);

typedef struct {
    power_load load;
    target *where;
    uint64_t memory, bytes, texture, results;
} loaded_power;

bool power_load_prepare(loaded_power *self, power_load load, target *where, wf_error *error);

/* Queues a launch of so many turns of its loop. */
bool power_load_start(const loaded_power *self, uint32_t turns, wf_error *error);

/* What the simulator counts in one turn, once the caches have settled. */
bool power_load_count(power_load load, const wf_params *gpu, double per_turn[WF_COUNTER_COUNT],
                      wf_error *error);

#endif
