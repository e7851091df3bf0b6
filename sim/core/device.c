/* A device as the host sees it: modules and memory. */
#include "core/device.h"

#include "ptx/program.h"

#include <stdlib.h>

wf_device *wf_device_create(const wf_params *params, wf_error *error) {
    if (!wf_params_check(params, error))
        return NULL;
    wf_device *self = calloc(1, sizeof *self);
    if (self) {
        self->params = *params;
        self->window_cycles = UINT32_MAX;
        self->sms = calloc(params->gpu_sm_count, sizeof(sm *));
        if (self->sms && shared_side_init(&self->shared, &self->params))
            return self;
    }
    wf_device_free(self);
    wf_error_set(error, WF_SYSTEM, "out of memory");
    return NULL;
}

void wf_device_free(wf_device *self) {
    if (!self)
        return;
    for (uint32_t i = 0; self->sms && i < self->params.gpu_sm_count; i++)
        sm_free(self->sms[i]);
    for (wf_module *module = self->newest_module, *older = NULL; module; module = older) {
        older = module->older;
        free(module);
    }
    shared_side_release(&self->shared);
    free(self->sms);
    free(self);
}

static bool place_variables(wf_device *self, const wf_program *program, wf_module *module, wf_error *error) {
    if (program->variable_bytes &&
        !wf_device_allocate(self, program->variable_bytes, &module->variables_address, error))
        return false;
    for (size_t i = 0; i < program->initial_values.count; i++) {
        initial_value first = program->initial_values.items[i];
        first.bits += first.is_address ? module->variables_address : 0;
        if (!global_memory_write(&self->shared.memory, module->variables_address + first.offset, &first.bits,
                                 first.bytes, error))
            return false;
    }
    return true;
}

const wf_module *wf_device_load(wf_device *self, const wf_program *program, wf_error *error) {
    wf_module *module = malloc(sizeof *module);
    if (!module) {
        wf_error_set(error, WF_SYSTEM, "out of memory");
        return NULL;
    }
    *module = (wf_module){.code_address = self->code_bytes, .older = self->newest_module};
    self->newest_module = module;
    self->code_bytes += (uint64_t)program->machine_instructions * self->params.fetch_instruction_bytes;
    return place_variables(self, program, module, error) ? module : NULL;
}

bool wf_device_allocate(wf_device *self, uint64_t bytes, uint64_t *address, wf_error *error) {
    return global_memory_allocate(&self->shared.memory, bytes, NULL, address, error);
}

bool wf_device_allocate_computed(wf_device *self, uint64_t bytes, wf_computed_memory contents,
                                 uint64_t *address, wf_error *error) {
    return global_memory_allocate(&self->shared.memory, bytes, &contents, address, error);
}

bool wf_device_release(wf_device *self, uint64_t address, wf_error *error) {
    return global_memory_free(&self->shared.memory, address, error);
}

bool wf_device_write(wf_device *self, uint64_t address, const void *from, size_t bytes, wf_error *error) {
    if (!global_memory_write(&self->shared.memory, address, from, bytes, error))
        return false;
    if (bytes && self->params.l2_filled_by_copies)
        l2_fill_from_host(&self->shared.l2, address, bytes);
    return true;
}

bool wf_device_read(wf_device *self, uint64_t address, void *to, size_t bytes, wf_error *error) {
    return global_memory_read(&self->shared.memory, address, to, bytes, error);
}

void wf_device_limit_window(wf_device *self, uint32_t cycles) {
    self->window_cycles = WF_MAX(cycles, 1);
}
