#include "exec/half.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static bool overflows_to_infinity(double value) {
    int mode = fegetround();
    return isinf(value) || mode == FE_TONEAREST || mode == (value > 0 ? FE_UPWARD : FE_DOWNWARD);
}

uint16_t half_from(half_format format, double value) {
    if (isnan(value))
        return 0x7fff;
    int bias = half_bias(format), exponent = value == 0 ? 1 - bias : ilogb(value);
    unsigned sign = signbit(value) ? 0x8000 : 0, infinity = (unsigned)(2 * bias + 1) << format;
    if (exponent > bias)
        return (uint16_t)(sign | (infinity - !overflows_to_infinity(value)));
    exponent = exponent < 1 - bias ? 1 - bias : exponent;
    /* Rounding up past the last fraction carries into the exponent, as it should. */
    unsigned units = (unsigned)fabs(nearbyint(value * power_of_two((int)format - exponent)));
    return (uint16_t)(sign | (((unsigned)(exponent + bias - 1) << format) + units));
}

/* An inexact sum is made odd in its last bit, so that rounding it again gives what rounding once would. */
uint16_t half_from_sum(half_format format, double a, double b) {
    double sum = a + b, b_part = sum - a, lost = (a - (sum - b_part)) + (b - b_part);
    uint64_t bits = 0;
    memcpy(&bits, &sum, sizeof bits);
    if (isfinite(sum) && lost != 0 && bits % 2 == 0)
        sum = nextafter(sum, lost > 0 ? INFINITY : -INFINITY);
    return half_from(format, sum);
}

uint16_t half_finished(const ir_instruction *owner, uint16_t bits) {
    if (!owner->modes.saturates && !owner->modes.is_relu && !owner->modes.stays_finite)
        return bits;
    half_format format = half_format_of(owner->type);
    double value = half_value(format, bits);
    if (owner->modes.stays_finite && isinf(value))
        bits--;
    if (owner->modes.is_relu)
        return isnan(value) || value > 0 ? bits : 0;
    if (!owner->modes.saturates)
        return bits;
    return value > 1 ? half_from(format, 1) : value > 0 ? bits : 0;
}
