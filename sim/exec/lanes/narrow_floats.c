/* Conversions of pairs of floats of 8 bits or fewer. */
#include "exec/half.h"
#include "exec/lanes/lanewise.h"
#include "exec/narrow_float.h"

static u32 narrow_from(narrow_format format, f64 value, const ir_instruction *conversion) {
    if (isnan(value))
        return format.sign - 1;
    if (signbit(value) && conversion->modes.is_relu)
        return 0;
    f64 magnitude = fmin(fabs(value), narrow_value(format, format.greatest));
    int exponent = WF_MAX(ilogb(magnitude), 1 - format.bias);
    u32 steps = (u32)nearbyint(ldexp(magnitude, format.fraction_bits - exponent));
    return (signbit(value) ? format.sign : 0) |
           (((u32)(exponent + format.bias - 1) << format.fraction_bits) + steps);
}

/* Of two FP32 sources, or of one pair of halves. */
static f64 source_value(const lane_operands *in, u64 lane, bool is_upper) {
    ptx_type type = in->instruction->type;
    return type == TYPE_f32 ? LANE(f32, is_upper ? in->a : in->b)
                            : half_value(half_format_of(type), (u16)(LANE(u32, in->a) >> 16 * is_upper));
}

/* Six bits take a byte. */
static unsigned packed_bits(narrow_format format) {
    return format.sign < 0x10 ? 4 : 8;
}

static void narrow(const lane_operands *in, narrow_format format) {
    FOR_EACH_BIT (lane, in->lanes)
        ((u32 *)in->d)[lane] = narrow_from(format, source_value(in, lane, true), in->instruction)
                                   << packed_bits(format) |
                               narrow_from(format, source_value(in, lane, false), in->instruction);
}

static u32 widened(narrow_format format, u32 bits, const ir_instruction *conversion) {
    return half_finished(conversion, half_from(HALF_F16, narrow_value(format, bits)));
}

static void widen(const lane_operands *in, narrow_format format) {
    FOR_EACH_BIT (lane, in->lanes) {
        u32 pair = LANE(u32, in->a);
        ((u32 *)in->d)[lane] = widened(format, pair >> packed_bits(format), in->instruction) << 16 |
                               widened(format, pair, in->instruction);
    }
}

#define CONVERSIONS(name, format)                                                                            \
    HANDLER(to_##name) {                                                                                     \
        narrow(in, format);                                                                                  \
    }                                                                                                        \
    HANDLER(from_##name) {                                                                                   \
        widen(in, format);                                                                                   \
    }

CONVERSIONS(e4m3, E4M3)
CONVERSIONS(e5m2, E5M2)
CONVERSIONS(e2m3, E2M3)
CONVERSIONS(e3m2, E3M2)
CONVERSIONS(e2m1, E2M1)

/* UE8M0 is a power of two with no sign, for scaling blocks of the others. */
enum { SCALE_BIAS = 127, SCALE_NAN = 0xff };

static u32 scale_from(f64 value, const ir_instruction *conversion) {
    if (isnan(value))
        return SCALE_NAN;
    f64 magnitude = fmin(fmax(fabs(value), power_of_two(-SCALE_BIAS)), power_of_two(SCALE_BIAS + 1));
    int exponent = ilogb(magnitude);
    exponent += conversion->modes.rounding == ROUND_UP && magnitude > power_of_two(exponent);
    return (u32)WF_MIN(exponent + SCALE_BIAS, conversion->modes.stays_finite ? SCALE_NAN - 1 : SCALE_NAN);
}

HANDLER(to_ue8m0) {
    FOR_EACH_BIT (lane, in->lanes)
        ((u32 *)in->d)[lane] = scale_from(source_value(in, lane, true), in->instruction) << 8 |
                               scale_from(source_value(in, lane, false), in->instruction);
}

static u32 widened_scale(u32 bits) {
    return half_from(HALF_BF16, bits == SCALE_NAN ? NAN : power_of_two((int)bits - SCALE_BIAS));
}

UNARY(from_ue8m0, u32, u32, widened_scale(a >> 8 & 0xff) << 16 | widened_scale(a & 0xff))
