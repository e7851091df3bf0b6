#include "exec/rare_products.h"

#include "ir/fragments.h"

void add_sparse_products(const matrix_shape *shape, const uint32_t *metadata, const double *a,
                         const double *b, double *c) {
    fragment layout = fragment_of(shape, MATRIX_A);
    for (unsigned row = 0; row < layout.rows; row++) {
        for (unsigned stored = 0; stored < layout.columns; stored++) {
            unsigned k = sparse_column(shape, &layout, metadata, (matrix_place){row, stored});
            for (unsigned column = 0; column < shape->n; column++)
                c[row * shape->n + column] += a[row * layout.columns + stored] * b[k * shape->n + column];
        }
    }
}

void add_bit_counts(const matrix_shape *shape, const double *a, const double *b, double *c) {
    for (unsigned i = 0; i < shape->m * shape->n; i++) {
        for (unsigned k = 0; k < shape->k; k++) {
            uint32_t of_a = (uint32_t)a[i / shape->n * shape->k + k],
                     of_b = (uint32_t)b[k * shape->n + i % shape->n];
            c[i] += __builtin_popcount(shape->counts_xor ? of_a ^ of_b : of_a & of_b);
        }
    }
}
