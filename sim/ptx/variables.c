#include "ptx/variables.h"

#include <stdlib.h>

static bool add_initial_value(wf_program *self, const syntax *module, const initializer *given,
                              wf_error *error) {
    const variable *owner = &module->variables.items[given->variable];
    if (owner->refusal)
        return true;
    initial_value added = {.offset = owner->offset + given->offset,
                           .bytes = (uint8_t)type_bytes(given->type),
                           .shift_bits = given->shift_bits};
    added.is_address = given->value.kind == TERM_VARIABLE;
    if (added.is_address)
        added.bits = module->variables.items[given->value.index].offset + given->value.value;
    else if (!term_as_bits(&given->value, given->type, &added.bits))
        return wf_fail(error, WF_BAD_INPUT, "%s: \"%.*s\" cannot be a variable's first value",
                       self->file_name, SPAN_ARGUMENTS(given->value.text));
    return WF_PUSH(self->initial_values, added) || wf_fail_memory(error);
}

static bool add_variable(wf_program *self, const variable *given) {
    if (!is_in_global_memory(given) || given->refusal)
        return true;
    named_variable added = {strndup(given->name.start, given->name.length), given->offset, given->bytes};
    if (added.name && WF_PUSH(self->variables, added))
        return true;
    free(added.name);
    return false;
}

bool program_add_variables(wf_program *self, const syntax *module, wf_error *error) {
    bool ok = true;
    self->variable_bytes = module->variable_bytes;
    self->variable_alignment = module->variable_alignment;
    for (size_t i = 0; ok && i < module->variables.count; i++)
        ok = add_variable(self, &module->variables.items[i]) || wf_fail_memory(error);
    for (size_t i = 0; ok && i < module->initializers.count; i++)
        ok = add_initial_value(self, module, &module->initializers.items[i], error);
    return ok;
}
