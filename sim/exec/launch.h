/* What all threads of one launch share, and what the threads of one block share. */
#ifndef SIM_EXEC_LAUNCH_H
#define SIM_EXEC_LAUNCH_H

#include "backend/machine_code.h"
#include "exec/global_memory.h"

enum { MAX_BLOCK_THREADS = 1024, BLOCK_BARRIERS = 16 };
/* After the barriers that PTX numbers, each warpgroup has one. */
enum { ALL_BARRIERS = BLOCK_BARRIERS + MAX_BLOCK_THREADS / WARP_LANES / WARPGROUP_WARPS };

/* A device warns once of each. A warning is kept until its owner passes it to report_warnings. */
typedef enum { WARNING_OVERRUN, WARNING_EARLY_ACCUMULATOR, WARNING_KINDS } warning_kind;
typedef struct {
    wf_error by_kind[WARNING_KINDS];
} kernel_warnings;

/* What a device offers its kernels, with or without timing. */
typedef struct {
    wf_params params;
    wf_device_options options;
    global_memory memory;
    WF_ARRAY(wf_texture) textures; /* by handle less one; a destroyed one has no address */
    uint64_t heap_address, heap_bytes;
    allocation_list heap;
    uint32_t stack_bytes; /* that a GPU would give each thread */
    uint32_t skipped_passes;
    uint64_t launches;
    uint64_t ended_instructions; /* warp instructions of the kernels that are over */
    bool has_warned[WARNING_KINDS];
    /* Hears of each line of global memory that an untimed launch touches; may be NULL. */
    void (*touch_line)(void *device, line_number line, bool is_written);
} device_state;

static inline void report_warnings(device_state *device, const kernel_warnings *found) {
    for (warning_kind kind = 0; kind < WARNING_KINDS; kind++) {
        if (found->by_kind[kind].status == WF_OK || device->has_warned[kind])
            continue;
        device->has_warned[kind] = true;
        device->options.warn(device->options.context, found->by_kind[kind].message);
    }
}

typedef struct {
    const wf_kernel *kernel;
    const machine_code *code;
    device_state *device;
    const wf_params *params;
    global_memory *memory;
    uint32_t grid[3], block[3];
    uint32_t cluster[3], cluster_blocks; /* ones, unless it has clusters */
    bool has_clusters, has_ranks_in_addresses;
    uint32_t block_threads, block_warps;
    uint32_t dynamic_shared_bytes, shared_bytes;
    uint32_t shared_window_bytes; /* rounded up, as a GPU allocates it */
    uint32_t stack_limit_bytes;   /* to which a thread's local memory may grow */
    uint64_t block_count, grid_workspace;
    wf_environment environment;
    uint64_t serial; /* counts the device's launches from 1 */
    uint8_t *parameters;
    uint8_t *constants; /* each already copied to all 32 lanes */
    uint16_t thread_index[3][MAX_BLOCK_THREADS];
} launch;

/* The shape of a launch's clusters, or zeros. */
wf_dim3 cluster_shape_of(const wf_launch *request);

/* `variables_address` is where the program's global variables lie. The shape must have been checked. */
bool launch_init(launch *self, const wf_launch *request, const machine_code *code, device_state *device,
                 uint64_t variables_address, wf_error *error);
void launch_release(launch *self);
void launch_report_progress(const launch *self, uint64_t blocks_done, uint64_t warp_instructions);

typedef uint32_t block_warp_mask;

typedef struct {
    uint32_t arrived_warps;
    uint32_t expected_warps; /* 0 for all that have not exited */
    block_warp_mask waiting;
    uint16_t voters, yes_votes;
} block_barrier;

typedef struct {
    const launch *launch;
    const uint64_t *clock;
    uint8_t *shared;
    memory_span shared_span; /* the addresses of its own shared memory */
    kernel_warnings *warnings;
    /* Only without timing. */
    wf_counters *untimed_counters;
    const memory_span *spans; /* by a step's access_index: where the access went before */

    uint32_t index[3];
    uint32_t sm_index;
    uint32_t live_warps;
    uint32_t barriers_in_use; /* a bit for each that a warp has reached */
    block_barrier barriers[ALL_BARRIERS];
    block_barrier opened[ALL_BARRIERS]; /* as each was when it last opened, for bar.red */
    struct {
        lane_mask exited,
            odd_arrivals; /* the second have arrived at the cluster's barrier an odd number of times */
    } lanes[MAX_BLOCK_THREADS / WARP_LANES]; /* of each warp */
    block_warp_mask suspended;               /* those with lanes that sleep */
    uint32_t rank;                           /* in its cluster */
    /* How often each block has arrived at the cluster's barrier, as far as this one knows, and the least of
     * those. */
    uint32_t cluster_arrivals[WF_MOST_CLUSTER_BLOCKS], cluster_openings;
} block;

/* Where to put a warning, or NULL if nobody would hear of it. */
static inline wf_error *block_warning(const block *self, warning_kind kind) {
    const device_state *device = self->launch->device;
    wf_error *warning = &self->warnings->by_kind[kind];
    return device->options.warn && !device->has_warned[kind] && warning->status == WF_OK ? warning : NULL;
}

/* Starts the block with this number, counted along x first, cluster by cluster. Set its pointers and
 * `sm_index` before. */
void block_start(block *self, const launch *owner, uint64_t number);

/* These return the warps that a barrier now lets go. `waiting` is the arriving warp's bit, or 0. */
block_warp_mask block_open_barrier(block *self, uint32_t index);
block_warp_mask block_retire_warp(block *self);

static inline block_warp_mask block_open_if_complete(block *self, uint32_t index) {
    const block_barrier *barrier = &self->barriers[index];
    uint32_t expected_warps = barrier->expected_warps ? barrier->expected_warps : self->live_warps;
    return barrier->arrived_warps < expected_warps ? 0 : block_open_barrier(self, index);
}

static inline block_warp_mask block_arrive(block *self, uint32_t barrier, uint32_t expected_warps,
                                           block_warp_mask waiting) {
    self->barriers[barrier].arrived_warps++;
    self->barriers[barrier].expected_warps = expected_warps;
    self->barriers[barrier].waiting |= waiting;
    self->barriers_in_use |= 1U << barrier;
    return block_open_if_complete(self, barrier);
}

/* Call when lanes have arrived at the cluster's barrier or have exited. True if the block's own count of
 * arrivals has changed, which the others must then hear of. */
bool block_count_cluster_arrival(block *self);
void block_hear_of_arrivals(block *self, uint32_t rank, uint32_t arrivals);

/* The lanes of a warp that have arrived at that barrier since it last opened. */
static inline lane_mask block_lanes_at_cluster_barrier(const block *self, uint32_t warp) {
    return self->lanes[warp].odd_arrivals ^ (self->cluster_openings % 2 ? ALL_LANES : 0);
}

static inline uint32_t block_rank_of(const block *self, uint32_t shared_address) {
    return self->launch->has_ranks_in_addresses ? shared_address >> PEER_SHIFT : self->rank;
}

#endif
