/* The first values of global and constant variables. */
#include "ptx/parser.h"

static bool parse_scalar(parser *self, term *value) {
    uint32_t elements = 0;
    if (!accept_if(self, span_is(self->token.text, "generic")))
        return parse_term(self, value, &elements);
    uint64_t added = 0;
    if (!expect_mark(self, '(') || !parse_term(self, value, &elements) || !expect_mark(self, ')') ||
        (at_mark(self, '+') && !parse_integer_expression(self, &added)))
        return false;
    value->value += added;
    return true;
}

/* A value, or one byte of it: 0xff00(value). */
static bool parse_value(parser *self, initializer *parsed) {
    if (!parse_scalar(self, &parsed->value))
        return false;
    uint64_t mask = parsed->value.value;
    if (parsed->value.kind != TERM_INTEGER || !accept_mark(self, '('))
        return true;
    parsed->shift_bits = (uint8_t)(mask ? __builtin_ctzll(mask) : 0);
    if (mask >> parsed->shift_bits != 0xff || type_bytes(parsed->type) != 1)
        return wf_fail(self->error, WF_BAD_INPUT, "a mask takes one byte, for a variable of bytes");
    return parse_scalar(self, &parsed->value) && expect_mark(self, ')');
}

/* Of one entry of the braces at a depth, counted from 1. */
static uint64_t entry_bytes(const variable *owner, const extents *shape, uint32_t depth) {
    uint64_t bytes = type_bytes(owner->type);
    for (uint32_t i = depth; i < shape->count; i++)
        bytes *= shape->of[i];
    return WF_MAX(bytes, 1);
}

bool parse_initializers(parser *self, const extents *shape) {
    uint32_t index = (uint32_t)self->result->variables.count - 1, depth = 0;
    variable *owner = &self->result->variables.items[index];
    uint64_t offset = 0;
    do {
        while (accept_mark(self, '{'))
            depth++;
        initializer parsed = {index, offset, owner->type, 0, {.kind = TERM_NAME}};
        if (!parse_value(self, &parsed))
            return false;
        if (!WF_PUSH(self->result->initializers, parsed))
            return wf_fail_memory(self->error);
        offset += type_bytes(owner->type);
        /* The rest of a short row is zeros. */
        while (depth > 0 && accept_mark(self, '}'))
            if (--depth > 0)
                offset = wf_round_up(offset, entry_bytes(owner, shape, depth));
    } while (depth > 0 && accept_mark(self, ','));
    if (depth > 0)
        return fail_expecting(self, "\"}\"");
    if (owner->bytes && offset > owner->bytes)
        return wf_fail(self->error, WF_BAD_INPUT, "%.*s has more values than elements",
                       SPAN_ARGUMENTS(owner->name));
    owner->bytes = WF_MAX(owner->bytes, offset);
    return true;
}
