/* The one place that knows rounding modes, .ftz and .sat: it wraps any floating-point handler. */
#include "exec/lanes/lanewise.h"

static void flush_subnormals(u32 *flushed, const u32 *values) {
    EACH_LANE {
        flushed[lane] = values[lane] & 0x7f800000 ? values[lane] : values[lane] & 0x80000000;
    }
}

/* NaN and -0 become +0. */
UNARY(saturate_f32, f32, f32, a > 0 ? (a < 1 ? a : 1) : 0)
UNARY(saturate_f64, f64, f64, a > 0 ? (a < 1 ? a : 1) : 0)

/* A result just below the least normal number is flushed too, though as a subnormal it would have rounded up
 * to that. */
static void flush_those_rounded_up(const lane_operands *plain) {
    enum { LEAST_NORMAL = 0x00800000 };
    u32 *results = plain->d, suspects = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        suspects |= results[lane] << 1 == 2 * LEAST_NORMAL;
    if (!suspects)
        return;
    _Alignas(32) u32 truncated[WARP_LANES] = {0};
    lane_operands again = *plain;
    again.d = truncated;
    set_host_rounding(ROUND_ZERO);
    VARIANT(library).handlers[plain->instruction->opcode](&again);
    restore_host_rounding(ROUND_ZERO);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        results[lane] = results[lane] << 1 == 2 * LEAST_NORMAL ? truncated[lane] : results[lane];
}

void VARIANT(with_float_modes)(const lane_operands *in) {
    const ir_instruction *instruction = in->instruction;
    unsigned flushed_operands = instruction->modes.f32_operands;

    lane_operands plain = *in;
    const void **sources[] = {&plain.a, &plain.b, &plain.c};
    _Alignas(32) u32 flushed[3][WARP_LANES];
    FOR_EACH_BIT (source, flushed_operands >> 1 & 7) {
        flush_subnormals(flushed[source], *sources[source]);
        *sources[source] = flushed[source];
    }

    set_host_rounding(instruction->modes.rounding);
    VARIANT(library).handlers[instruction->opcode](&plain);
    restore_host_rounding(instruction->modes.rounding);

    if ((flushed_operands & 3) == 3 && instruction->modes.rounding == ROUND_NEAREST)
        flush_those_rounded_up(&plain);
    if (flushed_operands & 1)
        flush_subnormals(in->d, in->d);
    if (instruction->modes.saturates && (instruction->type == TYPE_f32 || instruction->type == TYPE_f64))
        (instruction->type == TYPE_f32 ? HANDLER_NAME(saturate_f32) : HANDLER_NAME(saturate_f64))(
            &(lane_operands){.d = in->d, .a = in->d});
}
