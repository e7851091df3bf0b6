#include "ptx/parser.h"

enum { NUMBERED_LIMIT = 1 << 22, ALIGNMENT_LIMIT = 1 << 23 };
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

symbol_linkage parse_linkage(parser *self) {
    return accept_directive(self, "extern")                                     ? LINKAGE_EXTERN
           : accept_directive(self, "visible")                                  ? LINKAGE_VISIBLE
           : accept_directive(self, "weak") || accept_directive(self, "common") ? LINKAGE_WEAK
                                                                                : LINKAGE_PRIVATE;
}

/* All that stands before the names. */
typedef struct {
    int space; /* -1 for registers */
    ptx_type type;
    uint32_t alignment, elements;
    symbol_linkage linkage;
    bool is_opaque, is_formal;
} attributes;

static bool parse_attributes(parser *self, attributes *result) {
    bool describes_target = false; /* what follows .ptr is about the memory pointed to */
    result->space = space_at(self);
    result->type = TYPE_NONE;
    result->elements = 1;
    if (!accept_if(self, at_declaration(self)))
        return fail_expecting(self, "a declaration");
    while (self->token.kind == TOKEN_DIRECTIVE) {
        ptx_type type = type_named(self->token.text);
        uint32_t alignment = 0;
        if (accept_directive(self, "align")) {
            if (!expect_count(self, &alignment))
                return false;
            result->alignment = describes_target ? result->alignment : alignment;
        } else if (accept_directive(self, "attribute")) {
            if (!skip_nested(self, '(', ')'))
                return false;
        } else if (at_directive(self, "v2") || at_directive(self, "v4") || at_directive(self, "v8")) {
            result->elements = (uint32_t)(self->token.text.start[1] - '0');
            lexer_next(&self->token);
        } else if (accept_if(self, type != TYPE_NONE)) {
            result->type = type;
        } else if (accept_directive(self, "texref") || accept_directive(self, "samplerref") ||
                   accept_directive(self, "surfref")) {
            result->type = TYPE_b64;
            result->is_opaque = true;
        } else if (accept_if(self, at_directive(self, "ptr") || space_at(self) >= 0)) {
            describes_target = true;
        } else {
            break;
        }
    }
    if (result->alignment > ALIGNMENT_LIMIT || result->alignment & (result->alignment - 1))
        return wf_fail(self->error, WF_BAD_INPUT,
                       "an alignment of %u is not a power of two up to the limit of %d", result->alignment,
                       ALIGNMENT_LIMIT);
    if (result->type == TYPE_b128) {
        result->type = TYPE_b64;
        result->elements *= 2;
    }
    return result->type != TYPE_NONE || fail_expecting(self, "a type");
}

/* A name, or name<N> for so many numbered ones. It declares them, as the next of their kind. */
static bool parse_names(parser *self, const attributes *kind, name_entry *names) {
    bool are_registers = kind->space < 0;
    if (are_registers && !self->current)
        return wf_fail(self->error, WF_BAD_INPUT, "a register is declared outside a function");
    *names = (name_entry){
        .kind = are_registers ? TERM_REGISTER : TERM_VARIABLE,
        .index = (uint32_t)(are_registers ? self->current->registers.count : self->result->variables.count),
        .elements = are_registers ? kind->elements : 1};
    if (!expect_name(self, &names->name) ||
        (accept_mark(self, '<') && !(expect_count(self, &names->count) && expect_mark(self, '>'))))
        return false;
    if (names->index + (uint64_t)names->count * names->elements > NUMBERED_LIMIT)
        return wf_fail(self->error, WF_BAD_INPUT, "more than the limit of %d %s", NUMBERED_LIMIT,
                       are_registers ? "registers" : "variables");
    for (uint32_t i = 0; kind->is_formal && i < names->elements; i++)
        if (!WF_PUSH(self->current->formals,
                     (term){.text = names->name, .kind = (term_kind)names->kind, .index = names->index + i}))
            return wf_fail_memory(self->error);
    return declare(self, *names);
}

static bool add_registers(parser *self, const attributes *kind, const name_entry *names) {
    for (uint32_t i = 0; i < WF_MAX(names->count, 1) * names->elements; i++)
        if (!WF_PUSH(self->current->registers, kind->type))
            return wf_fail_memory(self->error);
    return true;
}

static bool parse_dimensions(parser *self, extents *shape, uint64_t *bytes) {
    for (uint64_t sized_bytes = *bytes; accept_mark(self, '[');) {
        uint64_t count = 0;
        if (!(at_mark(self, ']') || parse_integer_expression(self, &count)) || !expect_mark(self, ']'))
            return false;
        if (shape->count == DIMENSION_LIMIT)
            return wf_fail(self->error, WF_BAD_INPUT, "more than the limit of %d dimensions",
                           DIMENSION_LIMIT);
        if (count > UINT32_MAX || __builtin_mul_overflow(sized_bytes, WF_MAX(count, 1), &sized_bytes) ||
            sized_bytes > VARIABLE_BYTES_LIMIT)
            return wf_fail(self->error, WF_BAD_INPUT, "the array is larger than any device's memory");
        *bytes *= count;
        shape->of[shape->count++] = (uint32_t)count;
    }
    return true;
}

static bool add_variables(parser *self, const attributes *kind, const name_entry *names) {
    uint32_t element_bytes = WF_MAX(type_bytes(kind->type), 1) * kind->elements;
    variable declared = {.name = names->name,
                         .space = (ptx_space)kind->space,
                         .type = kind->type,
                         .bytes = element_bytes,
                         .element_bytes = element_bytes,
                         .alignment = WF_MAX(kind->alignment, element_bytes),
                         .linkage = names->count ? LINKAGE_PRIVATE : kind->linkage,
                         .is_kernel_parameter = kind->is_formal && self->current->is_kernel,
                         .refusal = kind->is_opaque
                                        ? "is a texture, sampler or surface reference, which is not supported"
                                        : NULL};
    extents shape = {.count = 0};
    if (!parse_dimensions(self, &shape, &declared.bytes))
        return false;
    shape.of[shape.count++] = kind->elements;
    for (uint32_t i = 0; i < WF_MAX(names->count, 1); i++)
        if (!WF_PUSH(self->result->variables, declared))
            return wf_fail_memory(self->error);
    if (!is_in_global_memory(&declared) || !accept_mark(self, '='))
        return true;
    return kind->is_opaque ? skip_nested(self, '{', '}') : parse_initializers(self, &shape);
}

static bool parse_declarator(parser *self, const attributes *kind) {
    name_entry names;
    return parse_names(self, kind, &names) &&
           (kind->space < 0 ? add_registers : add_variables)(self, kind, &names);
}

bool parse_declaration(parser *self, symbol_linkage linkage) {
    attributes kind = {.linkage = linkage};
    bool ok = parse_attributes(self, &kind) && parse_declarator(self, &kind);
    while (ok && accept_mark(self, ','))
        ok = parse_declarator(self, &kind);
    return ok;
}

bool parse_formal(parser *self) {
    attributes kind = {.is_formal = true};
    if (!at_directive(self, "param") && (self->current->is_kernel || !at_directive(self, "reg")))
        return fail_expecting(self, "a parameter");
    return parse_attributes(self, &kind) && parse_declarator(self, &kind);
}
