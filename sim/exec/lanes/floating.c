/* FP32 and FP64 arithmetic. Handlers round to nearest; float_modes.c wraps them for the other modes. */
#include "exec/lanes/lanewise.h"

BINARY(add_f32, f32, f32, f32, canonical_f32(a + b))
BINARY(sub_f32, f32, f32, f32, canonical_f32(a - b))
BINARY(mul_f32, f32, f32, f32, canonical_f32((a * b)))
BINARY(div_f32, f32, f32, f32, canonical_f32(a / b))
TERNARY(fma_f32, f32, f32, f32, f32, canonical_f32(fmaf(a, b, c)))
UNARY(rcp_f32, f32, f32, canonical_f32(1 / a))
UNARY(sqrt_f32, f32, f32, canonical_f32(sqrtf(a)))
UNARY(abs_f32, f32, f32, fabsf(a))
UNARY(neg_f32, f32, f32, -a)
BINARY(copysign_f32, f32, f32, f32, copysignf(b, a))

BINARY(add_f64, f64, f64, f64, with_payload(a + b, a, b))
BINARY(sub_f64, f64, f64, f64, with_payload(a - b, a, b))
BINARY(mul_f64, f64, f64, f64, with_payload((a * b), a, b))
BINARY(div_f64, f64, f64, f64, with_payload(a / b, a, b))
TERNARY(fma_f64, f64, f64, f64, f64, with_payload(fma(a, b, c), isnan(a) ? a : b, c))
UNARY(rcp_f64, f64, f64, with_payload(1 / a, a, a))
UNARY(sqrt_f64, f64, f64, with_payload(sqrt(a), a, a))
UNARY(abs_f64, f64, f64, isnan(a) ? a : fabs(a))
UNARY(neg_f64, f64, f64, -a)
BINARY(copysign_f64, f64, f64, f64, copysign(b, a))

BINARY(min_f32, f32, f32, f32, canonical_f32((f32)lesser(a, b)))
BINARY(max_f32, f32, f32, f32, canonical_f32((f32)greater(a, b)))
BINARY(min_nan_f32, f32, f32, f32, canonical_f32(isunordered(a, b) ? NAN : (f32)lesser(a, b)))
BINARY(max_nan_f32, f32, f32, f32, canonical_f32(isunordered(a, b) ? NAN : (f32)greater(a, b)))
BINARY(min_f64, f64, f64, f64, isnan(a) && isnan(b) ? with_payload(a, a, b) : lesser(a, b))
BINARY(max_f64, f64, f64, f64, isnan(a) && isnan(b) ? with_payload(a, a, b) : greater(a, b))

/* PTX bounds the error of an approximation and leaves its bits open. These round the true value. */
UNARY(rsqrt_f32, f32, f32, canonical_f32((f32)(1 / sqrt((f64)a))))
UNARY(rsqrt_f64, f64, f64, with_payload(1 / sqrt(a), a, a))
/* It multiplies by a reciprocal, which is flushed to zero where it would be subnormal. */
BINARY(div_approx_f32, f32, f32, f32, canonical_f32(fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b))
UNARY(sin_f32, f32, f32, canonical_f32((f32)sin((f64)a)))
UNARY(cos_f32, f32, f32, canonical_f32((f32)cos((f64)a)))
UNARY(lg2_f32, f32, f32, canonical_f32((f32)log2((f64)a)))
UNARY(ex2_f32, f32, f32, canonical_f32((f32)exp2((f64)a)))
UNARY(tanh_f32, f32, f32, canonical_f32((f32)tanh((f64)a)))

/* Two FP64 approximations read and write only the upper word, and flush subnormals. */
typedef union {
    u64 bits;
    f64 value;
} f64_bits;

static f64 upper_word(u64 bits) {
    return (f64_bits){bits & (bits << 1 >> 53 ? 0xffffffff00000000 : 0x8000000000000000)}.value;
}

static u64 rounded_to_upper_word(f64 value) {
    return isnan(value) ? 0x7fffffff00000000
                        : (f64_bits){.value = upper_word((f64_bits){.value = value}.bits + 0x80000000)}.bits;
}

UNARY(rcp_upper_word, u64, u64, rounded_to_upper_word(1 / upper_word(a)))
UNARY(rsqrt_upper_word, u64, u64, rounded_to_upper_word(1 / sqrt(upper_word(a))))

/* For .xorsign: the magnitude `a` with the signs of `b` and `c`, unless it is NaN. */
TERNARY(xor_signs_f32, u32, u32, u32, u32, a > 0x7f800000 ? a : a | ((b ^ c) & 0x80000000))

const operation VARIANT(float_operations)[] = {
    {"add." ANY_ROUNDING ".ftz?.sat?.f32", add_f32, "TTT", COST_FP32},
    {"sub." ANY_ROUNDING ".ftz?.sat?.f32", sub_f32, "TTT", COST_FP32},
    {"mul." ANY_ROUNDING ".ftz?.sat?.f32", mul_f32, "TTT", COST_FP32},
    {"fma|mad." ANY_ROUNDING ".ftz?.sat?.f32", fma_f32, "TTTT", COST_FP32},
    {"div." ROUNDING_NAMES ".ftz?.f32", div_f32, "TTT", COST_FP32_DIVIDE},
    {"div.approx.ftz?.f32", div_approx_f32, "TTT", COST_SFU_SCALED},
    {"div.full.ftz?.f32", div_f32, "TTT", COST_SFU_SCALED},
    {"rcp." ROUNDING_NAMES ".ftz?.f32", rcp_f32, "TT", COST_FP32_DIVIDE},
    {"rcp.approx.ftz?.f32", rcp_f32, "TT", COST_SFU},
    {"sqrt." ROUNDING_NAMES ".ftz?.f32", sqrt_f32, "TT", COST_FP32_DIVIDE},
    {"sqrt.approx.ftz?.f32", sqrt_f32, "TT", COST_SFU},
    {"abs.ftz?.f32", abs_f32, "TT", COST_FREE},
    {"neg.ftz?.f32", neg_f32, "TT", COST_FREE},
    {"copysign.f32", copysign_f32, "TTT", COST_INT},
    {"_min.ftz?.f32", min_f32, "TTT", COST_INT},
    {"_max.ftz?.f32", max_f32, "TTT", COST_INT},
    {"_min.NaN.ftz?.f32", min_nan_f32, "TTT", COST_INT},
    {"_max.NaN.ftz?.f32", max_nan_f32, "TTT", COST_INT},
    {"_xorsign.f32", xor_signs_f32, "TTTT", COST_FREE},
    {"add." ANY_ROUNDING ".f64", add_f64, "TTT", COST_FP64},
    {"sub." ANY_ROUNDING ".f64", sub_f64, "TTT", COST_FP64},
    {"mul." ANY_ROUNDING ".f64", mul_f64, "TTT", COST_FP64},
    {"fma|mad." ANY_ROUNDING ".f64", fma_f64, "TTTT", COST_FP64},
    {"div." ROUNDING_NAMES ".f64", div_f64, "TTT", COST_FP64_DIVIDE},
    {"rcp." ROUNDING_NAMES ".f64", rcp_f64, "TT", COST_FP64_DIVIDE},
    {"rcp.approx.ftz.f64", rcp_upper_word, "TT", COST_SFU},
    {"sqrt." ROUNDING_NAMES ".f64", sqrt_f64, "TT", COST_FP64_DIVIDE},
    {"abs.f64", abs_f64, "TT", COST_FREE},
    {"neg.f64", neg_f64, "TT", COST_FREE},
    {"copysign.f64", copysign_f64, "TTT", COST_INT},
    {"min.f64", min_f64, "TTT", COST_FP64},
    {"max.f64", max_f64, "TTT", COST_FP64},
    {"rsqrt.approx.ftz?.f32", rsqrt_f32, "TT", COST_SFU},
    {"rsqrt.approx.f64", rsqrt_f64, "TT", COST_FP64_DIVIDE},
    {"rsqrt.approx.ftz.f64", rsqrt_upper_word, "TT", COST_SFU},
    {"sin.approx.ftz?.f32", sin_f32, "TT", COST_SFU_SCALED},
    {"cos.approx.ftz?.f32", cos_f32, "TT", COST_SFU_SCALED},
    {"lg2.approx.ftz?.f32", lg2_f32, "TT", COST_SFU},
    {"ex2.approx.ftz?.f32", ex2_f32, "TT", COST_SFU},
    {"tanh.approx.f32", tanh_f32, "TT", COST_SFU},
    {0},
};
