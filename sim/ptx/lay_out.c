#include "ptx/lowering.h"

#include <stdlib.h>

#define UNPLACED UINT32_MAX

/* A frame here also holds what a GPU passes in registers, so this is far more than CUDA's 1 KiB. */
enum { RECURSION_STACK_BYTES = 32 << 10 };
enum { PARAMETER_LIMIT_BYTES = 32764, SHARED_LIMIT_BYTES = 4 << 20, LOCAL_LIMIT_BYTES = 512 << 10 };

static void place(lowering *self, uint32_t index, uint32_t *used_bytes, uint32_t limit_bytes) {
    const variable *next = &self->module->variables.items[index];
    uint64_t offset = wf_round_up(*used_bytes, next->alignment);
    if (offset + next->bytes > limit_bytes)
        lowering_fail(self, "its .%s variables take more than the limit of %u bytes",
                      wf_choice_name(SPACE_NAMES, next->space).text, limit_bytes);
    self->variable_offsets[index] = (uint32_t)offset;
    *used_bytes = self->failed ? 0 : (uint32_t)(offset + next->bytes);
}

bool is_in_frame(const lowering *self, uint32_t variable_index) {
    const function *kernel = self->routines.items[0].source;
    ptx_space space = self->module->variables.items[variable_index].space;
    return space == SPACE_LOCAL ||
           (space == SPACE_PARAM && variable_index - kernel->first_parameter >= kernel->parameter_count);
}

/* A call copies its arguments in 8-byte words. */
static void place_in_frame(lowering *self, routine *owner, uint32_t index) {
    owner->frame_bytes = (uint32_t)wf_round_up(owner->frame_bytes, 8);
    place(self, index, &owner->frame_bytes, LOCAL_LIMIT_BYTES);
}

/* The dynamic shared arrays all start where the static ones end, so they are placed in a second pass. */
static void place_those_used(lowering *self, routine *owner, bool dynamic) {
    wf_kernel *kernel = self->kernel;
    for (size_t i = 0; i < owner->source->terms.count; i++) {
        const term *use = &owner->source->terms.items[i];
        if (use->kind != TERM_VARIABLE || self->variable_offsets[use->index] != UNPLACED)
            continue;
        const variable *used = &self->module->variables.items[use->index];
        if (used->space == SPACE_SHARED && dynamic == (used->bytes == 0)) {
            if (dynamic)
                kernel->static_shared_bytes = (uint32_t)wf_round_up(kernel->static_shared_bytes, 16);
            place(self, use->index, &kernel->static_shared_bytes, SHARED_LIMIT_BYTES);
        } else if (is_in_frame(self, use->index)) {
            place_in_frame(self, owner, use->index);
        }
    }
}

static void place_parameters(lowering *self, routine *owner) {
    const function *source = owner->source;
    wf_kernel *kernel = self->kernel;
    for (uint32_t index = source->first_result; index < source->first_parameter + source->parameter_count;
         index++) {
        if (!source->is_kernel) {
            place_in_frame(self, owner, index);
            continue;
        }
        place(self, index, &kernel->parameter_bytes, PARAMETER_LIMIT_BYTES);
        kernel_parameter placed = {self->variable_offsets[index],
                                   (uint32_t)self->module->variables.items[index].bytes};
        if (!WF_PUSH(kernel->parameters, placed))
            lowering_fail(self, "out of memory");
    }
}

void lay_out_variables(lowering *self) {
    size_t table_bytes = (self->module->variables.count + 1) * sizeof *self->variable_offsets;
    self->variable_offsets = malloc(table_bytes);
    if (!self->variable_offsets) {
        lowering_fail(self, "out of memory");
        return;
    }
    memset(self->variable_offsets, 0xff, table_bytes);
    uint64_t stack_bytes = 0;
    bool recurses = false;
    for (routine *owner = self->routines.items; owner < self->routines.items + self->routines.count;
         owner++) {
        place_parameters(self, owner);
        place_those_used(self, owner, false);
        owner->frame_bytes = (uint32_t)wf_round_up(owner->frame_bytes, 16);
        stack_bytes += owner->frame_bytes;
        recurses |= owner->is_recursive;
    }
    for (size_t i = 0; i < self->routines.count; i++)
        place_those_used(self, &self->routines.items[i], true);
    if (stack_bytes > LOCAL_LIMIT_BYTES)
        lowering_fail(self, "its stack takes more than the limit of %d bytes", LOCAL_LIMIT_BYTES);
    self->kernel->local_bytes = (uint32_t)stack_bytes + (recurses ? RECURSION_STACK_BYTES : 0);
}
