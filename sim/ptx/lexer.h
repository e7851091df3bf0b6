#ifndef SIM_PTX_LEXER_H
#define SIM_PTX_LEXER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A piece of the PTX text. */
typedef struct {
    const char *start;
    uint32_t length;
} span;

#define SPAN_ARGUMENTS(text) (int)((text).length < 200 ? (text).length : 200), (text).start /* for "%.*s" */

static inline span span_of(const char *text) {
    return (span){text, (uint32_t)strlen(text)};
}

static inline bool span_equal(span a, span b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline bool span_is(span text, const char *word) {
    return span_equal(text, span_of(word));
}

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      /* a name, or a mnemonic with all its dots */
    TOKEN_DIRECTIVE, /* a dot and a name; the text leaves out the dot */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK, /* any other character */
} token_kind;

typedef struct {
    const char *rest;
    uint32_t line;
    token_kind kind; /* of the current token */
    span text;
} lexer;

void lexer_start(lexer *self, const char *text);
void lexer_next(lexer *self);

#endif
