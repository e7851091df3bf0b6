/* PTX as written, with its names resolved. It points into the text. */
#ifndef SIM_PTX_SYNTAX_H
#define SIM_PTX_SYNTAX_H

#include "exec/types.h"
#include "ptx/lexer.h"
#include "warpfit/support.h"

typedef enum __attribute__((packed)) {
    TERM_NAME, /* declared nowhere: a special register, the sink _, or a mistake */
    TERM_REGISTER,
    TERM_VARIABLE,
    TERM_FUNCTION,
    TERM_LABEL,
    TERM_INTEGER,
    TERM_F32,
    TERM_F64,
} term_kind;

/* One name or number. An operand such as {a, b}, d|p or (x, y) is several terms with the same position. */
typedef struct {
    span text;
    uint64_t value; /* a number's bits, or the offset added to a name */
    uint32_t index; /* of the register, variable or function, or of the statement after a label */
    term_kind kind;
    uint8_t position;
    bool negated, in_brackets;
} term;

enum { GUARD_POSITION = UINT8_MAX };

typedef struct {
    span mnemonic;
    uint32_t line;
    uint32_t first_term, term_count; /* a guard is the first term */
} statement;

typedef struct {
    span name;
    ptx_space space;
    uint64_t bytes; /* 0 for the dynamic shared array */
    uint32_t alignment;
    uint64_t offset; /* among the program's variables, if it is global or constant */
    bool is_extern;
} variable;

typedef struct {
    uint64_t offset; /* among the program's variables */
    ptx_type type;
    term value;
} initializer;

typedef struct {
    span name;
    uint32_t line;
    bool is_kernel, is_defined;
    uint32_t first_result, first_parameter,
        parameter_count; /* variables; the results come just before the parameters */
    span unsupported_directive;
    uint32_t required_block[3], max_block[3], max_registers;
    WF_ARRAY(ptx_type) registers;
    WF_ARRAY(statement) statements;
    WF_ARRAY(term) terms;
} function;

typedef struct {
    WF_ARRAY(function) functions;
    WF_ARRAY(variable) variables;
    WF_ARRAY(initializer) initializers;
    uint64_t variable_bytes, constant_bytes;
    uint32_t target; /* 75 for sm_75 */
} syntax;

/* Release `self` whether or not this succeeds. */
bool syntax_parse(syntax *self, const char *text, const char *file_name, wf_error *error);
void syntax_release(syntax *self);

ptx_type type_named(span name);

/* What a pointer to a function holds. */
static inline uint64_t function_address(uint32_t index) {
    return 16 * ((uint64_t)index + 1);
}

/* A number's bits, or a function's address, as a value of the type; false if it is not a number that the type
 * takes. */
bool term_as_bits(const term *number, ptx_type type, uint64_t *bits);

#endif
