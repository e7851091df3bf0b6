/* A simulated GPU. Devices share nothing, so any number may run in one process, a thread each. */
#ifndef WARPFIT_DEVICE_H
#define WARPFIT_DEVICE_H

#include "warpfit/counters.h"
#include "warpfit/parameters.h"
#include "warpfit/program.h"

typedef struct wf_device wf_device;
typedef struct wf_module wf_module;

wf_device *wf_device_create(const wf_params *params, wf_error *error);
void wf_device_free(wf_device *self);

/* Gives a program's code and variables their place. The module lives as long as the device, and the program
 * must outlive its launches. */
const wf_module *wf_device_load(wf_device *self, const wf_program *program, wf_error *error);

/* Memory starts as zeros, and takes host memory only where it is written. */
bool wf_device_allocate(wf_device *self, uint64_t bytes, uint64_t *address, wf_error *error);
bool wf_device_release(wf_device *self, uint64_t address, wf_error *error);
bool wf_device_write(wf_device *self, uint64_t address, const void *from, size_t bytes, wf_error *error);
bool wf_device_read(wf_device *self, uint64_t address, void *to, size_t bytes, wf_error *error);

typedef struct {
    uint32_t x, y, z;
} wf_dim3;

/* What decides how many blocks fit on an SM. */
typedef struct {
    uint32_t threads, registers_per_thread, shared_bytes;
    bool opt_in; /* to more than shmem.per_block_bytes */
} wf_block_needs;

/* Blocks resident on one SM, or 0 and the limit that one block is past. `error` may be NULL. */
uint32_t wf_blocks_per_sm(const wf_params *params, wf_block_needs needs, wf_error *error);

typedef struct {
    const wf_module *module;
    const wf_kernel *kernel;
    wf_dim3 grid, block;
    const void *const *arguments; /* a pointer to each value */
    size_t argument_count;
    uint32_t dynamic_shared_bytes;
    bool opt_in;
    uint32_t registers_per_thread; /* 0 to estimate them from the PTX */
    bool prefers_carveout;
    uint32_t carveout_percent; /* of shmem.per_sm_bytes */
    bool keeps_l1;             /* goes on from the last launch, as if it were part of it */
} wf_launch;

/* Runs a kernel to its end. `counters` may be NULL. After a fault the device takes no more launches. */
bool wf_device_launch(wf_device *self, const wf_launch *wanted, wf_counters *counters, wf_error *error);

/* Two short cuts for very long benchmarks. */

/* Read-only memory whose 8-byte words are computed from their addresses when they are read. */
typedef struct {
    uint64_t (*word_at)(const void *context, uint64_t address);
    const void *context;
} wf_computed_memory;
bool wf_device_allocate_computed(wf_device *self, uint64_t bytes, wf_computed_memory contents,
                                 uint64_t *address, wf_error *error);

/* A run of loads by one thread that reads no address twice. */
typedef struct {
    void (*addresses)(const void *context, uint64_t first_load, uint32_t count, uint64_t *addresses);
    const void *context;
    uint64_t first_load, loads;
    uint32_t loads_per_line; /* at most this many fall in one line */
    bool skips_l1;
} wf_walk;

/* Leaves the caches as the walk would if it went on from the last launch on SM 0, but takes no time. */
void wf_device_warm(wf_device *self, const wf_walk *walk);

/* The cycles that an SM may run ahead of the others. Results do not depend on it, which a test checks by
 * setting it to 1. */
void wf_device_limit_window(wf_device *self, uint32_t cycles);

#endif
