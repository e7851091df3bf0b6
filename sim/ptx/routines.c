/* The call graph of one kernel. */
#include "ptx/lowering.h"

#include <stdlib.h>

enum { ROUTINE_LIMIT = 4096 };

bool is_call(const statement *next) {
    return span_is(next->mnemonic, "call") || span_is(next->mnemonic, "call.uni");
}

/* It comes after any results, which are variables. */
const term *callee_of(const function *caller, const statement *call) {
    for (uint32_t i = 0; i < call->term_count; i++) {
        const term *next = &caller->terms.items[call->first_term + i];
        if (next->position != GUARD_POSITION && next->kind != TERM_VARIABLE)
            return next;
    }
    return NULL;
}

static bool has_address_taken(const syntax *module, uint32_t function_index) {
    for (size_t i = 0; i < module->initializers.count; i++)
        if (module->initializers.items[i].value.kind == TERM_FUNCTION &&
            module->initializers.items[i].value.index == function_index)
            return true;
    for (const function *user = module->functions.items;
         user < module->functions.items + module->functions.count; user++) {
        for (const statement *next = user->statements.items;
             next < user->statements.items + user->statements.count; next++) {
            const term *last =
                next->term_count ? &user->terms.items[next->first_term + next->term_count - 1] : NULL;
            if (last && last->kind == TERM_FUNCTION && last->index == function_index && !is_call(next))
                return true;
        }
    }
    return false;
}

bool may_call(const syntax *module, const function *caller, const statement *call, uint32_t function_index) {
    const function *callee = &module->functions.items[function_index];
    uint32_t formal = callee->first_result, end = callee->first_parameter + callee->parameter_count;
    if (!callee->is_defined || callee->is_kernel)
        return false;
    for (uint32_t i = 0; i < call->term_count; i++) {
        const term *actual = &caller->terms.items[call->first_term + i];
        if (actual->kind == TERM_VARIABLE &&
            (formal == end ||
             module->variables.items[formal++].bytes != module->variables.items[actual->index].bytes))
            return false;
    }
    return formal == end && has_address_taken(module, function_index);
}

routine *routine_of(const lowering *self, const function *source) {
    for (size_t i = 0; i < self->routines.count; i++)
        if (self->routines.items[i].source == source)
            return &self->routines.items[i];
    return NULL;
}

static bool add_callee(lowering *self, size_t caller, const function *callee) {
    const routine *known = routine_of(self, callee);
    uint32_t index = (uint32_t)(known ? (size_t)(known - self->routines.items) : self->routines.count);
    return (known || WF_PUSH(self->routines, (routine){.source = callee})) &&
           WF_PUSH(self->routines.items[caller].callees, index);
}

static bool add_callees(lowering *self, size_t caller) {
    const function *source = self->routines.items[caller].source;
    for (const statement *next = source->statements.items;
         next < source->statements.items + source->statements.count; next++) {
        const term *named = is_call(next) ? callee_of(source, next) : NULL;
        for (uint32_t i = 0; named && i < self->module->functions.count; i++) {
            const function *callee = &self->module->functions.items[i];
            bool is_called = named->kind == TERM_FUNCTION
                                 ? named->index == i && callee->is_defined && !callee->is_kernel
                                 : may_call(self->module, source, next, i);
            if (is_called && !add_callee(self, caller, callee))
                return false;
        }
    }
    return true;
}

static bool find_recursion(lowering *self) {
    size_t count = self->routines.count;
    uint32_t *reached_from = calloc(2 * count + 1, sizeof *reached_from), *stack = reached_from + count;
    for (uint32_t start = 1; reached_from && start < count; start++) {
        size_t depth = 0;
        for (stack[depth++] = start; depth > 0;) {
            const routine *caller = &self->routines.items[stack[--depth]];
            for (size_t i = 0; i < caller->callees.count; i++) {
                if (reached_from[caller->callees.items[i]] != start)
                    stack[depth++] = caller->callees.items[i];
                reached_from[caller->callees.items[i]] = start;
            }
        }
        self->routines.items[start].is_recursive = reached_from[start] == start;
    }
    bool ok = reached_from;
    free(reached_from);
    return ok;
}

void find_routines(lowering *self, const function *kernel) {
    bool ok = WF_PUSH(self->routines, (routine){.source = kernel});
    for (size_t caller = 0; ok && caller < self->routines.count && self->routines.count <= ROUTINE_LIMIT;
         caller++)
        ok = add_callees(self, caller);
    if (self->routines.count > ROUTINE_LIMIT)
        lowering_fail(self, "it reaches more than the limit of %d functions", ROUTINE_LIMIT);
    else if (!ok || !find_recursion(self))
        lowering_fail(self, "out of memory");
}
