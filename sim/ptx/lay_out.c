#include "ptx/lowering.h"

#include <stdlib.h>

#define UNPLACED UINT32_MAX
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

/* The dynamic shared arrays all start where the static ones end, so they are placed in a second pass. */
static void place_those_used(lowering *self, bool dynamic) {
    wf_kernel *kernel = self->kernel;
    for (size_t i = 0; i < self->source->terms.count; i++) {
        const term *use = &self->source->terms.items[i];
        if (use->kind != TERM_VARIABLE || self->variable_offsets[use->index] != UNPLACED)
            continue;
        const variable *used = &self->module->variables.items[use->index];
        if (used->space == SPACE_SHARED && dynamic == (used->bytes == 0)) {
            if (dynamic)
                kernel->static_shared_bytes = (uint32_t)wf_round_up(kernel->static_shared_bytes, 16);
            place(self, use->index, &kernel->static_shared_bytes, SHARED_LIMIT_BYTES);
        } else if (used->space == SPACE_LOCAL) {
            place(self, use->index, &kernel->local_bytes, LOCAL_LIMIT_BYTES);
        }
    }
}

void lay_out_variables(lowering *self) {
    wf_kernel *kernel = self->kernel;
    size_t table_bytes = (self->module->variables.count + 1) * sizeof *self->variable_offsets;
    self->variable_offsets = malloc(table_bytes);
    if (!self->variable_offsets) {
        lowering_fail(self, "out of memory");
        return;
    }
    memset(self->variable_offsets, 0xff, table_bytes);
    for (uint32_t i = 0; i < self->source->parameter_count; i++) {
        uint32_t index = self->source->first_parameter + i;
        place(self, index, &kernel->parameter_bytes, PARAMETER_LIMIT_BYTES);
        kernel_parameter placed = {self->variable_offsets[index],
                                   (uint32_t)self->module->variables.items[index].bytes};
        if (!WF_PUSH(kernel->parameters, placed))
            lowering_fail(self, "out of memory");
    }
    place_those_used(self, false);
    place_those_used(self, true);
    kernel->local_bytes = (uint32_t)wf_round_up(kernel->local_bytes, 16);
}
