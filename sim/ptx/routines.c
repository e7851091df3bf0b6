/* The call graph of one kernel. */
#include "ptx/lowering.h"

#include <stdlib.h>

enum { ROUTINE_LIMIT = 4096 };

call_parts parts_of_call(const function *caller, const statement *call) {
    call_parts parts = {0};
    for (uint32_t i = 0; i < call->term_count; i++) {
        const term *part = &caller->terms.items[call->first_term + i];
        term_list *list = parts.callee ? &parts.arguments : &parts.results;
        if (part->in_parentheses && list->count++ == 0)
            list->terms = part;
        if (!part->in_parentheses && part->position != GUARD_POSITION && !parts.callee)
            parts.callee = part;
    }
    return parts;
}

/* 0 where any size will do. */
static uint64_t bytes_of(const syntax *module, const function *owner, const term *value) {
    return value->kind == TERM_VARIABLE   ? module->variables.items[value->index].bytes
           : value->kind == TERM_REGISTER ? type_bytes(owner->registers.items[value->index])
                                          : 0;
}

bool call_fits(const syntax *module, const call_parts *call, const function *callee) {
    size_t parameters = callee->formals.count - callee->result_count;
    const term *last = parameters ? &callee->formals.items[callee->formals.count - 1] : NULL;
    bool is_variadic = last && last->kind == TERM_VARIABLE && bytes_of(module, callee, last) == 0;
    return call->results.count == callee->result_count &&
           (call->arguments.count == parameters || call->arguments.count + is_variadic == parameters);
}

bool may_call(const syntax *module, const function *caller, const call_parts *call, const function *callee) {
    if (!callee->is_defined || callee->is_kernel || !callee->has_address_taken ||
        !call_fits(module, call, callee))
        return false;
    for (unsigned i = 0; i < call->results.count + call->arguments.count; i++) {
        const term *actual = i < call->results.count ? &call->results.terms[i]
                                                     : &call->arguments.terms[i - call->results.count];
        uint64_t given = bytes_of(module, caller, actual),
                 taken = bytes_of(module, callee, &callee->formals.items[i]);
        if (given && taken && given != taken)
            return false;
    }
    return true;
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

static bool add_callees_of(lowering *self, size_t caller, const call_parts *call) {
    const function *functions = self->module->functions.items, *source = self->routines.items[caller].source;
    if (call->callee->kind == TERM_FUNCTION) {
        const function *callee = &functions[call->callee->index];
        return !callee->is_defined || callee->is_kernel || add_callee(self, caller, callee);
    }
    for (size_t i = 0; i < self->module->functions.count; i++)
        if (may_call(self->module, source, call, &functions[i]) && !add_callee(self, caller, &functions[i]))
            return false;
    return true;
}

static bool moves_stack_pointer(const statement *current) {
    return strncmp(current->mnemonic.start, "alloca.", 7) == 0 ||
           strncmp(current->mnemonic.start, "stack", 5) == 0;
}

static bool add_callees(lowering *self, size_t caller) {
    const function *source = self->routines.items[caller].source;
    for (size_t i = 0; i < source->statements.count; i++) {
        const statement *current = &source->statements.items[i];
        call_parts call = is_call(current) ? parts_of_call(source, current) : (call_parts){0};
        if (call.callee && !add_callees_of(self, caller, &call))
            return false;
        if (moves_stack_pointer(current) && !self->routines.items[caller].stack_pointer)
            self->routines.items[caller].stack_pointer = new_register(self, WIDTH_64);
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
