#include "ptx/parser.h"

enum { REGISTER_LIMIT = 1 << 22, ALIGNMENT_LIMIT = 4096 };
#define VARIABLE_BYTES_LIMIT ((uint64_t)1 << 38)

static int space_at(const parser *self) {
    for (unsigned space = 0; space < SPACE_GENERIC; space++)
        if (at_directive(self, wf_choice_name(SPACE_NAMES, space).text))
            return (int)space;
    return -1;
}

bool at_declaration(const parser *self) {
    return self->token.kind == TOKEN_DIRECTIVE && (at_directive(self, "reg") || space_at(self) >= 0);
}

typedef struct {
    ptx_type type;
    uint32_t alignment, elements;
} attributes;

static bool parse_attributes(parser *self, attributes *result) {
    *result = (attributes){TYPE_NONE, 0, 1};
    bool describes_target = false; /* what follows .ptr is about the memory pointed to */
    while (self->token.kind == TOKEN_DIRECTIVE) {
        ptx_type type = type_named(self->token.text);
        uint32_t alignment = 0;
        if (accept_directive(self, "align")) {
            if (!expect_count(self, &alignment))
                return false;
            result->alignment = describes_target ? result->alignment : alignment;
        } else if (accept_directive(self, "attribute")) {
            if (!skip_past(self, ')'))
                return false;
        } else if (accept_directive(self, "v2")) {
            result->elements = 2;
        } else if (accept_directive(self, "v4")) {
            result->elements = 4;
        } else if (accept_if(self, type != TYPE_NONE)) {
            result->type = type;
        } else if (accept_if(self, at_directive(self, "ptr") || space_at(self) >= 0)) {
            describes_target = true;
        } else {
            break;
        }
    }
    if (result->alignment > ALIGNMENT_LIMIT)
        return wf_fail(self->error, WF_BAD_INPUT, "an alignment of %u is past the limit of %d",
                       result->alignment, ALIGNMENT_LIMIT);
    return result->type != TYPE_NONE || fail_expecting(self, "a type");
}

static bool parse_registers(parser *self, attributes kind) {
    span name;
    uint32_t count = 0;
    function *owner = self->current;
    if (!owner || kind.elements > 1)
        return wf_fail(self->error, WF_BAD_INPUT, "only scalar registers inside a function are supported");
    if (!expect_name(self, &name) ||
        (accept_mark(self, '<') && !(expect_count(self, &count) && expect_mark(self, '>'))))
        return false;
    if (owner->registers.count + count > REGISTER_LIMIT)
        return wf_fail(self->error, WF_BAD_INPUT, "more than the limit of %d registers", REGISTER_LIMIT);
    if (!declare(self, name, TERM_REGISTER, owner->registers.count, count))
        return false;
    for (uint32_t i = 0; i < WF_MAX(count, 1); i++)
        if (!WF_PUSH(owner->registers, kind.type))
            return wf_fail_memory(self->error);
    return true;
}

/* The values, with any braces, go one after another from `offset`. Returns their bytes in `bytes`. */
static bool parse_initializers(parser *self, ptx_type type, uint64_t offset, uint64_t *bytes) {
    int depth = 0;
    do {
        while (accept_mark(self, '{'))
            depth++;
        initializer next = {.offset = offset + *bytes, .type = type};
        bool is_generic = accept_if(self, span_is(self->token.text, "generic")) && accept_mark(self, '(');
        if (!parse_term(self, &next.value) || (is_generic && !expect_mark(self, ')')))
            return false;
        uint32_t added = 0;
        if (is_generic && accept_mark(self, '+') && !expect_count(self, &added))
            return false;
        next.value.value += added;
        if (!WF_PUSH(self->result->initializers, next))
            return wf_fail_memory(self->error);
        *bytes += type_bytes(type);
        while (depth > 0 && accept_mark(self, '}'))
            depth--;
    } while (depth > 0 && accept_mark(self, ','));
    return depth == 0 || fail_expecting(self, "\"}\"");
}

static bool parse_dimensions(parser *self, uint64_t *bytes) {
    while (accept_mark(self, '[')) {
        uint32_t count = 0;
        if (!(at_mark(self, ']') || expect_count(self, &count)) || !expect_mark(self, ']'))
            return false;
        if (__builtin_mul_overflow(*bytes, count, bytes) || *bytes > VARIABLE_BYTES_LIMIT)
            return wf_fail(self->error, WF_BAD_INPUT, "the array is larger than any device's memory");
    }
    return true;
}

static bool parse_variable(parser *self, ptx_space space, attributes kind, bool is_extern) {
    syntax *result = self->result;
    uint32_t element_bytes = WF_MAX(type_bytes(kind.type), 1) * kind.elements;
    span name = self->token.text;
    variable next = {name, space, element_bytes, WF_MAX(kind.alignment, element_bytes), 0, is_extern};
    if (!expect_name(self, &name) || !parse_dimensions(self, &next.bytes) ||
        !declare(self, name, TERM_VARIABLE, result->variables.count, 0))
        return false;
    if (space == SPACE_GLOBAL || space == SPACE_CONST) {
        next.offset = wf_round_up(result->variable_bytes, next.alignment);
        uint64_t given_bytes = 0;
        if (accept_mark(self, '=') && !parse_initializers(self, kind.type, next.offset, &given_bytes))
            return false;
        if (next.bytes && given_bytes > next.bytes)
            return wf_fail(self->error, WF_BAD_INPUT, "%.*s has more values than elements",
                           SPAN_ARGUMENTS(name));
        next.bytes = WF_MAX(next.bytes, given_bytes);
        result->variable_bytes = next.offset + next.bytes;
        result->constant_bytes += space == SPACE_CONST ? next.bytes : 0;
    }
    return WF_PUSH(result->variables, next) || wf_fail_memory(self->error);
}

bool parse_declaration(parser *self, bool is_extern, bool is_parameter) {
    int space = space_at(self);
    attributes kind;
    if (!accept_if(self, at_declaration(self)))
        return fail_expecting(self, "a declaration");
    if (!parse_attributes(self, &kind))
        return false;
    do {
        if (!(space < 0 ? parse_registers(self, kind)
                        : parse_variable(self, (ptx_space)space, kind, is_extern)))
            return false;
    } while (!is_parameter && accept_mark(self, ','));
    return true;
}
