/* Copies, selections, and the packing of halves. A name that starts with _ is for the decoder, not PTX. */
#include "exec/lanes/lanewise.h"

UNARY(move_32, u32, u32, a)
UNARY(move_64, u64, u64, a)

static void move_predicate(const lane_operands *in) {
    *(lane_mask *)in->d = *(const lane_mask *)in->a;
}

static inline void choose_32(u32 *dest, const u32 *if_set, const u32 *if_clear, lane_mask chosen) {
    EACH_LANE {
        u32 a = if_set[lane], b = if_clear[lane];
        dest[lane] = chosen & lane_bit[lane] ? a : b;
    }
}

/* A vector of bits as wide as the values saves widening each comparison. */
static inline void choose_64(u64 *dest, const u64 *if_set, const u64 *if_clear, u64 chosen) {
    EACH_LANE {
        u64 a = if_set[lane], b = if_clear[lane];
        dest[lane] = chosen & wide_lane_bit[lane] ? a : b;
    }
}

void VARIANT(keep_32)(void *dest, const void *results, lane_mask lanes) {
    choose_32(dest, results, dest, lanes);
}

void VARIANT(keep_64)(void *dest, const void *results, lane_mask lanes) {
    choose_64(dest, results, dest, lanes);
}

static void select_32(const lane_operands *in) {
    choose_32(in->d, in->a, in->b, *(const lane_mask *)in->c);
}

static void select_64(const lane_operands *in) {
    choose_64(in->d, in->a, in->b, *(const lane_mask *)in->c);
}

BINARY(pack_16, u32, u16, u32, a | b << 16)
BINARY(pack_32, u64, u32, u32, a | (u64)b << 32)
UNARY(low_32, u32, u64, a)
UNARY(high_32, u32, u64, a >> 32)
UNARY(high_16, u32, u32, a >> 16)

#define WORDS "b16|u16|s16|f16|b32|u32|s32|f32"
#define DOUBLE_WORDS "b64|u64|s64|f64"

const operation VARIANT(move_operations)[] = {
    {"selp." WORDS, select_32, "TTTp", COST_INT},
    {"selp." DOUBLE_WORDS, select_64, "TTTp", COST_INT64},
    {"_copy.b32", move_32, "TT", COST_FREE},
    {"_copy.b64", move_64, "TT", COST_FREE},
    {"_copy.pred", move_predicate, "TT", COST_FREE},
    {"_pack.b16", pack_16, "WTT", COST_INT},
    {"_pack.b32", pack_32, "WTT", COST_FREE},
    {"_low.b64", low_32, "uT", COST_FREE},
    {"_high.b64", high_32, "uT", COST_FREE},
    {"_high.b32", high_16, "uT", COST_INT},
    {0},
};
