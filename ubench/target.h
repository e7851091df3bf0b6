/* Where a benchmark runs. The same PTX goes to any target, and a benchmark learns nothing from it that a
 * driver would not tell. */
#ifndef UBENCH_TARGET_H
#define UBENCH_TARGET_H

#include "warpfit/device.h"

typedef struct target target;

typedef struct {
    uint32_t blocks, threads;
    const void *const *arguments;
    size_t argument_count;
    uint32_t shared_bytes;
    bool opt_in;
    bool prefers_carveout;
    uint32_t carveout_percent;
    bool keeps_l1; /* only where there are short cuts */
} target_launch;

/* What only a simulator can do; see warpfit/device.h. A benchmark must give the same result without. */
typedef struct {
    bool (*allocate_computed)(target *self, uint64_t bytes, wf_computed_memory contents, uint64_t *address,
                              wf_error *error);
    void (*warm)(target *self, const wf_walk *walk);
} target_short_cuts;

/* A target serves one point: a simulated one starts with cold caches. Closing it frees all that was loaded or
 * allocated. */
struct target {
    uint32_t sm_count, instruction_bytes;
    uint64_t code_bytes;                 /* of the loaded kernel, once assembled */
    const target_short_cuts *short_cuts; /* or NULL */

    bool (*load)(target *self, const char *ptx, const char *kernel, wf_error *error);
    bool (*allocate)(target *self, uint64_t bytes, uint64_t *address, wf_error *error);
    bool (*write)(target *self, uint64_t address, const void *from, size_t bytes, wf_error *error);
    bool (*read)(target *self, uint64_t address, void *to, size_t bytes, wf_error *error);
    /* Runs the loaded kernel to its end. */
    bool (*launch)(target *self, const target_launch *launch, wf_error *error);
    void (*close)(target *self);
};

/* Decoded kernels, kept for simulated targets that will load the same text again. Threads may share it. */
typedef struct program_cache program_cache;
program_cache *program_cache_create(void);
void program_cache_free(program_cache *self);

/* `programs` may be NULL. */
target *simulated_target(const wf_params *params, program_cache *programs, wf_error *error);

#endif
