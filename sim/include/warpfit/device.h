/* A simulated GPU. Devices share nothing, so any number may run in one process. */
#ifndef WARPFIT_DEVICE_H
#define WARPFIT_DEVICE_H

#include "warpfit/counters.h"
#include "warpfit/estimate.h"
#include "warpfit/observer.h"
#include "warpfit/parameters.h"
#include "warpfit/program.h"

typedef struct wf_device wf_device;
typedef struct wf_module wf_module;

/* What one kernel did in a stretch of time. A kernel's samples add up to its counters. */
typedef struct {
    void *tag;
    uint64_t start_cycle;
    double chip_share; /* below 1 where kernels overlap; it goes by the SMs that each held */
    wf_counters counters;
} wf_sample;

/* All zeros is a timed device that reports nothing. */
typedef struct {
    bool is_functional; /* the same results, with no timing: a launch takes no cycles */
    /* Every device address is the same address in this process, which pinned and managed memory need. Only
     * one device at a time can do that. */
    bool maps_to_host;
    /* Host threads that share the SMs of a timed kernel; 0 is 1. They change no result, and the functions
     * below are still called on the caller's thread. */
    uint32_t threads;
    void *context;                                                 /* for these, any of which may be NULL */
    void (*print)(void *context, const char *text, size_t length); /* a kernel's printf */
    void (*warn)(void *context, const char *message);
    /* Called many times a second while a kernel runs. */
    void (*progress)(void *context, const char *kernel, uint64_t blocks_done, uint64_t blocks,
                     uint64_t warp_instructions);
    /* Called for each running kernel after so many cycles, and whenever one starts or ends. */
    void (*sample)(void *context, const wf_sample *sample);
    uint64_t sample_cycles; /* 0 for no samples */
    wf_observer observer;
    bool skipped_launches_warm_l2; /* which slows them, and is of no use before a cold launch */
} wf_device_options;

wf_device *wf_device_create(const wf_params *params, wf_error *error);
wf_device *wf_device_create_with(const wf_params *params, const wf_device_options *options, wf_error *error);
void wf_device_free(wf_device *self);

/* Gives a program's code and variables their place. The module lives as long as the device, and the program
 * must outlive its launches. */
const wf_module *wf_device_load(wf_device *self, const wf_program *program, wf_error *error);

/* Finds a global or constant variable by its PTX name. */
bool wf_module_variable(const wf_module *self, const char *name, uint64_t *address, uint64_t *bytes,
                        wf_error *error);

/* Memory starts as zeros, and takes host memory only where it is written. */
bool wf_device_allocate(wf_device *self, uint64_t bytes, uint64_t *address, wf_error *error);
bool wf_device_release(wf_device *self, uint64_t address, wf_error *error);
bool wf_device_write(wf_device *self, uint64_t address, const void *from, size_t bytes, wf_error *error);
bool wf_device_read(wf_device *self, uint64_t address, void *to, size_t bytes, wf_error *error);

/* Addresses past the device's own memory, up to this much in all, are free for the host's. */
enum { WF_ADDRESS_SPACE_GIB = 256 };
void wf_device_mappable_range(const wf_device *self, uint64_t *start, uint64_t *end);

/* Makes the host's bytes an allocation there, until it is released. The address is as far into a free 2 MiB
 * page as they are into one of the host's pages. */
bool wf_device_map(wf_device *self, uint64_t address, void *on_host, uint64_t bytes, bool is_read_only,
                   wf_error *error);

/* Finds the allocation that holds an address. */
bool wf_device_allocation_at(const wf_device *self, uint64_t address, uint64_t *start, uint64_t *bytes);
uint64_t wf_device_allocated_bytes(const wf_device *self);

/* For a host that writes mapped memory itself. The first, before, makes a long write quicker. The second,
 * after, leaves in L2 what wf_device_write would have. */
void wf_device_expect_write(const wf_device *self, uint64_t address, uint64_t bytes);
void wf_device_note_write(wf_device *self, uint64_t address, uint64_t bytes);

/* The most that kernels can malloc; 8 MiB at first. */
void wf_device_set_heap_bytes(wf_device *self, uint64_t bytes);

/* The stack that each thread of later launches has for recursion and alloca; 1 KiB at first. */
void wf_device_set_stack_bytes(wf_device *self, uint32_t bytes);

typedef enum { WF_TEXEL_SIGNED, WF_TEXEL_UNSIGNED, WF_TEXEL_FLOAT } wf_texel_kind;
typedef enum { WF_WRAP, WF_CLAMP, WF_MIRROR, WF_BORDER } wf_addressing;

enum { WF_CUBEMAP_FACES = 6 };

/* Texels in device memory, row after row and slice after slice. The enums have CUDA's values. */
typedef struct {
    uint64_t address;
    uint32_t
        size[3]; /* in texels; the last in use counts layers, if the instruction has them; 0 or 1 if unused */
    uint64_t row_bytes;
    uint32_t channels, channel_bits; /* 1, 2 or 4 of 8, 16 or 32 */
    wf_texel_kind kind;
    wf_addressing addressing[3];
    float border[4];
    bool has_normalized_coordinates, filters_linearly, reads_normalized_floats;
    bool is_linear_memory; /* an index outside it reads zeros */
    uint32_t layers;       /* what txq gives as its array_size; a cubemap has six slices a layer */
} wf_texture;

/* Unsigned 32-bit words in linear memory. */
static inline wf_texture wf_texture_of_words(uint64_t address, uint64_t bytes) {
    return (wf_texture){.address = address,
                        .size = {(uint32_t)(bytes / 4)},
                        .row_bytes = bytes,
                        .channels = 1,
                        .channel_bits = 32,
                        .kind = WF_TEXEL_UNSIGNED,
                        .is_linear_memory = true};
}

/* The handle is what a kernel's tex instruction takes. Handles count from 1. */
bool wf_device_create_texture(wf_device *self, const wf_texture *texture, uint64_t *handle, wf_error *error);
bool wf_device_destroy_texture(wf_device *self, uint64_t handle, wf_error *error);

typedef struct {
    uint32_t x, y, z;
} wf_dim3;

/* The shared memory that a kernel would like carved out of a unified L1. It gets the next size that exists
 * and holds a block, and only the blocks that fit in that. */
typedef struct {
    bool is_preferred; /* else there is enough for full occupancy */
    uint32_t percent;  /* of shmem.per_sm_bytes */
} wf_carveout;

/* What decides how many blocks fit on an SM. */
typedef struct {
    uint32_t threads, registers_per_thread, shared_bytes;
    bool opt_in; /* to more than shmem.per_block_bytes */
    wf_carveout carveout;
} wf_block_needs;

/* Blocks resident on one SM, or 0 and the limit that one block is past. `error` may be NULL. */
uint32_t wf_blocks_per_sm(const wf_params *params, wf_block_needs needs, wf_error *error);

/* The blocks of a cluster run at once, each on another SM of one GPC, and can use each other's shared memory.
 */
enum { WF_PORTABLE_CLUSTER_BLOCKS = 8, WF_MOST_CLUSTER_BLOCKS = 16 };
typedef struct {
    wf_dim3 shape;        /* in blocks; zeros for what the kernel requires, or else for no clusters */
    bool is_not_portable; /* it may have more than WF_PORTABLE_CLUSTER_BLOCKS */
} wf_cluster_request;

/* Clusters resident on the whole GPU. */
uint32_t wf_resident_clusters(const wf_params *params, uint32_t blocks_per_sm, uint32_t cluster_blocks);

/* How a profiler treats a launch. Launches of different modes never overlap. */
typedef enum {
    WF_LAUNCH_PLAIN,
    WF_LAUNCH_SKIPPED, /* runs as in functional mode, and is not observed or sampled */
    WF_LAUNCH_ALONE,   /* overlaps no other */
    WF_LAUNCH_COLD,    /* the same, and starts with every cache and TLB empty */
} wf_launch_mode;

/* What a driver puts in %envreg3 to %envreg6. */
typedef struct {
    uint32_t words[4];
} wf_environment;

typedef struct {
    const wf_module *module;
    const wf_kernel *kernel;
    wf_dim3 grid, block;
    const void *const *arguments; /* a pointer to each value */
    size_t argument_count;
    uint32_t dynamic_shared_bytes;
    bool opt_in;
    uint32_t registers_per_thread; /* 0 to estimate them from the PTX */
    wf_carveout carveout;
    uint64_t
        grid_workspace;   /* of a cooperative launch: zeroed memory, which %envreg1 and %envreg2 point to */
    bool keeps_l1;        /* goes on from the last launch, as if it were part of it */
    uint64_t stream;      /* only a label, for an observer */
    uint32_t stack_bytes; /* of a thread, by the cubin; what the PTX does not account for is spills */
    wf_launch_mode mode;
    wf_environment environment;
    wf_cluster_request cluster;
    wf_estimate_request estimate; /* not with an observer */
} wf_launch;

/* Runs a kernel to its end, on a device that is running no other. `counters` may be NULL. */
bool wf_device_launch(wf_device *self, const wf_launch *wanted, wf_counters *counters, wf_error *error);

/* For kernels that overlap: start any number, then advance until each has finished. */

/* The blocks of a launch that one SM would hold, or 0 and why the device would not take it. It does nothing.
 */
uint32_t wf_device_check_launch(const wf_device *self, const wf_launch *wanted, wf_error *error);

/* False while kernels run that a launch of this mode may not overlap. */
bool wf_device_may_start(const wf_device *self, wf_launch_mode mode);

/* Starts a kernel at the device's present time, beside any that are running. It copies the arguments. */
bool wf_device_start(wf_device *self, const wf_launch *wanted, void *tag, wf_error *error);

typedef struct {
    bool has_finished; /* else the time asked for has come, and the rest is unset */
    void *tag;
    uint64_t start_cycle;
    wf_counters counters;
    wf_estimate estimate;
} wf_completion;

#define WF_FOREVER UINT64_MAX

/* Moves the device's time on, to the end of a kernel or to `until_cycle`, whichever is first. With no kernel
 * running and WF_FOREVER it does nothing. In functional mode any other time comes after a bounded amount of
 * work. */
bool wf_device_advance(wf_device *self, uint64_t until_cycle, wf_completion *completion, wf_error *error);

/* Whether it is known when the next kernel ends, as it is from the start for one that is estimated. */
bool wf_device_knows_next_end(const wf_device *self);

/* After an observer has stopped the device, gives each unfinished kernel in turn, with its counters so far.
 */
bool wf_device_take_unfinished(wf_device *self, wf_completion *completion);

uint64_t wf_device_cycle(const wf_device *self);

/* Short cuts for very long benchmarks. */

/* Read-only memory whose 8-byte words are computed from their addresses when they are read. */
typedef struct {
    uint64_t (*word_at)(const void *context, uint64_t address);
    const void *context;
} wf_computed_memory;
bool wf_device_allocate_computed(wf_device *self, uint64_t bytes, wf_computed_memory contents,
                                 uint64_t *address, wf_error *error);

/* Says that the values in an allocation do not matter from an address on. Its whole pages there then share
 * one page of the host's, which changes no time. */
void wf_device_make_scratch(wf_device *self, uint64_t address);

/* A run of loads by one thread that reads no address twice. */
typedef struct {
    void (*addresses)(const void *context, uint64_t first_load, uint32_t count, uint64_t *addresses);
    const void *context;
    uint64_t first_load, loads;
    uint32_t loads_per_line; /* at most this many fall in one line */
    bool skips_l1;
} wf_walk;

/* Leaves the caches as the walk would if it went on from the last launch on SM 0, but takes no time. No
 * prefetcher acts. */
void wf_device_warm(wf_device *self, const wf_walk *walk);

/* What the caches hold of all that the next launch will look at, if it runs on SM 0 the code of the launches
 * before, makes the loads of `next` and writes to one line. NULL if there was no timed launch, or when memory
 * runs out. */
typedef struct wf_snapshot wf_snapshot;
wf_snapshot *wf_device_take_snapshot(wf_device *self, const wf_walk *next, uint64_t written_address);
size_t wf_snapshot_bytes(const wf_snapshot *self);
void wf_snapshot_free(wf_snapshot *self);

/* Takes the place of warming, on a device that differs only in latencies and has run the same launches. */
void wf_device_restore_snapshot(wf_device *self, const wf_snapshot *snapshot);

/* Arrays that all SMs go through together, from their starts. */
typedef struct {
    uint64_t addresses[4], bytes; /* of each */
    unsigned count;
    bool writes_first; /* the others are read */
    bool has_ended;    /* else the next launch goes on with it, and DRAM gets no pause to clean L2 in */
} wf_pass;

/* Leaves L2 as the pass would, but takes no time. */
void wf_device_warm_pass(wf_device *self, const wf_pass *pass);

/* The cycles that an SM may run ahead of the others. Results do not depend on it, which a test checks by
 * setting it to 1. */
void wf_device_limit_window(wf_device *self, uint32_t cycles);

/* Later launches are compiled without these passes of the back end, a bit for each. Results do not depend on
 * it, except that a multiply and an add may be contracted. */
void wf_device_skip_passes(wf_device *self, uint32_t passes);

#endif
