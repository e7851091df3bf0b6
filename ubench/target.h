/* Where a benchmark runs. The same PTX goes to any target, and a benchmark learns nothing from it that a
 * driver would not tell. */
#ifndef UBENCH_TARGET_H
#define UBENCH_TARGET_H

#include "warpfit/device.h"

#define PTX_HEADER ".version 7.0\n.target sm_70\n.address_size 64\n"
/* For what came with Hopper, and for what only Hopper has. */
#define HOPPER_HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
#define ONLY_HOPPER_HEADER ".version 8.0\n.target sm_90a\n.address_size 64\n"
enum { HOPPER = 90 };

typedef struct target target;

/* What a driver tells of a GPU's size. */
typedef struct {
    uint32_t sm_count, sm_threads, instruction_bytes;
    uint64_t l2_bytes, free_bytes;
    uint32_t architecture; /* 75 for compute capability 7.5 */
} gpu_scale;

gpu_scale scale_of_config(const wf_params *params);

typedef struct {
    uint32_t blocks, threads;
    const void *const *arguments;
    size_t argument_count;
    uint32_t shared_bytes;
    bool opt_in;
    wf_carveout carveout;
    uint32_t followers; /* launches that are timed with it, back to back */
    bool keeps_l1;      /* only where there are short cuts */
} target_launch;

/* What only a simulator can do; see warpfit/device.h. A benchmark must give the same result without. */
typedef struct {
    bool (*allocate_computed)(target *self, uint64_t bytes, wf_computed_memory contents, uint64_t *address,
                              wf_error *error);
    void (*make_scratch)(target *self, uint64_t address);
    void (*warm)(target *self, const wf_walk *walk);
    /* Call before every launch that follows `warm`, with what it will load and write, or before none. A
     * search can then leave the warming out when it comes back to the point. */
    void (*announce)(target *self, const wf_walk *loads, uint64_t written_address);
    void (*warm_pass)(target *self, const wf_pass *pass);
    const wf_counters *(*last_counters)(target *self);
    /* Whether a sample of a run's accesses stands for all of them, which takes LRU caches that do not
     * prefetch. */
    bool (*can_sample)(const target *self);
} target_short_cuts;

/* A target serves one point: a simulated one starts with cold caches. Closing it frees all that was loaded or
 * allocated. */
struct target {
    gpu_scale scale;
    uint64_t code_bytes;                 /* of the loaded kernel, once assembled */
    const target_short_cuts *short_cuts; /* or NULL */

    bool (*load)(target *self, const char *ptx, const char *kernel, wf_error *error);
    bool (*find_variable)(target *self, const char *name, uint64_t *address, wf_error *error);
    bool (*allocate)(target *self, uint64_t bytes, uint64_t *address, wf_error *error);
    /* Of 32-bit words; a target has at most one. */
    bool (*make_texture)(target *self, uint64_t address, uint64_t bytes, uint64_t *texture, wf_error *error);
    bool (*write)(target *self, uint64_t address, const void *from, size_t bytes, wf_error *error);
    bool (*read)(target *self, uint64_t address, void *to, size_t bytes, wf_error *error);
    /* The blocks of a launch that one SM would hold. */
    bool (*find_residency)(target *self, const target_launch *launch, uint32_t *blocks, wf_error *error);
    /* Queues a launch of the loaded kernel. */
    bool (*start)(target *self, const target_launch *launch, wf_error *error);
    /* Waits for the queued launches, and gives the time from the first one's start. */
    bool (*finish)(target *self, double *seconds, wf_error *error);
    void (*close)(target *self);
};

static inline bool target_can_sample(const target *self) {
    return self->short_cuts && self->short_cuts->can_sample(self);
}

/* Runs a launch to its end. `seconds` may be NULL. */
bool target_run(target *self, const target_launch *launch, double *seconds, wf_error *error);

/* Loads the kernel that `write` prints, after some header or after PTX_HEADER. */
bool target_load_after(target *self, const char *header, void (*write)(FILE *out, void *subject),
                       void *subject, const char *kernel, wf_error *error);
bool target_load_written(target *self, void (*write)(FILE *out, void *subject), void *subject,
                         const char *kernel, wf_error *error);

/* Fills memory with copies of a pattern, or of one word. */
bool target_repeat(target *self, uint64_t address, uint64_t bytes, const void *pattern, size_t pattern_bytes,
                   wf_error *error);
bool target_fill(target *self, uint64_t address, uint64_t bytes, uint32_t word, wf_error *error);

/* What a search keeps from point to point: decoded kernels and warmed caches. Threads may share it. */
typedef struct search_cache search_cache;
search_cache *search_cache_create(void);
void search_cache_free(search_cache *self);
void search_cache_drop_warm_starts(search_cache *self);

target *simulated_target(const wf_params *params, wf_error *error);
target *observed_target(const wf_params *params, wf_observer observer, wf_error *error);

#endif
