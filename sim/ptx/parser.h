/* What the parts of the parser share. A function that fails leaves the lexer on the offending line. */
#ifndef SIM_PTX_PARSER_H
#define SIM_PTX_PARSER_H

#include "ptx/names.h"
#include "ptx/syntax.h"

typedef struct {
    lexer token;
    syntax *result;
    name_table names; /* `kind` is a term_kind; `count` is N for registers declared as name<N> */
    function *current;
    wf_error *error;
} parser;

static inline bool at_mark(const parser *self, char mark) {
    return self->token.kind == TOKEN_MARK && *self->token.text.start == mark;
}

static inline bool at_directive(const parser *self, const char *name) {
    return self->token.kind == TOKEN_DIRECTIVE && span_is(self->token.text, name);
}

/* Moves past the current token if `matches`. */
static inline bool accept_if(parser *self, bool matches) {
    if (matches)
        lexer_next(&self->token);
    return matches;
}

static inline bool accept_mark(parser *self, char mark) {
    return accept_if(self, at_mark(self, mark));
}

static inline bool accept_directive(parser *self, const char *name) {
    return accept_if(self, at_directive(self, name));
}

/* parse_terms.c */
bool fail_expecting(parser *self, const char *what);
bool expect_mark(parser *self, char mark);
bool expect_name(parser *self, span *name);
bool expect_count(parser *self, uint32_t *count);
bool skip_past(parser *self, char mark);
void skip_line(parser *self);
bool declare(parser *self, span name, term_kind kind, size_t index, uint32_t count);
bool parse_term(parser *self, term *result);

/* parse_declarations.c */
bool at_declaration(const parser *self);
/* One declaration without its semicolon. A parameter list gives each name its own. */
bool parse_declaration(parser *self, bool is_extern, bool is_parameter);

/* parse_body.c: from a function's opening brace to its closing one. */
bool parse_body(parser *self);

#endif
