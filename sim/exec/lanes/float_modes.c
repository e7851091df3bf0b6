/* The one place that knows rounding modes, .ftz and .sat: it wraps any floating-point handler. */
#include "exec/lanes/lanewise.h"

#include <fenv.h>

/* The handler that is wrapped works on these, as the warp's scratch. */
typedef struct {
    u64 results[WARP_LANES];
    u32 again[WARP_LANES], sources[3][WARP_LANES];
} scratch_lanes;

enum { LEAST_NORMAL = 0x00800000 };

static void flush_subnormals(u32 *flushed, const u32 *values) {
    EACH_LANE {
        flushed[lane] = values[lane] & 0x7f800000 ? values[lane] : values[lane] & 0x80000000;
    }
}

/* NaN and -0 become +0. */
static void saturate(void *values, ptx_type type) {
    f32 *narrow = values;
    f64 *wide = values;
    for (unsigned lane = 0; type == TYPE_f32 && lane < WARP_LANES; lane++)
        narrow[lane] = narrow[lane] > 0 ? (narrow[lane] < 1 ? narrow[lane] : 1) : 0;
    for (unsigned lane = 0; type == TYPE_f64 && lane < WARP_LANES; lane++)
        wide[lane] = wide[lane] > 0 ? (wide[lane] < 1 ? wide[lane] : 1) : 0;
}

/* fesetround would also read the modes back and set those of the x87 unit, which is slow. */
static inline void set_host_rounding(rounding_mode mode) {
#if defined LANES_AVX2 || defined LANES_AVX512
    static const unsigned host_modes[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                          _MM_ROUND_UP};
    _mm_setcsr(_MM_MASK_MASK | _MM_EXCEPT_MASK | host_modes[mode]);
#else
    static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    fesetround(host_modes[mode]);
#endif
}

/* The host rounds to nearest, except in here. */
static void run_rounded(warp_state *warp, const decoded_step *plain, rounding_mode mode, lane_mask lanes) {
    if (mode != ROUND_NEAREST)
        set_host_rounding(mode);
    VARIANT(library).handlers[plain->instruction->opcode](warp, plain, lanes);
    if (mode != ROUND_NEAREST)
        set_host_rounding(ROUND_NEAREST);
}

STEP_HANDLER(with_rounding) {
    (void)lanes; /* the whole warp takes part */
    run_rounded(warp, current, current->instruction->modes.rounding, warp->live);
    return true;
}

/* The exact result of a multiplication, with or without a term, doubles with its first and third source. */
static bool double_product(const ir_instruction *instruction, scratch_lanes *scratch) {
    bool has_term = instruction->modes.f32_operands >> 3 & 1;
    if (!has_term && instruction->opcode != OP_MUL_F32)
        return false;
    for (unsigned source = 0; source <= 2U * has_term; source += 2)
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            ((f32 *)scratch->sources[source])[lane] *= 2;
    return true;
}

/* What rounds up to the least normal number is flushed too, unless it would do so with all 24 bits. Only a
 * product comes that close, and twice the product has those bits. */
static void flush_those_rounded_up(warp_state *warp, decoded_step *plain, scratch_lanes *scratch) {
    u32 *results = (u32 *)scratch->results, suspects[WARP_LANES];
    EACH_LANE {
        suspects[lane] = results[lane] << 1 == 2 * LEAST_NORMAL ? UINT32_MAX : 0;
    }
    lane_mask redone = signs_32(suspects) & warp->live;
    if (!redone)
        return;
    bool is_doubled = double_product(plain->instruction, scratch);
    step_use_scratch(plain, STEP_D, offsetof(scratch_lanes, again));
    run_rounded(warp, plain, is_doubled ? plain->instruction->modes.rounding : ROUND_ZERO, warp->live);
    FOR_EACH_BIT (lane, redone)
        if ((scratch->again[lane] & INT32_MAX) < (u32)LEAST_NORMAL << is_doubled)
            results[lane] &= ~(u32)INT32_MAX;
}

__attribute__((noinline)) static void run_on_scratch(warp_state *warp, const decoded_step *current,
                                                     lane_mask lanes) {
    const ir_instruction *instruction = current->instruction;
    unsigned flushed_operands = instruction->modes.f32_operands;
    _Alignas(VECTOR_BYTES) scratch_lanes scratch;
    decoded_step plain = *current;
    warp->storage[IN_SCRATCH] = (uint8_t *)&scratch;
    step_use_scratch(&plain, STEP_D, offsetof(scratch_lanes, results));
    FOR_EACH_BIT (source, flushed_operands >> 1 & 7) {
        step_operand which = (step_operand)(STEP_A + source);
        flush_subnormals(scratch.sources[source], step_place(warp, current, which));
        step_use_scratch(&plain, which, offsetof(scratch_lanes, sources) + source * SLOT_BYTES);
    }
    run_rounded(warp, &plain, instruction->modes.rounding, warp->live);

    if ((flushed_operands & 3) == 3 && instruction->modes.rounding != ROUND_ZERO)
        flush_those_rounded_up(warp, &plain, &scratch);
    if (flushed_operands & 1)
        flush_subnormals((u32 *)scratch.results, (u32 *)scratch.results);
    if (instruction->modes.saturates)
        saturate(scratch.results, instruction->type);
    VARIANT(keep)(step_place(warp, current, STEP_D), scratch.results, instruction->width, lanes);
    warp->storage[IN_SCRATCH] = NULL;
}

/* Sets the top bit in each lane whose FP32 value is not zero, and no larger in size than the least normal. */
ALWAYS_INLINE void mark_tiny(u32 *marks, const u32 *values) {
    EACH_LANE {
        u32 size = values[lane] & INT32_MAX;
        marks[lane] |= -size & (size - LEAST_NORMAL - 1);
    }
}

/* .ftz changes nothing unless a value is tiny. If one is, this leaves the registers as they were. */
ALWAYS_INLINE bool try_without_flushing(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    float_modes modes = current->instruction->modes;
    u32 marks[WARP_LANES] = {0}, before[WARP_LANES], *dest = step_place(warp, current, STEP_D);
#pragma GCC unroll 3
    for (step_operand source = STEP_A; source <= STEP_C; source++)
        if (modes.f32_operands >> source & 1)
            mark_tiny(marks, step_place(warp, current, source));
    keep_lanes(before, dest, sizeof *dest, ALL_LANES);
    if (signs_32(marks) & lanes)
        return false;
    run_rounded(warp, current, modes.rounding, lanes);
    if (!(modes.f32_operands & 1))
        return true;
    mark_tiny(marks, dest);
    if (!(signs_32(marks) & lanes))
        return true;
    keep_lanes(dest, before, sizeof *dest, ALL_LANES);
    return false;
}

STEP_HANDLER(with_float_modes) {
    if (current->instruction->modes.saturates || !try_without_flushing(warp, current, lanes))
        run_on_scratch(warp, current, lanes);
    return true;
}
