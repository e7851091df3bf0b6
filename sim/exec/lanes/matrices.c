/* Matrix products, and the moves between rows in memory and fragments in registers. */
#include "exec/half.h"
#include "exec/lanes/lanewise.h"
#include "exec/narrow_float.h"
#include "exec/rare_products.h"
#include "exec/warp.h"
#include "ir/fragments.h"

enum { MOST_ELEMENTS = 1024, COLUMNS_AT_ONCE = 8 };

static const u32 *word_of_range(const void *range, unsigned index) {
    return (const u32 *)range + (size_t)index * WARP_LANES;
}

/* For ldmatrix, lane r has loaded row r into the range `a`. */
static u32 loaded_word(const lane_operands *in, unsigned row, unsigned word) {
    return word_of_range(in->a, word)[8 * in->instruction->matrix_index + row];
}

HANDLER(take_rows) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        ((u32 *)in->d)[lane] = loaded_word(in, lane / 4, lane % 4);
}

HANDLER(take_columns) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        unsigned column = lane / 4, shift = column % 2 * 16;
        u32 low = loaded_word(in, lane % 4 * 2, column / 2) >> shift,
            high = loaded_word(in, lane % 4 * 2 + 1, column / 2) >> shift;
        ((u32 *)in->d)[lane] = (low & 0xffff) | high << 16;
    }
}

/* The other way round, for stmatrix: the range `a` has a register for each matrix, and lane r wants a word of
 * row r. */
HANDLER(take_row_word) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        ((u32 *)in->d)[lane] = word_of_range(
            in->a, lane / 8 % in->instruction->source_length[0])[lane % 8 * 4 + in->instruction->word_index];
}

/* Of an 8 by 8 matrix of halves, in which each lane holds two neighbours of a row. */
HANDLER(transpose) {
    u16 halves[8][8];
    memcpy(halves, in->a, sizeof halves);
    for (unsigned row = 0; row < 8; row++)
        for (unsigned column = 0; column < 8; column++)
            ((u16 *)in->d)[8 * row + column] = halves[column][row];
}

typedef union {
    u64 bits;
    f32 narrow;
    f64 wide;
} element_bits;

static f64 value_of(matrix_element kind, unsigned bits, u64 raw) {
    switch (kind) {
    case ELEMENT_F16:
    case ELEMENT_BF16:
        return half_value(kind == ELEMENT_F16 ? HALF_F16 : HALF_BF16, (u16)raw);
    case ELEMENT_TF32:
    case ELEMENT_F32:
        return (element_bits){kind == ELEMENT_TF32 ? raw & 0xffffe000 : raw}.narrow;
    case ELEMENT_F64:
        return (element_bits){raw}.wide;
    case ELEMENT_E4M3:
    case ELEMENT_E5M2:
        return narrow_value(kind == ELEMENT_E4M3 ? E4M3 : E5M2, (u32)raw);
    case ELEMENT_B1:
    case ELEMENT_U8:
    case ELEMENT_U4:
        return (f64)(raw << (64 - bits) >> (64 - bits));
    default:
        return (f64)((s64)(raw << (64 - bits)) >> (64 - bits));
    }
}

/* Every layout only shuffles the bits of lane and element, so a place is the sum of one for each. */
typedef struct {
    fragment layout;
    unsigned of_lane[WARP_LANES], of_element[MOST_ELEMENTS / WARP_LANES];
} matrix_places;

static void find_places(matrix_places *places, const matrix_shape *shape, unsigned matrix) {
    const fragment *layout = &places->layout;
    *places = (matrix_places){.layout = fragment_of(shape, matrix)};
    for (unsigned bit = 1; bit < WARP_LANES; bit *= 2) {
        matrix_place lane = place_in_matrix(shape, matrix, layout, bit, 0),
                     element = place_in_matrix(shape, matrix, layout, 0, bit);
        for (unsigned rest = 0; rest < bit; rest++) {
            places->of_lane[bit + rest] = places->of_lane[rest] + lane.row * layout->columns + lane.column;
            places->of_element[bit + rest] =
                places->of_element[rest] + element.row * layout->columns + element.column;
        }
    }
}

static void read_matrix(const lane_operands *in, unsigned matrix, f64 *values) {
    matrix_places places;
    find_places(&places, &in->instruction->product, matrix);
    matrix_element kind = in->instruction->product.elements[matrix];
    unsigned bits = places.layout.element_bits;
    unsigned element = 0;
    do {
        const void *slot =
            word_of_range(warp_source(in->warp, in->instruction->source[matrix]), element * bits / 32);
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
            u64 raw = bits == 64 ? LANE(u64, slot) : LANE(u32, slot) >> element * bits % 32;
            values[places.of_element[element] + places.of_lane[lane]] = value_of(kind, bits, raw);
        }
    } while (++element < places.layout.elements);
}

static void write_result(const lane_operands *in, const f64 *values) {
    const matrix_shape *shape = &in->instruction->product;
    matrix_places places;
    find_places(&places, shape, MATRIX_D);
    for (unsigned element = 0; element < places.layout.elements; element++) {
        void *slot = (u32 *)in->d + (size_t)element * places.layout.element_bits / 32 * WARP_LANES;
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
            f64 value = values[places.of_element[element] + places.of_lane[lane]];
            if (shape->elements[MATRIX_D] == ELEMENT_F16)
                ((u16 *)slot)[2 * lane + element % 2] = half_from(HALF_F16, value);
            else if (shape->elements[MATRIX_D] == ELEMENT_F32)
                ((f32 *)slot)[lane] = canonical_f32((f32)value);
            else if (shape->elements[MATRIX_D] == ELEMENT_F64)
                ((f64 *)slot)[lane] = canonical_f64(value);
            else
                ((u32 *)slot)[lane] =
                    (u32)(s64)(in->instruction->modes.stays_finite ? fmin(fmax(value, INT32_MIN), INT32_MAX)
                                                                   : value);
        }
    }
}

/* Adds a row of A times some columns of B, which are `n` apart. */
static inline void add_products(f64 *restrict sums, const f64 *restrict a, const f64 *restrict b, size_t n,
                                size_t depth, bool fuses) {
    for (size_t k = 0; k < depth; k++, b += n) {
#pragma omp simd
        for (size_t column = 0; column < COLUMNS_AT_ONCE; column++)
            sums[column] = fuses ? fma(a[k], b[column], sums[column]) : sums[column] + a[k] * b[column];
    }
}

static void add_dense_products(const matrix_shape *shape, const f64 *a, const f64 *b, f64 *c) {
    size_t n = shape->n, depth = shape->k, rows = shape->m * (is_four_products(shape) ? 4U : 1U);
    bool fuses = shape->elements[MATRIX_A] == ELEMENT_F64; /* other products are exact */
    for (size_t row = 0; row < rows; row++) {
        const f64 *of_a = &a[row * depth], *of_b = &b[row / shape->m * depth * n];
        for (size_t column = 0; column < n; column += COLUMNS_AT_ONCE) {
            if (fuses)
                add_products(&c[row * n + column], of_a, of_b + column, n, depth, true);
            else
                add_products(&c[row * n + column], of_a, of_b + column, n, depth, false);
        }
    }
}

/* PTX leaves the order and rounding of the sum open. Here it is kept in a double and rounded once. */
HANDLER(multiply_matrices) {
    const matrix_shape *shape = &in->instruction->product;
    f64 a[MOST_ELEMENTS], b[MOST_ELEMENTS], c[MOST_ELEMENTS / 4];
    read_matrix(in, MATRIX_A, a);
    read_matrix(in, MATRIX_B, b);
    read_matrix(in, MATRIX_C, c);
    if (shape->is_sparse)
        add_sparse_products(shape, warp_source(in->warp, in->instruction->source[SPARSE_METADATA]), a, b, c);
    else if (shape->elements[MATRIX_A] == ELEMENT_B1)
        add_bit_counts(shape, a, b, c);
    else
        add_dense_products(shape, a, b, c);
    write_result(in, c);
}
