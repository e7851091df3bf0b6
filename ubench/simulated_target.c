#include "ubench/search_cache.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    target interface;
    wf_device *device;
    search_cache *cache; /* this and the next are NULL outside a search */
    warm_start *warming;
    wf_program *own_program;
    const wf_module *module;
    const wf_kernel *kernel;
    wf_params params;
    uint64_t finished_cycle;
    wf_counters last_counters;
} simulated;

static wf_device *device_of(target *self) {
    return ((simulated *)self)->device;
}

static bool load_kernel(target *interface, const char *ptx, const char *kernel, wf_error *error) {
    simulated *self = (simulated *)interface;
    const wf_program *program = self->cache ? search_cache_find_program(self->cache, ptx) : NULL;
    if (!program) {
        wf_program_free(self->own_program);
        program = self->own_program = wf_program_parse(ptx, "benchmark.ptx", WF_LANES_FASTEST, error);
        if (program && self->cache && search_cache_keep_program(self->cache, ptx, self->own_program))
            self->own_program = NULL;
    }
    wf_kernel_info info;
    if (!program || !(self->kernel = wf_program_kernel(program, kernel, error)) ||
        !wf_kernel_describe_on(self->kernel, &self->params, (wf_cubin_facts){0}, &info, error))
        return false;
    interface->code_bytes = (uint64_t)info.machine_instructions * interface->scale.instruction_bytes;
    return (self->module = wf_device_load(self->device, program, error));
}

static bool find_variable(target *interface, const char *name, uint64_t *address, wf_error *error) {
    return wf_module_variable(((simulated *)interface)->module, name, address, &(uint64_t){0}, error);
}

static bool make_texture(target *self, uint64_t address, uint64_t bytes, uint64_t *texture, wf_error *error) {
    wf_texture words = wf_texture_of_words(address, bytes);
    return wf_device_create_texture(device_of(self), &words, texture, error);
}

static bool allocate(target *self, uint64_t bytes, uint64_t *address, wf_error *error) {
    return wf_device_allocate(device_of(self), bytes, address, error);
}

static bool write_memory(target *self, uint64_t address, const void *from, size_t bytes, wf_error *error) {
    return wf_device_write(device_of(self), address, from, bytes, error);
}

static bool read_memory(target *self, uint64_t address, void *to, size_t bytes, wf_error *error) {
    return wf_device_read(device_of(self), address, to, bytes, error);
}

static wf_launch launch_on(const simulated *self, const target_launch *launch) {
    return (wf_launch){
        .module = self->module,
        .kernel = self->kernel,
        .grid = {launch->blocks, 1, 1},
        .block = {launch->threads, 1, 1},
        .arguments = launch->arguments,
        .argument_count = launch->argument_count,
        .dynamic_shared_bytes = launch->shared_bytes,
        .opt_in = launch->opt_in,
        .carveout = launch->carveout,
        .keeps_l1 = launch->keeps_l1,
    };
}

static bool find_residency(target *self, const target_launch *launch, uint32_t *blocks, wf_error *error) {
    wf_launch wanted = launch_on((simulated *)self, launch);
    return (*blocks = wf_device_check_launch(device_of(self), &wanted, error));
}

static bool start(target *self, const target_launch *launch, wf_error *error) {
    wf_launch wanted = launch_on((simulated *)self, launch);
    return wf_device_launch(device_of(self), &wanted, &((simulated *)self)->last_counters, error);
}

static bool finish(target *interface, double *seconds, wf_error *error) {
    (void)error;
    simulated *self = (simulated *)interface;
    *seconds = (double)(wf_device_cycle(self->device) - self->finished_cycle) /
               self->params.gpu_core_clock_mhz / 1e6;
    self->finished_cycle = wf_device_cycle(self->device);
    return true;
}

static void close_target(target *interface) {
    simulated *self = (simulated *)interface;
    for (wf_completion unused; wf_device_take_unfinished(self->device, &unused);)
        continue;
    wf_device_free(self->device);
    wf_program_free(self->own_program);
    free(self);
}

static bool allocate_computed(target *self, uint64_t bytes, wf_computed_memory contents, uint64_t *address,
                              wf_error *error) {
    return wf_device_allocate_computed(device_of(self), bytes, contents, address, error);
}

static void make_scratch(target *self, uint64_t address) {
    wf_device_make_scratch(device_of(self), address);
}

static void warm(target *interface, const wf_walk *walk) {
    simulated *self = (simulated *)interface;
    if (self->warming)
        warm_start_warm(self->warming, self->device, walk);
    else
        wf_device_warm(self->device, walk);
}

static void announce(target *interface, const wf_walk *loads, uint64_t written_address) {
    simulated *self = (simulated *)interface;
    if (self->warming)
        warm_start_announce(self->warming, self->device, loads, written_address);
}

static void warm_pass(target *self, const wf_pass *pass) {
    wf_device_warm_pass(device_of(self), pass);
}

static const wf_counters *last_counters(target *self) {
    return &((simulated *)self)->last_counters;
}

static bool can_sample(const target *self) {
    return wf_caches_are_plain_lru(&((const simulated *)self)->params);
}

gpu_scale scale_of_config(const wf_params *params) {
    return (gpu_scale){params->gpu_sm_count,
                       params->sm_max_threads,
                       params->fetch_instruction_bytes,
                       params->l2_size_bytes,
                       WF_MIB(params->dram_size_mib),
                       (uint32_t)lround(10 * params->gpu_compute_capability)};
}

target *observed_target(const wf_params *params, wf_observer observer, wf_error *error) {
    static const target_short_cuts short_cuts = {allocate_computed, make_scratch,  warm,      announce,
                                                 warm_pass,         last_counters, can_sample};
    /* A table may come from a card with more memory than the config has, which changes no time. */
    wf_params roomy = *params;
    wf_param_put(&roomy, WF_P_dram_size_mib, wf_param_table[WF_P_dram_size_mib].max);
    /* Only a benchmark's own warm-up decides what is cached. */
    roomy.l2_filled_by_copies = false;

    wf_device *device = wf_device_create_with(&roomy, &(wf_device_options){.observer = observer}, error);
    simulated *self = device ? malloc(sizeof *self) : NULL;
    if (!self) {
        if (device)
            wf_error_set(error, WF_SYSTEM, "out of memory");
        wf_device_free(device);
        return NULL;
    }
    *self = (simulated){
        .interface = {scale_of_config(params), 0, &short_cuts, load_kernel, find_variable, allocate,
                      make_texture, write_memory, read_memory, find_residency, start, finish, close_target},
        .params = roomy,
        .device = device,
    };
    return &self->interface;
}

target *simulated_target(const wf_params *params, wf_error *error) {
    return observed_target(params, (wf_observer){0}, error);
}

target *searching_target(const wf_params *params, search_cache *cache, warm_start *warming, wf_error *error) {
    simulated *self = (simulated *)simulated_target(params, error);
    if (!self)
        return NULL;
    self->cache = cache;
    self->warming = warming;
    return &self->interface;
}
