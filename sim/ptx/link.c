/* Makes one program of the modules that were parsed, as nvlink does for nvcc -rdc. */
#include "ptx/names.h"
#include "ptx/syntax.h"

#include <stdlib.h>

/* Where the uses of each function and each variable should point. */
typedef struct {
    name_table definitions; /* `count` is the linkage */
    uint32_t *functions, *variables;
} linker;

static bool offer(linker *self, span name, term_kind kind, size_t index, symbol_linkage linkage) {
    const name_entry *best = names_find(&self->definitions, name);
    return linkage <= LINKAGE_EXTERN || (best && best->count >= linkage) ||
           names_add(&self->definitions, (name_entry){name, kind, (uint32_t)index, .count = linkage});
}

static uint32_t definition_of(const linker *self, span name, term_kind kind, size_t index,
                              symbol_linkage linkage) {
    const name_entry *best = linkage == LINKAGE_PRIVATE ? NULL : names_find(&self->definitions, name);
    return best && best->kind == kind ? best->index : (uint32_t)index;
}

static bool choose_functions(linker *self, syntax *module) {
    function *functions = module->functions.items;
    for (size_t i = 0; i < module->functions.count; i++)
        if ((functions[i].is_defined || functions[i].alias.kind == TERM_FUNCTION) &&
            !offer(self, functions[i].name, TERM_FUNCTION, i, functions[i].linkage))
            return false;
    for (size_t i = 0; i < module->functions.count; i++) {
        uint32_t chosen = definition_of(self, functions[i].name, TERM_FUNCTION, i, functions[i].linkage);
        self->functions[i] =
            functions[chosen].alias.kind == TERM_FUNCTION ? functions[chosen].alias.index : chosen;
        functions[i].is_defined &= self->functions[i] == i;
    }
    return true;
}

/* A definition that loses is left as a declaration. */
static bool choose_variables(linker *self, syntax *module) {
    variable *variables = module->variables.items;
    for (size_t i = 0; i < module->variables.count; i++)
        if (!offer(self, variables[i].name, TERM_VARIABLE, i, variables[i].linkage))
            return false;
    for (size_t i = 0; i < module->variables.count; i++) {
        self->variables[i] = definition_of(self, variables[i].name, TERM_VARIABLE, i, variables[i].linkage);
        if (self->variables[i] != i)
            variables[i].linkage = LINKAGE_EXTERN;
        if (variables[i].linkage == LINKAGE_EXTERN && is_in_global_memory(&variables[i]))
            variables[i].refusal = "is defined in no module of the program";
    }
    return true;
}

static void redirect(const linker *self, syntax *module, term *use, bool takes_address) {
    if (use->kind == TERM_VARIABLE)
        use->index = self->variables[use->index];
    if (use->kind != TERM_FUNCTION)
        return;
    use->index = self->functions[use->index];
    module->functions.items[use->index].has_address_taken |= takes_address;
}

static void redirect_function(const linker *self, syntax *module, const function *user) {
    for (size_t i = 0; i < user->statements.count; i++) {
        const statement *current = &user->statements.items[i];
        for (uint32_t k = 0; k < current->term_count; k++) {
            term *use = &user->terms.items[current->first_term + k];
            redirect(self, module, use,
                     use->kind == TERM_FUNCTION && (!is_call(current) || use->in_parentheses));
        }
    }
}

static void redirect_initializer(const linker *self, syntax *module, initializer *given) {
    redirect(self, module, &given->value, true);
    const variable *pointed_to =
        given->value.kind == TERM_VARIABLE ? &module->variables.items[given->value.index] : NULL;
    if (pointed_to && (pointed_to->linkage == LINKAGE_EXTERN || !is_in_global_memory(pointed_to)))
        module->variables.items[given->variable].refusal =
            "starts as the address of something that the program does not define in global memory";
}

static void place_variables(syntax *module, ptx_space space) {
    for (size_t i = 0; i < module->variables.count; i++) {
        variable *declared = &module->variables.items[i];
        if (declared->space != space || declared->linkage == LINKAGE_EXTERN)
            continue;
        declared->offset = wf_round_up(module->variable_bytes, declared->alignment);
        module->variable_bytes = declared->offset + declared->bytes;
        module->variable_alignment = WF_MAX(module->variable_alignment, declared->alignment);
    }
}

bool syntax_link(syntax *self, wf_error *error) {
    linker state = {.functions = calloc(self->functions.count + 1, sizeof(uint32_t)),
                    .variables = calloc(self->variables.count + 1, sizeof(uint32_t))};
    bool ok = state.functions && state.variables && choose_functions(&state, self) &&
              choose_variables(&state, self);
    for (size_t i = 0; ok && i < self->functions.count; i++)
        redirect_function(&state, self, &self->functions.items[i]);
    for (size_t i = 0; ok && i < self->initializers.count; i++)
        redirect_initializer(&state, self, &self->initializers.items[i]);
    place_variables(self, SPACE_CONST);
    self->constant_bytes = self->variable_bytes;
    place_variables(self, SPACE_GLOBAL);
    free(state.definitions.entries.items);
    free(state.functions);
    free(state.variables);
    return ok || wf_fail_memory(error);
}
