#include "ptx/parser.h"

#include <stdlib.h>

static bool parse_parameters(parser *self) {
    if (!accept_mark(self, '(') || accept_mark(self, ')'))
        return true;
    do {
        if (!parse_declaration(self, false, true))
            return false;
    } while (accept_mark(self, ','));
    return expect_mark(self, ')');
}

static bool parse_block_shape(parser *self, uint32_t shape[3]) {
    shape[1] = shape[2] = 1;
    for (unsigned axis = 0; axis == 0 || (axis < 3 && accept_mark(self, ',')); axis++)
        if (!expect_count(self, &shape[axis]))
            return false;
    return true;
}

static bool parse_tuning_directive(parser *self, function *owner) {
    uint32_t hint = 0;
    if (accept_directive(self, "reqntid"))
        return parse_block_shape(self, owner->required_block);
    if (accept_directive(self, "maxntid"))
        return parse_block_shape(self, owner->max_block);
    if (accept_directive(self, "maxnreg"))
        return expect_count(self, &owner->max_registers);
    if (accept_directive(self, "minnctapersm") || accept_directive(self, "maxnctapersm"))
        return expect_count(self, &hint);
    if (accept_directive(self, "pragma"))
        return skip_past(self, ';');
    if (accept_directive(self, "noreturn"))
        return true;
    /* Such as those for clusters; only this function is refused. */
    owner->unsupported_directive = self->token.text;
    do
        lexer_next(&self->token);
    while (self->token.kind == TOKEN_NUMBER || at_mark(self, ','));
    return true;
}

static void function_release(function *self) {
    free(self->registers.items);
    free(self->statements.items);
    free(self->terms.items);
}

/* A prototype and its definition share an index, which the body can already refer to. */
static bool find_index(parser *self, span name, size_t *index) {
    const name_entry *earlier = names_find(&self->names, name);
    bool is_new = !earlier || earlier->kind != TERM_FUNCTION;
    *index = is_new ? self->result->functions.count : earlier->index;
    return (!is_new || WF_PUSH(self->result->functions, (function){0}) || wf_fail_memory(self->error)) &&
           declare(self, name, TERM_FUNCTION, *index, 0);
}

static bool parse_function_into(parser *self, function *next, size_t *index) {
    next->first_result = (uint32_t)self->result->variables.count;
    if (!parse_parameters(self) || !expect_name(self, &next->name) || !find_index(self, next->name, index))
        return false;
    next->first_parameter = (uint32_t)self->result->variables.count;
    if (!parse_parameters(self))
        return false;
    next->parameter_count = (uint32_t)self->result->variables.count - next->first_parameter;
    while (self->token.kind == TOKEN_DIRECTIVE)
        if (!parse_tuning_directive(self, next))
            return false;
    next->is_defined = !accept_mark(self, ';');
    return !next->is_defined || parse_body(self);
}

static bool parse_function(parser *self, bool is_kernel) {
    function next = {.is_kernel = is_kernel, .line = self->token.line};
    size_t outer_names = self->names.entries.count, index = 0;
    self->current = &next;
    bool ok = parse_function_into(self, &next, &index);
    self->current = NULL;
    if (ok && !self->result->functions.items[index].is_defined) {
        function_release(&self->result->functions.items[index]);
        self->result->functions.items[index] = next;
    } else {
        function_release(&next);
    }
    names_truncate(&self->names, outer_names);
    return ok && declare(self, next.name, TERM_FUNCTION, index, 0);
}

static bool parse_address_size(parser *self) {
    uint32_t bits = 0;
    return expect_count(self, &bits) &&
           (bits == 64 || wf_fail(self->error, WF_BAD_INPUT, "only .address_size 64 is supported"));
}

static bool parse_item(parser *self) {
    if (accept_directive(self, "target")) {
        if (self->token.text.length > 3 && strncmp(self->token.text.start, "sm_", 3) == 0)
            self->result->target = (uint32_t)strtoul(self->token.text.start + 3, NULL, 10);
        skip_line(self);
        return true;
    }
    if (at_directive(self, "version") || at_directive(self, "file")) {
        skip_line(self);
        return true;
    }
    if (accept_directive(self, "address_size"))
        return parse_address_size(self);
    if (accept_directive(self, "section"))
        return skip_past(self, '}');
    if (accept_directive(self, "pragma"))
        return skip_past(self, ';');

    bool is_extern = accept_directive(self, "extern");
    accept_if(self,
              at_directive(self, "visible") || at_directive(self, "weak") || at_directive(self, "common"));
    bool is_kernel = accept_directive(self, "entry");
    if (is_kernel || accept_directive(self, "func"))
        return parse_function(self, is_kernel);
    return parse_declaration(self, is_extern, false) && expect_mark(self, ';');
}

bool syntax_parse(syntax *self, const char *text, const char *file_name, wf_error *error) {
    *self = (syntax){0};
    parser state = {.result = self, .error = error};
    lexer_start(&state.token, text);
    bool ok = true;
    while (ok && state.token.kind != TOKEN_END)
        ok = parse_item(&state);
    free(state.names.entries.items);
    return ok || wf_fail_at(error, "%s:%u: ", file_name, state.token.line);
}

void syntax_release(syntax *self) {
    for (size_t i = 0; i < self->functions.count; i++)
        function_release(&self->functions.items[i]);
    free(self->functions.items);
    free(self->variables.items);
    free(self->initializers.items);
}
