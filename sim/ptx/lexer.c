#include "ptx/lexer.h"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

static const char *skip_blanks_and_comments(const char *at, uint32_t *line) {
    for (;;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            *line += *at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++)
                *line += *at == '\n';
            at += *at ? 2 : 0;
        } else {
            return at;
        }
    }
}

static const char *end_of_word(const char *at) {
    for (;;) {
        if (is_name_character(*at) || *at == '.')
            at++;
        else if (at[0] == ':' && at[1] == ':')
            at += 2;
        else
            return at;
    }
}

static const char *end_of_number(const char *start) {
    const char *end = end_of_word(start);
    bool is_decimal = strspn(start, "0123456789.") == (size_t)(end - 1 - start);
    bool has_signed_exponent = is_decimal && (end[-1] | 0x20) == 'e' && (*end == '-' || *end == '+');
    return has_signed_exponent ? end_of_word(end + 1) : end;
}

void lexer_next(lexer *self) {
    const char *start = skip_blanks_and_comments(self->rest, &self->line), *end = start + 1;
    if (*start == '\0') {
        self->kind = TOKEN_END;
        end = start;
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        self->kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (is_name_character(*start) || *start == '%') {
        self->kind = TOKEN_WORD;
        end = end_of_word(end);
    } else if (*start == '.') {
        self->kind = TOKEN_DIRECTIVE;
        for (start++; is_name_character(*end);)
            end++;
    } else if (*start == '"') {
        self->kind = TOKEN_STRING;
        end += strcspn(end, "\"\n");
        end += *end == '"';
    } else {
        self->kind = TOKEN_MARK;
    }
    self->text = (span){start, (uint32_t)(end - start)};
    self->rest = end;
}

void lexer_start(lexer *self, const char *text) {
    *self = (lexer){.rest = text, .line = 1};
    lexer_next(self);
}
