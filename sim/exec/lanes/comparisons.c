/* Comparisons into a predicate. "Greater" is one of these with its sources swapped. */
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

HANDLER(test_class) {
    lane_mask passes = 0;
    FOR_EACH_BIT (lane, in->lanes) {
        int kind =
            in->instruction->type == TYPE_f32 ? fpclassify(LANE(f32, in->a)) : fpclassify(LANE(f64, in->a));
        unsigned found = kind == FP_NAN         ? CLASS_NAN
                         : kind == FP_INFINITE  ? CLASS_INFINITE
                         : kind == FP_SUBNORMAL ? CLASS_SUBNORMAL
                                                : CLASS_NORMAL;
        passes |= in->instruction->float_classes & found ? lane_bit[lane] : 0;
    }
    *(lane_mask *)in->d = passes;
}
