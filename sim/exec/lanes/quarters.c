/* Conversions of pairs of 8-bit floats. */
#include "exec/half.h"
#include "exec/lanes/lanewise.h"
#include "warpfit/support.h"

typedef struct {
    int fraction_bits, bias;
    u32 greatest; /* the bits of the greatest finite value */
} quarter_format;

static const quarter_format E4M3 = {3, 7, 0x7e}, E5M2 = {2, 15, 0x7b};
enum { SIGN = 0x80, NOT_A_NUMBER = 0x7f };

static f64 quarter_value(quarter_format format, u32 bits) {
    u32 magnitude = bits & (SIGN - 1);
    int exponent = WF_MAX((int)(magnitude >> format.fraction_bits), 1);
    f64 value = ldexp(magnitude - ((u32)(exponent - 1) << format.fraction_bits),
                      exponent - format.bias - format.fraction_bits);
    if (magnitude > format.greatest) /* E4M3 has no room for an infinity */
        value = magnitude == format.greatest + 1 && magnitude != NOT_A_NUMBER ? INFINITY : NAN;
    return bits & SIGN ? -value : value;
}

static u32 quarter_from(quarter_format format, f64 value, const instruction *own) {
    if (isnan(value))
        return NOT_A_NUMBER;
    if (signbit(value) && own->flags & FLAG_RELU)
        return 0;
    f64 magnitude = fmin(fabs(value), quarter_value(format, format.greatest));
    int exponent = WF_MAX(ilogb(magnitude), 1 - format.bias);
    u32 steps = (u32)nearbyint(ldexp(magnitude, format.fraction_bits - exponent));
    return (signbit(value) ? SIGN : 0) |
           (((u32)(exponent + format.bias - 1) << format.fraction_bits) + steps);
}

static void narrow(const lane_operands *in, quarter_format format) {
    bool from_halves = in->instruction->type == TYPE_f16x2;
    FOR_EACH_BIT (lane, in->lanes) {
        f64 high = from_halves ? half_value(HALF_F16, (u16)(LANE(u32, in->a) >> 16)) : LANE(f32, in->a);
        f64 low = from_halves ? half_value(HALF_F16, LANE(u16, in->a)) : LANE(f32, in->b);
        ((u32 *)in->d)[lane] =
            quarter_from(format, high, in->instruction) << 8 | quarter_from(format, low, in->instruction);
    }
}

static u32 widened(quarter_format format, u32 bits, const instruction *own) {
    return half_finished(own, half_from(HALF_F16, quarter_value(format, bits)));
}

static void widen(const lane_operands *in, quarter_format format) {
    FOR_EACH_BIT (lane, in->lanes) {
        u32 pair = LANE(u32, in->a);
        ((u32 *)in->d)[lane] =
            widened(format, pair >> 8, in->instruction) << 16 | widened(format, pair, in->instruction);
    }
}

static void to_e4m3(const lane_operands *in) {
    narrow(in, E4M3);
}

static void to_e5m2(const lane_operands *in) {
    narrow(in, E5M2);
}

static void from_e4m3(const lane_operands *in) {
    widen(in, E4M3);
}

static void from_e5m2(const lane_operands *in) {
    widen(in, E5M2);
}

const operation VARIANT(quarter_operations)[] = {
    {"cvt.rn.satfinite.relu?.e4m3x2.f32", to_e4m3, "uTT", COST_INT},
    {"cvt.rn.satfinite.relu?.e5m2x2.f32", to_e5m2, "uTT", COST_INT},
    {"cvt.rn.satfinite.relu?.e4m3x2.f16x2", to_e4m3, "uT", COST_INT},
    {"cvt.rn.satfinite.relu?.e5m2x2.f16x2", to_e5m2, "uT", COST_INT},
    {"cvt.rn.relu?.f16x2.e4m3x2", from_e4m3, "Tu", COST_INT},
    {"cvt.rn.relu?.f16x2.e5m2x2", from_e5m2, "Tu", COST_INT},
    {0},
};
