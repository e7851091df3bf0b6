/* Matrix products that few programs use, taken a term at a time. Each adds to `c`; matrices are in row order.
 */
#ifndef SIM_EXEC_RARE_PRODUCTS_H
#define SIM_EXEC_RARE_PRODUCTS_H

#include "ir/instruction.h"

/* `a` holds the stored half of each row, and the lanes' `metadata` say in which columns. */
void add_sparse_products(const matrix_shape *shape, const uint32_t *metadata, const double *a,
                         const double *b, double *c);

/* Each element of `a` and `b` is a word of 32 single-bit elements. */
void add_bit_counts(const matrix_shape *shape, const double *a, const double *b, double *c);

#endif
