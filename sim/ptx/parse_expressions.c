/* Numbers and constant expressions, which follow C's rules on 64-bit integers and doubles. */
#include "ptx/parser.h"

#include <errno.h>
#include <stdlib.h>

enum { NESTING_LIMIT = 64 };

typedef union {
    uint64_t bits;
    int64_t whole;
    float narrow;
    double wide;
} number_bits;

typedef struct {
    term_kind kind;
    bool is_unsigned;
    number_bits as;
} number;

static number truth(bool holds) {
    return (number){TERM_INTEGER, false, {holds}};
}

static double real_value(number given) {
    return given.kind == TERM_F32   ? given.as.narrow
           : given.kind == TERM_F64 ? given.as.wide
           : given.is_unsigned      ? (double)given.as.bits
                                    : (double)given.as.whole;
}

static bool has_point_or_exponent(span text) {
    return memchr(text.start, '.', text.length) || memchr(text.start, 'e', text.length) ||
           memchr(text.start, 'E', text.length);
}

static bool parse_number(parser *self, number *result) {
    if (self->token.kind != TOKEN_NUMBER)
        return fail_expecting(self, "a number");
    span text = self->token.text;
    int prefix = text.start[0] == '0' && text.length > 2 ? text.start[1] | 0x20 : 0;
    char *end = NULL;
    errno = 0;
    *result = (number){.kind = TERM_INTEGER};
    if (prefix == 'f' || prefix == 'd') {
        result->kind = prefix == 'f' ? TERM_F32 : TERM_F64;
        result->as.bits = strtoull(text.start + 2, &end, 16);
    } else if (prefix != 'x' && has_point_or_exponent(text)) {
        result->kind = TERM_F64;
        result->as.wide = strtod(text.start, &end);
    } else {
        result->as.bits = prefix == 'b' ? strtoull(text.start + 2, &end, 2) : strtoull(text.start, &end, 0);
        result->is_unsigned = *end == 'U' || result->as.whole < 0;
        end += *end == 'U';
    }
    return accept_if(self, errno == 0 && end == text.start + text.length) || fail_expecting(self, "a number");
}

static bool expect_integer(parser *self, number given) {
    return given.kind == TERM_INTEGER || wf_fail(self->error, WF_BAD_INPUT, "expected a whole number");
}

static bool parse_conditional(parser *self, unsigned depth, number *result);

static bool parse_unary(parser *self, unsigned depth, number *result) {
    if (depth >= NESTING_LIMIT)
        return wf_fail(self->error, WF_BAD_INPUT, "an expression nests deeper than the limit of %d",
                       NESTING_LIMIT);
    if (accept_if(self, span_is(self->token.text, "WARP_SZ"))) {
        *result = (number){TERM_INTEGER, false, {32}};
        return true;
    }
    char mark = *self->token.text.start;
    if (!accept_if(self, self->token.kind == TOKEN_MARK && strchr("+-!~(", mark)))
        return self->token.kind == TOKEN_NUMBER ? parse_number(self, result)
                                                : fail_expecting(self, "an operand");
    bool casts_to_unsigned = mark == '(' && accept_directive(self, "u64");
    if (mark == '(' && !casts_to_unsigned && !accept_directive(self, "s64"))
        return parse_conditional(self, depth + 1, result) && expect_mark(self, ')');
    if ((mark == '(' && !expect_mark(self, ')')) || !parse_unary(self, depth + 1, result))
        return false;
    if (mark == '-' && result->kind == TERM_INTEGER)
        result->as.bits = -result->as.bits;
    else if (mark == '-')
        result->as.bits ^= (uint64_t)1 << (result->kind == TERM_F32 ? 31 : 63);
    else if (mark != '+' && !expect_integer(self, *result))
        return false;
    else if (mark == '!')
        *result = truth(!result->as.bits);
    else if (mark == '~')
        *result = (number){TERM_INTEGER, true, {~result->as.bits}};
    else if (mark == '(')
        result->is_unsigned = casts_to_unsigned;
    return true;
}

typedef enum {
    EITHER,
    BOTH,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    LESS,
    GREATER,
    PLUS,
    MINUS,
    TIMES,
    DIVIDED,
    REMAINDER,
    OPERATORS
} binary_operator;

/* Those of two characters come first, since the first that matches is taken. */
static const struct {
    const char *text;
    unsigned precedence;
} operators[OPERATORS] = {
    [EITHER] = {"||", 1},  [BOTH] = {"&&", 2},      [EQUAL] = {"==", 6},      [UNEQUAL] = {"!=", 6},
    [AT_MOST] = {"<=", 7}, [AT_LEAST] = {">=", 7},  [SHIFT_LEFT] = {"<<", 8}, [SHIFT_RIGHT] = {">>", 8},
    [BIT_OR] = {"|", 3},   [BIT_XOR] = {"^", 4},    [BIT_AND] = {"&", 5},     [LESS] = {"<", 7},
    [GREATER] = {">", 7},  [PLUS] = {"+", 9},       [MINUS] = {"-", 9},       [TIMES] = {"*", 10},
    [DIVIDED] = {"/", 10}, [REMAINDER] = {"%", 10},
};

static binary_operator operator_at(const parser *self) {
    const char *at = self->token.text.start;
    binary_operator found = self->token.text.length == 1 && !strchr(",;]}", *at) ? 0 : OPERATORS;
    while (found < OPERATORS && strncmp(at, operators[found].text, strlen(operators[found].text)) != 0)
        found++;
    return found;
}

static number compare(binary_operator relation, number a, number b) {
    bool are_whole = a.kind == TERM_INTEGER && b.kind == TERM_INTEGER;
    bool is_equal = are_whole ? a.as.bits == b.as.bits : real_value(a) == real_value(b);
    bool is_less = !are_whole                       ? real_value(a) < real_value(b)
                   : a.is_unsigned || b.is_unsigned ? a.as.bits < b.as.bits
                                                    : a.as.whole < b.as.whole;
    const bool holds[OPERATORS] = {[EQUAL] = is_equal,    [UNEQUAL] = !is_equal,
                                   [LESS] = is_less,      [AT_MOST] = is_less || is_equal,
                                   [AT_LEAST] = !is_less, [GREATER] = !is_less && !is_equal};
    return truth(holds[relation]);
}

static number on_integers(binary_operator how, number a, number b) {
    uint64_t x = a.as.bits, y = b.as.bits, divisor = y ? y : 1;
    bool is_unsigned = a.is_unsigned || (b.is_unsigned && how != SHIFT_LEFT && how != SHIFT_RIGHT);
    const uint64_t results[OPERATORS] = {
        [EITHER] = x || y,
        [BOTH] = x && y,
        [SHIFT_LEFT] = y < 64 ? x << y : 0,
        [SHIFT_RIGHT] = !is_unsigned ? (uint64_t)(a.as.whole >> WF_MIN(y, 63))
                        : y < 64     ? x >> y
                                     : 0,
        [BIT_OR] = x | y,
        [BIT_XOR] = x ^ y,
        [BIT_AND] = x & y,
        [PLUS] = x + y,
        [MINUS] = x - y,
        [TIMES] = x * y,
        [DIVIDED] = is_unsigned        ? x / divisor
                    : b.as.whole == -1 ? -x
                                       : (uint64_t)(a.as.whole / (int64_t)divisor),
        [REMAINDER] = x % divisor};
    return (number){TERM_INTEGER, is_unsigned && how > BOTH, {results[how]}};
}

static bool apply(parser *self, binary_operator how, number *a, number b) {
    double x = real_value(*a), y = real_value(b);
    unsigned precedence = operators[how].precedence;
    if (precedence == operators[EQUAL].precedence || precedence == operators[LESS].precedence)
        *a = compare(how, *a, b);
    else if ((how == DIVIDED || how == REMAINDER) && y == 0)
        return wf_fail(self->error, WF_BAD_INPUT, "a constant is divided by zero");
    else if (a->kind == TERM_INTEGER && b.kind == TERM_INTEGER)
        *a = on_integers(how, *a, b);
    else if (how >= PLUS && how <= DIVIDED)
        *a = (number){TERM_F64, .as.wide = how == PLUS    ? x + y
                                           : how == MINUS ? x - y
                                           : how == TIMES ? x * y
                                                          : x / y};
    else
        return wf_fail(self->error, WF_BAD_INPUT, "%s takes whole numbers", operators[how].text);
    return true;
}

static bool parse_binary(parser *self, unsigned depth, unsigned least_precedence, number *result) {
    if (!parse_unary(self, depth, result))
        return false;
    for (binary_operator how;
         (how = operator_at(self)) < OPERATORS && operators[how].precedence >= least_precedence;) {
        number right = {0};
        for (size_t i = 0; i < strlen(operators[how].text); i++)
            lexer_next(&self->token);
        if (!parse_binary(self, depth + 1, operators[how].precedence + 1, &right) ||
            !apply(self, how, result, right))
            return false;
    }
    return true;
}

static bool parse_conditional(parser *self, unsigned depth, number *result) {
    if (!parse_binary(self, depth, 0, result))
        return false;
    if (!accept_mark(self, '?'))
        return true;
    number yes = {0}, no = {0};
    if (!expect_integer(self, *result) || !parse_conditional(self, depth + 1, &yes) ||
        !expect_mark(self, ':') || !parse_conditional(self, depth + 1, &no))
        return false;
    *result = result->as.bits ? yes : no;
    result->is_unsigned = yes.is_unsigned || no.is_unsigned;
    return true;
}

bool parse_expression(parser *self, term *result) {
    number value = {0};
    if (!parse_conditional(self, 0, &value))
        return false;
    result->kind = value.kind;
    result->value = value.as.bits;
    return true;
}

bool parse_integer_expression(parser *self, uint64_t *value) {
    number given = {0};
    bool ok = parse_conditional(self, 0, &given) && expect_integer(self, given);
    *value = given.as.bits;
    return ok;
}

bool expect_count(parser *self, uint32_t *count) {
    number given = {0};
    if (!parse_number(self, &given))
        return false;
    *count = (uint32_t)given.as.bits;
    return (given.kind == TERM_INTEGER && given.as.bits <= UINT32_MAX) ||
           wf_fail(self->error, WF_BAD_INPUT, "expected a whole number below 2^32");
}

bool term_as_bits(const term *given, ptx_type type, uint64_t *bits) {
    number value = {given->kind, false, {given->value}};
    number_bits result = {0};
    bool is_float = given->kind == TERM_F32 || given->kind == TERM_F64;
    if (given->kind == TERM_FUNCTION)
        value.as.bits = function_address(given->index);
    else if (!is_float && given->kind != TERM_INTEGER)
        return false;
    if (type == TYPE_pred)
        result.bits = value.as.bits ? UINT32_MAX : 0;
    else if (type == TYPE_f32 && given->kind != TERM_F32)
        result.narrow = (float)real_value(value);
    else if (type == TYPE_f64 && given->kind != TERM_F64)
        result.wide = real_value(value);
    else
        result = value.as;
    *bits = result.bits;
    return !is_float || type_bytes(type) >= 4;
}
