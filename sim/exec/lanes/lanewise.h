/* How handlers are written: each macro defines one as a loop of an expression over 32 lanes. */
#ifndef SIM_EXEC_LANES_LANEWISE_H
#define SIM_EXEC_LANES_LANEWISE_H

#include "exec/lanes/vectors.h"
#include "exec/warp.h"

#include <math.h>
#include <string.h>

/* The operands of a handler. `d` may be one of the sources. */
typedef struct {
    void *d;
    const void *a, *b, *c;
    lane_mask lanes;
    const ir_instruction *instruction;
    const warp_state *warp;
} lane_operands;

ALWAYS_INLINE lane_operands operands_of(const warp_state *warp, const decoded_step *current,
                                        lane_mask lanes) {
    return (lane_operands){step_place(warp, current, STEP_D),
                           step_place(warp, current, STEP_A),
                           step_place(warp, current, STEP_B),
                           step_place(warp, current, STEP_C),
                           lanes,
                           current->instruction,
                           warp};
}

/* Begins the step_handler that ir/operations.def calls `name`. */
#define HANDLER_NAME(name) VARIANT(lanes_##name)
#define STEP_HANDLER(name)                                                                                   \
    bool HANDLER_NAME(name)(warp_state * warp, const decoded_step *current, lane_mask lanes)

/* The same, for a body that may write all 32 lanes of `in->d`: only those in `in->lanes` are kept. */
#define HANDLER(name)                                                                                        \
    ALWAYS_INLINE void name##_body(const lane_operands *in);                                                 \
    STEP_HANDLER(name) {                                                                                     \
        u64 all_lanes[WARP_LANES];                                                                           \
        lane_operands in = operands_of(warp, current, lanes);                                                \
        void *dest = in.d;                                                                                   \
        in.d = lanes == warp->live ? dest : all_lanes;                                                       \
        name##_body(&in);                                                                                    \
        if (lanes != warp->live)                                                                             \
            VARIANT(keep)(dest, all_lanes, in.instruction->width, lanes);                                    \
        return true;                                                                                         \
    }                                                                                                        \
    ALWAYS_INLINE void name##_body(const lane_operands *in)

/* What a lane of each type is stored as. */
typedef u32 u16_lane, u32_lane;
typedef s32 s16_lane, s32_lane;
typedef u64 u64_lane;
typedef s64 s64_lane;
typedef f32 f32_lane;
typedef f64 f64_lane;

#define LANE(type, values) ((type)((const type##_lane *)(values))[lane])

/* The declarations come before the expression in each lane, and may use `in`. */
#define LANEWISE(name, d_type, expression, declarations)                                                     \
    STEP_HANDLER(name) {                                                                                     \
        const lane_operands in = operands_of(warp, current, lanes);                                          \
        d_type##_lane results[WARP_LANES];                                                                   \
        EACH_LANE {                                                                                          \
            declarations;                                                                                    \
            results[lane] = (d_type)(expression);                                                            \
        }                                                                                                    \
        keep_lanes(in.d, results, sizeof *results, lanes);                                                   \
        return true;                                                                                         \
    }

#define SOURCE(type, name) const type name = LANE(type, in.name)
#define UNARY(name, d_type, a_type, expression) LANEWISE(name, d_type, expression, SOURCE(a_type, a))
#define BINARY(name, d_type, a_type, b_type, expression)                                                     \
    LANEWISE(name, d_type, expression, SOURCE(a_type, a); SOURCE(b_type, b))
#define TERNARY(name, d_type, a_type, b_type, c_type, expression)                                            \
    LANEWISE(name, d_type, expression, SOURCE(a_type, a); SOURCE(b_type, b); SOURCE(c_type, c))

/* The outcomes are as wide as the sources, which saves packing them. */
#define COMPARISON(name, type, expression)                                                                   \
    STEP_HANDLER(name) {                                                                                     \
        const lane_operands in = operands_of(warp, current, lanes);                                          \
        u32 narrow[WARP_LANES];                                                                              \
        u64 wide[WARP_LANES];                                                                                \
        EACH_LANE {                                                                                          \
            SOURCE(type, a);                                                                                 \
            SOURCE(type, b);                                                                                 \
            if (sizeof a == sizeof *wide)                                                                    \
                wide[lane] = (expression) ? UINT64_MAX : 0;                                                  \
            else                                                                                             \
                narrow[lane] = (expression) ? UINT32_MAX : 0;                                                \
        }                                                                                                    \
        keep_predicate(in.d, sizeof(type) == sizeof *wide ? signs_64(wide) : signs_32(narrow), lanes);       \
        return true;                                                                                         \
    }

/* An expression of the predicates `a` and `b`. */
#define PREDICATE_LOGIC(name, expression)                                                                    \
    STEP_HANDLER(name) {                                                                                     \
        const lane_operands in = operands_of(warp, current, lanes);                                          \
        const lane_mask a = *(const lane_mask *)in.a, b = *(const lane_mask *)in.b;                          \
        (void)b;                                                                                             \
        keep_predicate(in.d, expression, lanes);                                                             \
        return true;                                                                                         \
    }

/* For the rare forms that read their types from the instruction. */
static inline u64 lane_read(const void *values, ptx_type type, u64 lane) {
    return type_extend(type, type_width(type) == WIDTH_64 ? LANE(u64, values) : LANE(u32, values));
}

static inline void lane_write(void *values, ptx_type type, u64 lane, u64 value) {
    if (type_width(type) == WIDTH_64)
        ((u64 *)values)[lane] = value;
    else
        ((u32 *)values)[lane] = (u32)type_extend(type, value);
}

/* The same two for all lanes at once, as vector code. */
ALWAYS_INLINE void read_lanes(u64 *restrict to, const void *values, ptx_type type) {
    u64 unused_bits = 64 - 8 * type_bytes(type),
        sign = type_kind(type) == 's' ? (u64)1 << 63 >> unused_bits : 0;
    if (type_width(type) == WIDTH_64) {
        keep_lanes(to, values, sizeof *to, ALL_LANES);
        return;
    }
    EACH_LANE {
        to[lane] = ((LANE(u32, values) & UINT64_MAX >> unused_bits) ^ sign) - sign;
    }
}

ALWAYS_INLINE void write_lanes(void *values, const u64 *restrict from, ptx_type type) {
    if (type_width(type) == WIDTH_64) {
        keep_lanes(values, from, sizeof *from, ALL_LANES);
        return;
    }
    u32 kept = UINT32_MAX >> (32 - 8 * type_bytes(type)) % 32,
        sign = type_kind(type) == 's' ? kept / 2 + 1 : 0;
    EACH_LANE {
        ((u32 *)values)[lane] = (((u32)from[lane] & kept) ^ sign) - sign;
    }
}

/* Hosts differ in which NaN an operation gives, and a GPU gives these. */
static inline f32 canonical_f32(f32 value) {
    const union {
        u32 bits;
        f32 value;
    } nan = {0x7fffffff};
    return isnan(value) ? nan.value : value;
}

static inline f64 canonical_f64(f64 value) {
    const union {
        u64 bits;
        f64 value;
    } nan = {0xfff8000000000000};
    return isnan(value) ? nan.value : value;
}

/* FP64 keeps the payload of a source that is NaN, made quiet. Of two, it is that of `a`. */
static inline f64 with_payload(f64 result, f64 a, f64 b) {
    union {
        f64 value;
        u64 bits;
    } source = {isnan(a) ? a : b};
    source.bits |= (u64)1 << 51;
    return isunordered(a, b) ? source.value : canonical_f64(result);
}

/* A NaN loses to a number, and -0 is less than +0. */
static inline f64 lesser(f64 a, f64 b) {
    return isnan(b) || a < b || (a == b && copysign(1, a) < 0) ? a : b;
}

static inline f64 greater(f64 a, f64 b) {
    return -lesser(-a, -b);
}

/* See lane_library. */
STEP_HANDLER(with_float_modes);
STEP_HANDLER(with_rounding);
step_handler VARIANT(untimed_access)(const ir_instruction *access);
void VARIANT(keep)(void *dest, const void *results, register_width width, lane_mask lanes);
void VARIANT(load)(const warp_state *warp, const ir_instruction *load, const uint8_t *memory, const u32 *low,
                   u32 offset_mask, lane_mask lanes);
void VARIANT(load_from_line)(const warp_state *warp, const ir_instruction *load, const uint8_t *line_bytes,
                             const u32 *low, lane_mask lanes);
void VARIANT(store)(const warp_state *warp, const ir_instruction *store, uint8_t *memory, const u32 *low,
                    u32 offset_mask, lane_mask lanes);
bank_passes VARIANT(passes_of)(const ir_instruction *access, const address_group *group, bool is_shared);
shared_handler VARIANT(timed_shared_access)(const ir_instruction *access);
void VARIANT(group_addresses)(address_group *group, const ir_instruction *access, const void *bases,
                              lane_mask lanes);
lane_mask VARIANT(lanes_in_line)(const u32 *low, lane_mask lanes, u32 line_start, unsigned *sectors);
unsigned VARIANT(split_into_lines)(const u32 *low, lane_mask lanes, line_access *parts);
void VARIANT(fetch_texture)(const warp_state *warp, const ir_instruction *fetch, const wf_texture *texture,
                            lane_mask lanes, texture_taps *taps);
void VARIANT(multiply_factors)(const ir_instruction *product, const warpgroup_factors *factors, void *sums,
                               bool keeps_sums);

#endif
