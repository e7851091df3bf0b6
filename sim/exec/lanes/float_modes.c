/* The one place that knows rounding modes, .ftz and .sat: it wraps any floating-point handler. */
#include "exec/lanes/lanewise.h"

#include <fenv.h>

static void flush_subnormals(u32 *flushed, const u32 *values) {
    EACH_LANE {
        flushed[lane] = values[lane] & 0x7f800000 ? values[lane] : values[lane] & 0x80000000;
    }
}

/* NaN and -0 become +0. */
UNARY(saturate_f32, f32, f32, a > 0 ? (a < 1 ? a : 1) : 0)
UNARY(saturate_f64, f64, f64, a > 0 ? (a < 1 ? a : 1) : 0)

void VARIANT(with_float_modes)(const lane_operands *in) {
    static const int host_rounding[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const instruction *self = in->instruction;
    unsigned flushed_operands = self->flags & FLAG_FLUSH ? self->f32_operands : 0;

    lane_operands plain = *in;
    const void **sources[] = {&plain.a, &plain.b, &plain.c};
    _Alignas(32) u32 flushed[3][WARP_LANES];
    FOR_EACH_BIT (source, flushed_operands >> 1 & 7) {
        flush_subnormals(flushed[source], *sources[source]);
        *sources[source] = flushed[source];
    }

    if (self->rounding != ROUND_NEAREST)
        fesetround(host_rounding[self->rounding]);
    self->plain_handler(&plain);
    if (self->rounding != ROUND_NEAREST)
        fesetround(FE_TONEAREST);

    if (flushed_operands & 1)
        flush_subnormals(in->d, in->d);
    if (self->flags & FLAG_SATURATE && (self->type == TYPE_f32 || self->type == TYPE_f64))
        (self->type == TYPE_f32 ? saturate_f32 : saturate_f64)(&(lane_operands){.d = in->d, .a = in->d});
}
