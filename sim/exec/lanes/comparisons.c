/* Comparisons into a predicate. The decoder builds setp and set from these, and swaps the sources of
 * "greater" forms. */
#include "exec/lanes/lanewise.h"

COMPARISON(eq_16, u16, a == b)
COMPARISON(eq_32, u32, a == b)
COMPARISON(eq_64, u64, a == b)
COMPARISON(ne_16, u16, a != b)
COMPARISON(ne_32, u32, a != b)
COMPARISON(ne_64, u64, a != b)
COMPARISON(lt_u16, u16, a < b)
COMPARISON(lt_u32, u32, a < b)
COMPARISON(lt_u64, u64, a < b)
COMPARISON(lt_s16, s16, a < b)
COMPARISON(lt_s32, s32, a < b)
COMPARISON(lt_s64, s64, a < b)
COMPARISON(le_u16, u16, a <= b)
COMPARISON(le_u32, u32, a <= b)
COMPARISON(le_u64, u64, a <= b)
COMPARISON(le_s16, s16, a <= b)
COMPARISON(le_s32, s32, a <= b)
COMPARISON(le_s64, s64, a <= b)

/* The forms that end in u also hold when a source is NaN. */
COMPARISON(eq_f32, f32, a == b)
COMPARISON(ne_f32, f32, (a < b) | (a > b))
COMPARISON(lt_f32, f32, a < b)
COMPARISON(le_f32, f32, a <= b)
COMPARISON(equ_f32, f32, !((a < b) | (a > b)))
COMPARISON(neu_f32, f32, a != b)
COMPARISON(ltu_f32, f32, !(a >= b))
COMPARISON(leu_f32, f32, !(a > b))
COMPARISON(num_f32, f32, !isunordered(a, b))
COMPARISON(nan_f32, f32, isunordered(a, b))
COMPARISON(eq_f64, f64, a == b)
COMPARISON(ne_f64, f64, (a < b) | (a > b))
COMPARISON(lt_f64, f64, a < b)
COMPARISON(le_f64, f64, a <= b)
COMPARISON(equ_f64, f64, !((a < b) | (a > b)))
COMPARISON(neu_f64, f64, a != b)
COMPARISON(ltu_f64, f64, !(a >= b))
COMPARISON(leu_f64, f64, !(a > b))
COMPARISON(num_f64, f64, !isunordered(a, b))
COMPARISON(nan_f64, f64, isunordered(a, b))

/* testp: `detail` has a bit for each class that passes: NaN, infinite, subnormal, normal. PTX counts zero as
 * normal. */
static void test_class(const lane_operands *in) {
    lane_mask passes = 0;
    FOR_EACH_BIT (lane, in->lanes) {
        int kind =
            in->instruction->type == TYPE_f32 ? fpclassify(LANE(f32, in->a)) : fpclassify(LANE(f64, in->a));
        unsigned bit = kind == FP_NAN ? 0 : kind == FP_INFINITE ? 1 : kind == FP_SUBNORMAL ? 2 : 3;
        passes |= (lane_mask)(in->instruction->detail >> bit & 1) << lane;
    }
    *(lane_mask *)in->d = passes;
}

const operation VARIANT(comparison_operations)[] = {
    {"_class.f32|f64", test_class, "pT", COST_INT}, {"_eq.b16|u16|s16", eq_16, "pTT", COST_INT},
    {"_eq.b32|u32|s32", eq_32, "pTT", COST_INT},    {"_eq.b64|u64|s64", eq_64, "pTT", COST_INT64},
    {"_ne.b16|u16|s16", ne_16, "pTT", COST_INT},    {"_ne.b32|u32|s32", ne_32, "pTT", COST_INT},
    {"_ne.b64|u64|s64", ne_64, "pTT", COST_INT64},  {"_lt.u16", lt_u16, "pTT", COST_INT},
    {"_lt.u32", lt_u32, "pTT", COST_INT},           {"_lt.u64", lt_u64, "pTT", COST_INT64},
    {"_lt.s16", lt_s16, "pTT", COST_INT},           {"_lt.s32", lt_s32, "pTT", COST_INT},
    {"_lt.s64", lt_s64, "pTT", COST_INT64},         {"_le.u16", le_u16, "pTT", COST_INT},
    {"_le.u32", le_u32, "pTT", COST_INT},           {"_le.u64", le_u64, "pTT", COST_INT64},
    {"_le.s16", le_s16, "pTT", COST_INT},           {"_le.s32", le_s32, "pTT", COST_INT},
    {"_le.s64", le_s64, "pTT", COST_INT64},         {"_eq.ftz?.f32", eq_f32, "pTT", COST_INT},
    {"_ne.ftz?.f32", ne_f32, "pTT", COST_INT},      {"_lt.ftz?.f32", lt_f32, "pTT", COST_INT},
    {"_le.ftz?.f32", le_f32, "pTT", COST_INT},      {"_equ.ftz?.f32", equ_f32, "pTT", COST_INT},
    {"_neu.ftz?.f32", neu_f32, "pTT", COST_INT},    {"_ltu.ftz?.f32", ltu_f32, "pTT", COST_INT},
    {"_leu.ftz?.f32", leu_f32, "pTT", COST_INT},    {"_num.ftz?.f32", num_f32, "pTT", COST_INT},
    {"_nan.ftz?.f32", nan_f32, "pTT", COST_INT},    {"_eq.f64", eq_f64, "pTT", COST_FP64},
    {"_ne.f64", ne_f64, "pTT", COST_FP64},          {"_lt.f64", lt_f64, "pTT", COST_FP64},
    {"_le.f64", le_f64, "pTT", COST_FP64},          {"_equ.f64", equ_f64, "pTT", COST_FP64},
    {"_neu.f64", neu_f64, "pTT", COST_FP64},        {"_ltu.f64", ltu_f64, "pTT", COST_FP64},
    {"_leu.f64", leu_f64, "pTT", COST_FP64},        {"_num.f64", num_f64, "pTT", COST_FP64},
    {"_nan.f64", nan_f64, "pTT", COST_FP64},        {0},
};
