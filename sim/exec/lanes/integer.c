/* Integer arithmetic. Where only the low bits matter, 16 bits share the 32-bit handlers. */
#include "exec/lanes/lanewise.h"
#include "warpfit/support.h"

__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 s128;

static s32 saturate(s64 value) {
    return (s32)WF_MIN(WF_MAX(value, INT32_MIN), INT32_MAX);
}

BINARY(add_32, u32, u32, u32, a + b)
BINARY(add_64, u64, u64, u64, a + b)
BINARY(add_saturated, s32, s32, s32, saturate((s64)a + b))
BINARY(sub_32, u32, u32, u32, a - b)
BINARY(sub_64, u64, u64, u64, a - b)
BINARY(sub_saturated, s32, s32, s32, saturate((s64)a - b))
UNARY(neg_32, u32, u32, -a)
UNARY(neg_64, u64, u64, -a)
UNARY(abs_s16, u16, s16, a < 0 ? -a : a)
UNARY(abs_s32, u32, s32, a < 0 ? -(u32)a : (u32)a)
UNARY(abs_s64, u64, s64, a < 0 ? -(u64)a : (u64)a)

BINARY(mul_lo_32, u32, u32, u32, (a * b))
BINARY(mul_lo_64, u64, u64, u64, (a * b))
TERNARY(mad_lo_32, u32, u32, u32, u32, (a * b) + c)
TERNARY(mad_lo_64, u64, u64, u64, u64, (a * b) + c)
BINARY(mul_wide_u16, u32, u16, u16, ((u32)a * b))
BINARY(mul_wide_s16, s32, s16, s16, (a * b))
BINARY(mul_wide_u32, u64, u32, u32, ((u64)a * b))
BINARY(mul_wide_s32, s64, s32, s32, ((s64)a * b))
TERNARY(mad_wide_u16, u32, u16, u16, u32, ((u32)a * b) + c)
TERNARY(mad_wide_s16, u32, s16, s16, u32, (u32)(a *b) + c)
TERNARY(mad_wide_u32, u64, u32, u32, u64, ((u64)a * b) + c)
TERNARY(mad_wide_s32, u64, s32, s32, u64, (u64)((s64)a *b) + c)
/* mul.hi is mad.hi with no third source, which reads as zero. */
TERNARY(mad_hi_u16, u16, u16, u16, u16, ((u32)a * b >> 16) + c)
TERNARY(mad_hi_s16, u16, s16, s16, u16, (a * b >> 16) + c)
TERNARY(mad_hi_u32, u32, u32, u32, u32, ((u64)a * b >> 32) + c)
TERNARY(mad_hi_s32, u32, s32, s32, u32, (u32)((s64)a *b >> 32) + c)
TERNARY(mad_hi_u64, u64, u64, u64, u64, ((u128)a * b >> 64) + c)
TERNARY(mad_hi_s64, u64, s64, s64, u64, (u64)((s128)a *b >> 64) + c)
TERNARY(mad_hi_saturated, s32, s32, s32, s32, saturate(((s64)a * b >> 32) + c))

static s64 signed_24(u32 value) {
    return (s32)(value << 8) >> 8;
}

static u64 unsigned_24(u32 value) {
    return value & 0xffffff;
}

TERNARY(mad24_lo_u32, u32, u32, u32, u32, unsigned_24(a) * unsigned_24(b) + c)
TERNARY(mad24_lo_s32, u32, u32, u32, u32, signed_24(a) * signed_24(b) + c)
TERNARY(mad24_hi_u32, u32, u32, u32, u32, (unsigned_24(a) * unsigned_24(b) >> 16) + c)
TERNARY(mad24_hi_s32, u32, u32, u32, u32, (signed_24(a) * signed_24(b) >> 16) + c)
TERNARY(mad24_hi_saturated, s32, u32, u32, s32, saturate((signed_24(a) * signed_24(b) >> 16) + c))
TERNARY(sad_u16, u16, u16, u16, u16, c + (a < b ? b - a : a - b))
TERNARY(sad_s16, u16, s16, s16, u16, c + (a < b ? b - a : a - b))
TERNARY(sad_u64, u64, u64, u64, u64, c + (a < b ? b - a : a - b))
TERNARY(sad_s64, u64, s64, s64, u64, c + (a < b ? (u64)b - (u64)a : (u64)a - (u64)b))
TERNARY(sad_u32, u32, u32, u32, u32, c + (a < b ? b - a : a - b))
TERNARY(sad_s32, u32, s32, s32, u32, c + (a < b ? (u32)b - (u32)a : (u32)a - (u32)b))

BINARY(min_u16, u16, u16, u16, WF_MIN(a, b))
BINARY(min_s16, s16, s16, s16, WF_MIN(a, b))
BINARY(min_u32, u32, u32, u32, WF_MIN(a, b))
BINARY(min_s32, s32, s32, s32, WF_MIN(a, b))
BINARY(min_u64, u64, u64, u64, WF_MIN(a, b))
BINARY(min_s64, s64, s64, s64, WF_MIN(a, b))
BINARY(max_u16, u16, u16, u16, WF_MAX(a, b))
BINARY(max_s16, s16, s16, s16, WF_MAX(a, b))
BINARY(max_u32, u32, u32, u32, WF_MAX(a, b))
BINARY(max_s32, s32, s32, s32, WF_MAX(a, b))
BINARY(max_u64, u64, u64, u64, WF_MAX(a, b))
BINARY(max_s64, s64, s64, s64, WF_MAX(a, b))

/* PTX leaves division by zero open, and the host would trap on it and on the least number over -1. */
static void divide_lanes(const lane_operands *in, bool remainder) {
    ptx_type type = in->instruction->type;
    FOR_EACH_BIT (lane, in->lanes) {
        u64 a = lane_read(in->a, type, lane), b = lane_read(in->b, type, lane), quotient = 0;
        if (b != 0 && type_kind(type) == 'u')
            quotient = a / b;
        else if (b != 0)
            quotient = (s64)b == -1 ? -a : (u64)((s64)a / (s64)b);
        lane_write(in->d, type, lane, b == 0 ? UINT64_MAX : remainder ? a - quotient * b : quotient);
    }
}

static void div_any(const lane_operands *in) {
    divide_lanes(in, false);
}

static void rem_any(const lane_operands *in) {
    divide_lanes(in, true);
}

/* The decoder keeps the carry in a register of its own, as 0 or 1. These give a sum or a difference with it,
 * or, for a `detail` of 1, the carry that comes out. A card subtracts by adding the complement, so there a
 * carry means that nothing is borrowed. */
static void with_carry(const lane_operands *in, bool subtracts) {
    ptx_type type = type_bytes(in->instruction->type) == 8 ? TYPE_u64 : TYPE_u32;
    FOR_EACH_BIT (lane, in->lanes) {
        u64 b = lane_read(in->b, type, lane);
        u128 result =
            (u128)lane_read(in->a, type, lane) + (subtracts ? type_extend(type, ~b) : b) + LANE(u32, in->c);
        if (in->instruction->detail)
            lane_write(in->d, TYPE_u32, lane, (u64)(result >> 8 * type_bytes(type)) & 1);
        else
            lane_write(in->d, type, lane, (u64)result);
    }
}

static void add_with_carry(const lane_operands *in) {
    with_carry(in, false);
}

static void sub_with_borrow(const lane_operands *in) {
    with_carry(in, true);
}

static s64 element_of(u32 packed, unsigned index, unsigned bits, ptx_type type) {
    return (s64)type_extend((ptx_type)((type_kind(type) == 's' ? TYPE_s8 : TYPE_u8) + bits / 16),
                            packed >> index * bits);
}

/* `a` holds `count` elements, which meet the bytes of `b` from `first_byte` on. */
static void dot_product(const lane_operands *in, unsigned count, unsigned first_byte) {
    FOR_EACH_BIT (lane, in->lanes) {
        s64 sum = LANE(u32, in->c);
        for (unsigned i = 0; i < count; i++)
            sum += element_of(LANE(u32, in->a), i, 32 / count, in->instruction->type) *
                   element_of(LANE(u32, in->b), first_byte + i, 8, in->instruction->source_type);
        ((u32 *)in->d)[lane] = (u32)sum;
    }
}

static void dp4a(const lane_operands *in) {
    dot_product(in, 4, 0);
}

static void dp2a_lo(const lane_operands *in) {
    dot_product(in, 2, 0);
}

static void dp2a_hi(const lane_operands *in) {
    dot_product(in, 2, 2);
}

BINARY(min_relu, s32, s32, s32, a < 0 || b < 0 ? 0 : WF_MIN(a, b))
BINARY(max_relu, s32, s32, s32, a < 0 && b < 0 ? 0 : WF_MAX(a, b))

static u32 pair_of(s32 low, s32 high) {
    return (u16)low | (u32)high << 16;
}

static s32 least_allowed(const lane_operands *in) {
    return in->instruction->flags & FLAG_RELU ? 0 : INT16_MIN;
}

BINARY(add_pairs, u32, u32, u32, pair_of((u16)a + (u16)b, (s32)(a >> 16) + (s32)(b >> 16)))
BINARY(min_u16x2, u32, u32, u32, pair_of(WF_MIN((u16)a, (u16)b), (s32)WF_MIN(a >> 16, b >> 16)))
BINARY(max_u16x2, u32, u32, u32, pair_of(WF_MAX((u16)a, (u16)b), (s32)WF_MAX(a >> 16, b >> 16)))

static u32 signed_extremes(s32 a, s32 b, bool greatest, s32 least) {
    s32 low = ((s16)a < (s16)b) == greatest ? (s16)b : (s16)a, high = ((a < b) == greatest ? b : a) >> 16;
    return pair_of(WF_MAX(low, least), WF_MAX(high, least));
}

BINARY(min_s16x2, u32, s32, s32, signed_extremes(a, b, false, least_allowed(&in)))
BINARY(max_s16x2, u32, s32, s32, signed_extremes(a, b, true, least_allowed(&in)))

#define NARROW "u16|s16|u32|s32"

const operation VARIANT(integer_operations)[] = {
    {"add." NARROW, add_32, "TTT", COST_INT},
    {"add.u64|s64", add_64, "TTT", COST_INT64},
    {"add.sat.s32", add_saturated, "TTT", COST_INT},
    {"sub." NARROW, sub_32, "TTT", COST_INT},
    {"sub.u64|s64", sub_64, "TTT", COST_INT64},
    {"sub.sat.s32", sub_saturated, "TTT", COST_INT},
    {"neg.s16|s32", neg_32, "TT", COST_INT},
    {"neg.s64", neg_64, "TT", COST_INT64},
    {"abs.s16", abs_s16, "TT", COST_INT},
    {"abs.s32", abs_s32, "TT", COST_INT},
    {"abs.s64", abs_s64, "TT", COST_INT64},
    {"mul.lo." NARROW, mul_lo_32, "TTT", COST_INT},
    {"mul.lo.u64|s64", mul_lo_64, "TTT", COST_INT64_MULTIPLY},
    {"mad.lo." NARROW, mad_lo_32, "TTTT", COST_INT},
    {"mad.lo.u64|s64", mad_lo_64, "TTTT", COST_INT64_MULTIPLY},
    {"mul.wide.u16", mul_wide_u16, "WTT", COST_INT},
    {"mul.wide.s16", mul_wide_s16, "WTT", COST_INT},
    {"mul.wide.u32", mul_wide_u32, "WTT", COST_INT},
    {"mul.wide.s32", mul_wide_s32, "WTT", COST_INT},
    {"mad.wide.u16", mad_wide_u16, "WTTW", COST_INT},
    {"mad.wide.s16", mad_wide_s16, "WTTW", COST_INT},
    {"mad.wide.u32", mad_wide_u32, "WTTW", COST_INT},
    {"mad.wide.s32", mad_wide_s32, "WTTW", COST_INT},
    {"mul.hi.u16", mad_hi_u16, "TTT", COST_INT},
    {"mul.hi.s16", mad_hi_s16, "TTT", COST_INT},
    {"mul.hi.u32", mad_hi_u32, "TTT", COST_INT},
    {"mul.hi.s32", mad_hi_s32, "TTT", COST_INT},
    {"mul.hi.u64", mad_hi_u64, "TTT", COST_INT64_MULTIPLY},
    {"mul.hi.s64", mad_hi_s64, "TTT", COST_INT64_MULTIPLY},
    {"mad.hi.u16", mad_hi_u16, "TTTT", COST_INT},
    {"mad.hi.s16", mad_hi_s16, "TTTT", COST_INT},
    {"mad.hi.u32", mad_hi_u32, "TTTT", COST_INT},
    {"mad.hi.s32", mad_hi_s32, "TTTT", COST_INT},
    {"mad.hi.u64", mad_hi_u64, "TTTT", COST_INT64_MULTIPLY},
    {"mad.hi.s64", mad_hi_s64, "TTTT", COST_INT64_MULTIPLY},
    {"mad.hi.sat.s32", mad_hi_saturated, "TTTT", COST_INT},
    {"mul24.lo.u32", mad24_lo_u32, "TTT", COST_INT},
    {"mul24.lo.s32", mad24_lo_s32, "TTT", COST_INT},
    {"mul24.hi.u32", mad24_hi_u32, "TTT", COST_INT},
    {"mul24.hi.s32", mad24_hi_s32, "TTT", COST_INT},
    {"mad24.lo.u32", mad24_lo_u32, "TTTT", COST_INT},
    {"mad24.lo.s32", mad24_lo_s32, "TTTT", COST_INT},
    {"mad24.hi.u32", mad24_hi_u32, "TTTT", COST_INT},
    {"mad24.hi.s32", mad24_hi_s32, "TTTT", COST_INT},
    {"mad24.hi.sat.s32", mad24_hi_saturated, "TTTT", COST_INT},
    {"sad.u16", sad_u16, "TTTT", COST_INT},
    {"sad.s16", sad_s16, "TTTT", COST_INT},
    {"sad.u64", sad_u64, "TTTT", COST_INT64_MULTIPLY},
    {"sad.s64", sad_s64, "TTTT", COST_INT64_MULTIPLY},
    {"sad.u32", sad_u32, "TTTT", COST_INT},
    {"sad.s32", sad_s32, "TTTT", COST_INT},
    {"min.u16", min_u16, "TTT", COST_INT},
    {"min.s16", min_s16, "TTT", COST_INT},
    {"min.u32", min_u32, "TTT", COST_INT},
    {"min.s32", min_s32, "TTT", COST_INT},
    {"min.u64", min_u64, "TTT", COST_INT64},
    {"min.s64", min_s64, "TTT", COST_INT64},
    {"max.u16", max_u16, "TTT", COST_INT},
    {"max.s16", max_s16, "TTT", COST_INT},
    {"max.u32", max_u32, "TTT", COST_INT},
    {"max.s32", max_s32, "TTT", COST_INT},
    {"max.u64", max_u64, "TTT", COST_INT64},
    {"max.s64", max_s64, "TTT", COST_INT64},
    {"min.relu.s32", min_relu, "TTT", COST_INT},
    {"max.relu.s32", max_relu, "TTT", COST_INT},
    {"add.u16x2|s16x2", add_pairs, "uuu", COST_INT},
    {"min.u16x2", min_u16x2, "uuu", COST_INT},
    {"max.u16x2", max_u16x2, "uuu", COST_INT},
    {"min.relu?.s16x2", min_s16x2, "uuu", COST_INT},
    {"max.relu?.s16x2", max_s16x2, "uuu", COST_INT},
    {"_addc.u32|s32", add_with_carry, "TTTu", COST_INT},
    {"_addc.u64|s64", add_with_carry, "TTTu", COST_INT64},
    {"_subc.u32|s32", sub_with_borrow, "TTTu", COST_INT},
    {"_subc.u64|s64", sub_with_borrow, "TTTu", COST_INT64},
    {"dp4a.u32|s32.u32|s32", dp4a, "uuuu", COST_INT},
    {"dp2a.lo.u32|s32.u32|s32", dp2a_lo, "uuuu", COST_INT},
    {"dp2a.hi.u32|s32.u32|s32", dp2a_hi, "uuuu", COST_INT},
    {"div." NARROW, div_any, "TTT", COST_INT_DIVIDE},
    {"div.u64|s64", div_any, "TTT", COST_INT64_DIVIDE},
    {"rem." NARROW, rem_any, "TTT", COST_INT_DIVIDE},
    {"rem.u64|s64", rem_any, "TTT", COST_INT64_DIVIDE},
    {0},
};
