/* A device as the host sees it: modules, memory and textures. */
#include "chip/device.h"

#include "exec/texture.h"
#include "memory/l2_warm.h"
#include "ptx/program.h"

#include <stdlib.h>
#include <string.h>

bool make_cold(wf_device *self) {
    device_state *state = &self->state;
    dispatcher_release(&self->blocks);
    memory_system_release(&self->memory_system);
    self->blocks = (dispatcher){.observer = &state->options.observer};
    self->memory_system = (memory_system){0};
    return state->options.is_functional ||
           (memory_system_init(&self->memory_system, &state->params, &state->memory) &&
            dispatcher_init(&self->blocks, &state->params, &self->memory_system.tlbs));
}

wf_device *wf_device_create_with(const wf_params *params, const wf_device_options *options, wf_error *error) {
    if (!wf_params_check(params, error))
        return NULL;
    wf_device *self = calloc(1, sizeof *self);
    if (self) {
        self->state = (device_state){.params = *params,
                                     .options = *options,
                                     .heap_bytes = WF_MIB(8),
                                     .stack_bytes = WF_KIB(1),
                                     .memory = {.capacity_bytes = WF_MIB(params->dram_size_mib),
                                                .maps_to_host = options->maps_to_host}};
        time_costs(self->timing, params);
        self->window_cycles = options->observer.keeps_in_step ? 1 : UINT32_MAX;
        if (options->skipped_launches_warm_l2 && !options->is_functional)
            self->state.touch_line = warm_touched_line;
        if (make_cold(self))
            return self;
    }
    wf_device_free(self);
    wf_error_set(error, WF_SYSTEM, "out of memory");
    return NULL;
}

wf_device *wf_device_create(const wf_params *params, wf_error *error) {
    return wf_device_create_with(params, &(wf_device_options){0}, error);
}

void wf_device_free(wf_device *self) {
    if (!self)
        return;
    for (wf_module *module = self->newest_module, *older = NULL; module; module = older) {
        older = module->older;
        free(module->launched.items);
        free(module);
    }
    thread_pool_free(self->thread_pool);
    dispatcher_release(&self->blocks);
    memory_system_release(&self->memory_system);
    global_memory_release(&self->state.memory);
    free(self->state.textures.items);
    free(self->window.awake.items);
    free(self->ordered.items);
    allocations_release(&self->state.heap);
    free(self);
}

static bool place_variables(wf_device *self, const wf_program *program, wf_module *module, wf_error *error) {
    uint64_t alignment = WF_MAX(program->variable_alignment, ALLOCATION_ALIGNMENT_BYTES);
    if (program->variable_bytes &&
        !wf_device_allocate(self, program->variable_bytes + alignment - ALLOCATION_ALIGNMENT_BYTES,
                            &module->variables_address, error))
        return false;
    module->variables_address = wf_round_up(module->variables_address, alignment);
    for (size_t i = 0; i < program->initial_values.count; i++) {
        initial_value first = program->initial_values.items[i];
        first.bits = (first.bits + (first.is_address ? module->variables_address : 0)) >> first.shift_bits;
        if (!global_memory_write(&self->state.memory, module->variables_address + first.offset, &first.bits,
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
    *module = (wf_module){.program = program, .older = self->newest_module};
    self->newest_module = module;
    return place_variables(self, program, module, error) ? module : NULL;
}

bool wf_module_variable(const wf_module *self, const char *name, uint64_t *address, uint64_t *bytes,
                        wf_error *error) {
    for (size_t i = 0; i < self->program->variables.count; i++) {
        const named_variable *variable = &self->program->variables.items[i];
        if (strcmp(variable->name, name) == 0) {
            *address = self->variables_address + variable->offset;
            *bytes = variable->bytes;
            return true;
        }
    }
    return wf_fail(error, WF_BAD_INPUT, "%s has no variable named %s", self->program->file_name, name);
}

bool wf_device_allocate(wf_device *self, uint64_t bytes, uint64_t *address, wf_error *error) {
    return global_memory_allocate(&self->state.memory, bytes, NULL, address, error);
}

bool wf_device_allocate_computed(wf_device *self, uint64_t bytes, wf_computed_memory contents,
                                 uint64_t *address, wf_error *error) {
    return global_memory_allocate(&self->state.memory, bytes, &contents, address, error);
}

bool wf_device_release(wf_device *self, uint64_t address, wf_error *error) {
    return global_memory_free(&self->state.memory, address, error);
}

bool wf_device_write(wf_device *self, uint64_t address, const void *from, size_t bytes, wf_error *error) {
    if (!global_memory_write(&self->state.memory, address, from, bytes, error))
        return false;
    wf_device_note_write(self, address, bytes);
    return true;
}

void wf_device_expect_write(const wf_device *self, uint64_t address, uint64_t bytes) {
    global_memory_expect_write(&self->state.memory, address, bytes);
}

void wf_device_note_write(wf_device *self, uint64_t address, uint64_t bytes) {
    if (bytes && self->state.params.l2_filled_by_copies && !self->state.options.is_functional)
        l2_fill_from_host(&self->memory_system.l2, address, bytes);
}

bool wf_device_read(wf_device *self, uint64_t address, void *to, size_t bytes, wf_error *error) {
    return global_memory_read(&self->state.memory, address, to, bytes, error);
}

void wf_device_mappable_range(const wf_device *self, uint64_t *start, uint64_t *end) {
    _Static_assert(WF_MIB(WF_ADDRESS_SPACE_GIB * 1024) / LINE_BYTES <= FIRST_CODE_LINE,
                   "data lies below code");
    *start = GLOBAL_BASE + self->state.memory.capacity_bytes;
    *end = GLOBAL_BASE + WF_MIB(WF_ADDRESS_SPACE_GIB * 1024);
}

bool wf_device_map(wf_device *self, uint64_t address, void *on_host, uint64_t bytes, bool is_read_only,
                   wf_error *error) {
    return global_memory_borrow(&self->state.memory, address, on_host, bytes, is_read_only, error);
}

bool wf_device_allocation_at(const wf_device *self, uint64_t address, uint64_t *start, uint64_t *bytes) {
    const used_range *held = global_memory_allocation(&self->state.memory, address);
    *start = held ? held->address : 0;
    *bytes = held ? held->bytes : 0;
    return held;
}

uint64_t wf_device_allocated_bytes(const wf_device *self) {
    return self->state.memory.allocated_bytes;
}

/* As in CUDA, the heap cannot change once it is in use. */
void wf_device_set_heap_bytes(wf_device *self, uint64_t bytes) {
    if (!self->state.heap_address)
        self->state.heap_bytes = bytes;
}

void wf_device_set_stack_bytes(wf_device *self, uint32_t bytes) {
    self->state.stack_bytes = bytes;
}

bool wf_device_create_texture(wf_device *self, const wf_texture *texture, uint64_t *handle, wf_error *error) {
    if (!texture_check(texture, &self->state.memory, error))
        return false;
    *handle = self->state.textures.count + 1;
    return WF_PUSH(self->state.textures, *texture) || wf_fail_memory(error);
}

bool wf_device_destroy_texture(wf_device *self, uint64_t handle, wf_error *error) {
    if (!texture_of_handle(&self->state, handle))
        return wf_fail(error, WF_BAD_INPUT, "%llu is not a texture object", (unsigned long long)handle);
    self->state.textures.items[handle - 1].address = 0;
    return true;
}

void wf_device_limit_window(wf_device *self, uint32_t cycles) {
    self->window_cycles = WF_MAX(cycles, 1);
}

void wf_device_skip_passes(wf_device *self, uint32_t passes) {
    self->state.skipped_passes = passes;
}
