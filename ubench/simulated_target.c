#include "ubench/program_cache.h"

#include <stdlib.h>

typedef struct {
    target interface;
    wf_device *device;
    program_cache *programs;
    wf_program *own_program;
    const wf_module *module;
    const wf_kernel *kernel;
} simulated;

static wf_device *device_of(target *self) {
    return ((simulated *)self)->device;
}

static bool load_kernel(target *interface, const char *ptx, const char *kernel, wf_error *error) {
    simulated *self = (simulated *)interface;
    const wf_program *program = self->programs ? program_cache_find(self->programs, ptx) : NULL;
    if (!program) {
        wf_program_free(self->own_program);
        program = self->own_program = wf_program_parse(ptx, "benchmark.ptx", WF_LANES_FASTEST, error);
        if (program && self->programs && program_cache_keep(self->programs, ptx, self->own_program))
            self->own_program = NULL;
    }
    if (!program || !(self->kernel = wf_program_kernel(program, kernel, error)))
        return false;
    interface->code_bytes =
        (uint64_t)wf_kernel_describe(self->kernel).machine_instructions * interface->instruction_bytes;
    return (self->module = wf_device_load(self->device, program, error));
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

static bool launch_kernel(target *interface, const target_launch *launch, wf_error *error) {
    simulated *self = (simulated *)interface;
    wf_launch wanted = {
        .module = self->module,
        .kernel = self->kernel,
        .grid = {launch->blocks, 1, 1},
        .block = {launch->threads, 1, 1},
        .arguments = launch->arguments,
        .argument_count = launch->argument_count,
        .dynamic_shared_bytes = launch->shared_bytes,
        .opt_in = launch->opt_in,
        .prefers_carveout = launch->prefers_carveout,
        .carveout_percent = launch->carveout_percent,
        .keeps_l1 = launch->keeps_l1,
    };
    return wf_device_launch(self->device, &wanted, NULL, error);
}

static void close_target(target *interface) {
    simulated *self = (simulated *)interface;
    wf_device_free(self->device);
    wf_program_free(self->own_program);
    free(self);
}

static bool allocate_computed(target *self, uint64_t bytes, wf_computed_memory contents, uint64_t *address,
                              wf_error *error) {
    return wf_device_allocate_computed(device_of(self), bytes, contents, address, error);
}

static void warm(target *self, const wf_walk *walk) {
    wf_device_warm(device_of(self), walk);
}

target *simulated_target(const wf_params *params, program_cache *programs, wf_error *error) {
    static const target_short_cuts short_cuts = {allocate_computed, warm};
    /* A table may come from a card with more memory than the config has, which changes no time. */
    wf_params roomy = *params;
    wf_param_put(&roomy, WF_P_dram_size_mib, wf_param_table[WF_P_dram_size_mib].max);
    /* Only a benchmark's own warm-up decides what is cached. */
    roomy.l2_filled_by_copies = false;

    wf_device *device = wf_device_create(&roomy, error);
    simulated *self = device ? malloc(sizeof *self) : NULL;
    if (!self) {
        if (device)
            wf_error_set(error, WF_SYSTEM, "out of memory");
        wf_device_free(device);
        return NULL;
    }
    *self = (simulated){
        .interface = {params->gpu_sm_count, params->fetch_instruction_bytes, 0, &short_cuts, load_kernel,
                      allocate, write_memory, read_memory, launch_kernel, close_target},
        .device = device,
        .programs = programs,
    };
    return &self->interface;
}
