/* Runs one instruction on many seeded operands, most of them at the edges of their types. */
#ifndef TESTS_OPERANDS_H
#define TESTS_OPERANDS_H

#include "ir/types.h"
#include "kernel.h"

enum { OPERAND_CASES = 1024 };

typedef struct {
    uint64_t a, b, c, d; /* d is the result; each holds only its type's bits */
} operand_case;

/* `types` has the result's and each source's, and ends with TYPE_NONE. The cases last until the next call. */
const operand_case *run_on_edges(const char *mnemonic, const ptx_type *types);

/* Reports the first case whose result is not the expected one. */
void check_case(const char *mnemonic, const operand_case *ran, uint64_t expected, bool *has_failed);

#endif
