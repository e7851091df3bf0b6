/* How the matrices of wmma and mma are spread over a warp's registers. */
#ifndef SIM_IR_FRAGMENTS_H
#define SIM_IR_FRAGMENTS_H

#include "ir/instruction.h"

typedef struct {
    unsigned rows, columns, element_bits;
    unsigned elements;  /* of one lane, without any repeats */
    unsigned registers; /* that the instruction names */
    unsigned run;       /* in wmma, the elements of a lane that are neighbours in memory */
} fragment;

/* Of a sparse A, the half that is stored. */
fragment fragment_of(const matrix_shape *shape, unsigned matrix);

/* Volta's mma.m8n8k4 does four products at once, each in eight lanes. */
static inline bool is_four_products(const matrix_shape *shape) {
    return !shape->is_wmma && shape->m == 8 && shape->elements[MATRIX_A] == ELEMENT_F16;
}

/* The row and column of a lane's element. Four products lie one below the other. */
typedef struct {
    unsigned row, column;
} matrix_place;
matrix_place place_in_matrix(const matrix_shape *shape, unsigned matrix, const fragment *layout,
                             unsigned lane, unsigned element);

/* The column that a stored element of a sparse A stands in, by the lanes' `metadata`. */
unsigned sparse_column(const matrix_shape *shape, const fragment *layout, const uint32_t *metadata,
                       matrix_place stored);

#endif
