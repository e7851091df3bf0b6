#include "ptx/parser.h"

#include <errno.h>
#include <stdlib.h>

bool fail_expecting(parser *self, const char *what) {
    if (self->token.kind == TOKEN_END)
        return wf_fail(self->error, WF_BAD_INPUT, "expected %s, but the text ends", what);
    return wf_fail(self->error, WF_BAD_INPUT, "expected %s, not \"%s%.*s\"", what,
                   self->token.kind == TOKEN_DIRECTIVE ? "." : "", SPAN_ARGUMENTS(self->token.text));
}

bool expect_mark(parser *self, char mark) {
    return accept_mark(self, mark) || fail_expecting(self, (char[]){'"', mark, '"', '\0'});
}

bool expect_name(parser *self, span *name) {
    *name = self->token.text;
    return accept_if(self, self->token.kind == TOKEN_WORD) || fail_expecting(self, "a name");
}

bool skip_past(parser *self, char mark) {
    while (self->token.kind != TOKEN_END && !at_mark(self, mark))
        lexer_next(&self->token);
    return expect_mark(self, mark);
}

void skip_line(parser *self) {
    self->token.rest += strcspn(self->token.rest, "\n");
    lexer_next(&self->token);
}

bool declare(parser *self, span name, term_kind kind, size_t index, uint32_t count) {
    return names_add(&self->names, (name_entry){name, kind, (uint32_t)index, count, 0}) ||
           wf_fail_memory(self->error);
}

ptx_type type_named(span name) {
#define TYPE(name, bytes, kind) #name,
    static const char *const names[] = {PTX_TYPES(TYPE)};
#undef TYPE
    ptx_type type = 0;
    while (type < TYPE_NONE && !span_is(name, names[type]))
        type++;
    return type;
}

typedef union {
    uint64_t bits;
    float narrow;
    double wide;
} number_bits;

static bool parse_number(parser *self, term *result) {
    if (self->token.kind != TOKEN_NUMBER)
        return fail_expecting(self, "a number");
    span text = self->token.text;
    int prefix = text.start[0] == '0' && text.length > 2 ? text.start[1] | 0x20 : 0;
    char *end = NULL;
    errno = 0;
    if (prefix == 'f' || prefix == 'd') {
        result->kind = prefix == 'f' ? TERM_F32 : TERM_F64;
        result->value = strtoull(text.start + 2, &end, 16);
    } else if (prefix != 'x' &&
               (memchr(text.start, '.', text.length) || memchr(text.start, 'e', text.length))) {
        result->kind = TERM_F64;
        result->value = (number_bits){.wide = strtod(text.start, &end)}.bits;
    } else {
        result->kind = TERM_INTEGER;
        result->value = prefix == 'b' ? strtoull(text.start + 2, &end, 2) : strtoull(text.start, &end, 0);
        end += *end == 'U';
    }
    return accept_if(self, errno == 0 && end == text.start + text.length) || fail_expecting(self, "a number");
}

static bool parse_signed_number(parser *self, term *result) {
    bool negative = accept_mark(self, '-');
    if (!parse_number(self, result))
        return false;
    if (negative && result->kind == TERM_INTEGER)
        result->value = -result->value;
    else if (negative)
        result->value ^= (uint64_t)1 << (result->kind == TERM_F32 ? 31 : 63);
    return true;
}

bool expect_count(parser *self, uint32_t *count) {
    term number = {0};
    if (!parse_number(self, &number))
        return false;
    *count = (uint32_t)number.value;
    return (number.kind == TERM_INTEGER && number.value <= UINT32_MAX) ||
           wf_fail(self->error, WF_BAD_INPUT, "expected a whole number below 2^32");
}

bool term_as_bits(const term *number, ptx_type type, uint64_t *bits) {
    number_bits given = {number->value}, result = {0};
    bool is_float = number->kind == TERM_F32 || number->kind == TERM_F64;
    if (number->kind == TERM_FUNCTION)
        given.bits = function_address(number->index);
    else if (!is_float && number->kind != TERM_INTEGER)
        return false;
    double value = number->kind == TERM_F32 ? given.narrow
                   : is_float               ? given.wide
                                            : (double)(int64_t)given.bits;
    if (type == TYPE_pred)
        result.bits = given.bits ? UINT32_MAX : 0;
    else if (type == TYPE_f32 && number->kind != TERM_F32)
        result.narrow = (float)value;
    else if (type == TYPE_f64 && number->kind != TERM_F64)
        result.wide = value;
    else
        result = given;
    *bits = result.bits;
    return !is_float || type_bytes(type) >= 4;
}

/* %r12 is the thirteenth of the registers declared as %r<N>. */
static void resolve(const parser *self, term *name) {
    span stem = name->text;
    uint32_t number = 0;
    for (uint32_t place = 1; stem.length > 1 && place <= 1000000; place *= 10, stem.length--) {
        uint32_t digit = (uint32_t)(stem.start[stem.length - 1] - '0');
        if (digit > 9)
            break;
        number += digit * place;
    }
    const name_entry *whole = names_find(&self->names, name->text);
    const name_entry *range = stem.length < name->text.length ? names_find(&self->names, stem) : NULL;
    if (whole && whole->count > 0)
        whole = NULL;
    if (range && number < range->count && (!whole || range > whole)) {
        name->kind = TERM_REGISTER;
        name->index = range->index + number;
    } else if (whole && whole->kind != TERM_LABEL) { /* a label may be hidden by one that comes later */
        name->kind = (term_kind)whole->kind;
        name->index = whole->index;
    }
}

bool parse_term(parser *self, term *result) {
    *result = (term){.negated = accept_mark(self, '!'), .kind = TERM_NAME};
    result->text = self->token.text;
    if (self->token.kind == TOKEN_NUMBER || at_mark(self, '-'))
        return parse_signed_number(self, result);
    if (!accept_if(self, self->token.kind == TOKEN_WORD))
        return fail_expecting(self, "an operand");
    resolve(self, result);
    if (accept_mark(self, '+') || at_mark(self, '-')) {
        term offset = {0};
        if (!parse_signed_number(self, &offset))
            return false;
        result->value = offset.value;
    }
    return true;
}
