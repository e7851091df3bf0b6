#include "ptx/parser.h"

enum { NESTING_LIMIT = 256, OPERAND_LIMIT = 16 };

static bool add_term(parser *self, uint8_t position, bool in_brackets) {
    term next;
    if (!parse_term(self, &next))
        return false;
    next.position = position;
    next.in_brackets = in_brackets;
    return WF_PUSH(self->current->terms, next) || wf_fail_memory(self->error);
}

/* Commas inside brackets, braces or parentheses join terms into one operand, as does a bar. */
static bool parse_operand(parser *self, uint8_t position) {
    bool in_brackets = at_mark(self, '[');
    int depth = 0;
    do {
        while (accept_mark(self, '[') || accept_mark(self, '{') || accept_mark(self, '('))
            depth++;
        if (!at_mark(self, ')') && !add_term(self, position, in_brackets))
            return false;
        while (depth > 0 && (accept_mark(self, ']') || accept_mark(self, '}') || accept_mark(self, ')')))
            depth--;
    } while (accept_mark(self, '|') || (depth > 0 && accept_mark(self, ',')));
    return depth == 0 || fail_expecting(self, "a closing bracket");
}

static bool parse_statement_or_label(parser *self) {
    function *owner = self->current;
    statement next = {.line = self->token.line, .first_term = (uint32_t)owner->terms.count};
    bool guarded = accept_mark(self, '@');
    if (guarded && !add_term(self, GUARD_POSITION, false))
        return false;
    next.mnemonic = self->token.text;
    bool is_table = at_directive(self, "branchtargets");
    /* A table of branch targets is kept as a statement, for brx to find by its label. */
    if (!accept_if(self, self->token.kind == TOKEN_WORD || is_table))
        return fail_expecting(self, "an instruction");
    if (!guarded && accept_mark(self, ':'))
        return declare(self, next.mnemonic, TERM_LABEL, owner->statements.count, 0);

    for (uint8_t position = 0; position == 0 ? !at_mark(self, ';') : accept_mark(self, ',');
         position = is_table ? 1 : position + 1) {
        if (position == OPERAND_LIMIT)
            return fail_expecting(self, "fewer operands");
        if (!parse_operand(self, position))
            return false;
    }
    next.term_count = (uint32_t)owner->terms.count - next.first_term;
    return expect_mark(self, ';') && (WF_PUSH(owner->statements, next) || wf_fail_memory(self->error));
}

static bool parse_directive(parser *self) {
    if (at_directive(self, "loc")) {
        skip_line(self);
        return true;
    }
    if (at_directive(self, "pragma") || at_directive(self, "callprototype") ||
        at_directive(self, "calltargets"))
        return skip_past(self, ';');
    bool is_extern = accept_directive(self, "extern");
    return parse_declaration(self, is_extern, false) && expect_mark(self, ';');
}

typedef struct {
    size_t names, terms; /* how many there were when it opened */
} scope;

/* A branch may come before its label, so labels are resolved when their scope ends. */
static void close_scope(parser *self, scope inner) {
    for (size_t i = inner.terms; i < self->current->terms.count; i++) {
        term *use = &self->current->terms.items[i];
        const name_entry *label = use->kind == TERM_NAME ? names_find(&self->names, use->text) : NULL;
        if (label && label->kind == TERM_LABEL && label >= self->names.entries.items + inner.names) {
            use->kind = TERM_LABEL;
            use->index = label->index;
        }
    }
    names_truncate(&self->names, inner.names);
}

bool parse_body(parser *self) {
    scope scopes[NESTING_LIMIT];
    size_t depth = 0;
    do {
        if (depth == 0 || at_mark(self, '{')) {
            if (depth == NESTING_LIMIT)
                return wf_fail(self->error, WF_BAD_INPUT, "braces nest deeper than the limit of %d",
                               NESTING_LIMIT);
            scopes[depth++] = (scope){self->names.entries.count, self->current->terms.count};
            if (!expect_mark(self, '{'))
                return false;
        } else if (accept_mark(self, '}')) {
            close_scope(self, scopes[--depth]);
        } else if (self->token.kind == TOKEN_DIRECTIVE && !at_directive(self, "branchtargets")) {
            if (!parse_directive(self))
                return false;
        } else if (!accept_mark(self, ';') && !parse_statement_or_label(self)) {
            return false;
        }
    } while (depth > 0);
    return true;
}
