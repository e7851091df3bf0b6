/* The 16-bit floating-point formats. Arithmetic on them is done in doubles, and rounded once. */
#ifndef SIM_EXEC_HALF_H
#define SIM_EXEC_HALF_H

#include "ir/instruction.h"

#include <math.h>

/* The bits of the fraction; the exponent has the rest. */
typedef enum { HALF_F16 = 10, HALF_BF16 = 7 } half_format;

static inline half_format half_format_of(ptx_type type) {
    return type == TYPE_bf16 || type == TYPE_bf16x2 ? HALF_BF16 : HALF_F16;
}

static inline int half_bias(half_format format) {
    return (1 << (14 - format)) - 1;
}

static inline double power_of_two(int exponent) {
    const union {
        uint64_t bits;
        double value;
    } power = {(uint64_t)(exponent + 1023) << 52};
    return power.value;
}

static inline double half_value(half_format format, uint16_t bits) {
    int bias = half_bias(format), exponent = (bits & 0x7fff) >> format, fraction = bits & ((1 << format) - 1);
    int units = fraction + (exponent ? 1 << format : 0);
    double size = exponent == 2 * bias + 1
                      ? (fraction ? NAN : INFINITY)
                      : units * power_of_two((exponent ? exponent : 1) - bias - (int)format);
    return bits & 0x8000 ? -size : size;
}

/* Rounds in the host's present mode. */
uint16_t half_from(half_format format, double value);

/* a + b, to nearest, even where a double cannot hold the sum. */
uint16_t half_from_sum(half_format format, double a, double b);

static inline uint16_t half_flushed(half_format format, uint16_t bits) {
    return (bits & 0x7fff) >> format ? bits : bits & 0x8000;
}

/* Applies an instruction's .sat, .satfinite and .relu to a result. */
uint16_t half_finished(const ir_instruction *owner, uint16_t bits);

#endif
