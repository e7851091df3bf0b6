/* Copies, selections, and the packing of halves. A name that starts with _ is for the decoder, not PTX. */
#include "exec/lanes/lanewise.h"

UNARY(move_32, u32, u32, a)
UNARY(move_64, u64, u64, a)

static void move_predicate(const lane_operands *in) {
    *(lane_mask *)in->d = *(const lane_mask *)in->a;
}

void VARIANT(select_predicate)(const lane_operands *in) {
    lane_mask chosen = *(const lane_mask *)in->c;
    *(lane_mask *)in->d = (*(const lane_mask *)in->a & chosen) | (*(const lane_mask *)in->b & ~chosen);
}

void VARIANT(select_32)(const lane_operands *operands) {
    const lane_operands in = *operands;
    lane_mask chosen = *(const lane_mask *)in.c;
    EACH_LANE {
        u32 a = LANE(u32, in.a), b = LANE(u32, in.b);
        ((u32 *)in.d)[lane] = chosen & lane_bit[lane] ? a : b;
    }
}

void VARIANT(select_64)(const lane_operands *operands) {
    const lane_operands in = *operands;
    lane_mask chosen = *(const lane_mask *)in.c;
    EACH_LANE {
        u64 a = LANE(u64, in.a), b = LANE(u64, in.b);
        ((u64 *)in.d)[lane] = chosen & lane_bit[lane] ? a : b;
    }
}

BINARY(pack_16, u32, u16, u32, a | b << 16)
BINARY(pack_32, u64, u32, u32, a | (u64)b << 32)
UNARY(low_32, u32, u64, a)
UNARY(high_32, u32, u64, a >> 32)
UNARY(high_16, u32, u32, a >> 16)

#define WORDS "b16|u16|s16|f16|b32|u32|s32|f32"
#define DOUBLE_WORDS "b64|u64|s64|f64"

const operation VARIANT(move_operations)[] = {
    {"selp." WORDS, VARIANT(select_32), "TTTp", COST_INT},
    {"selp." DOUBLE_WORDS, VARIANT(select_64), "TTTp", COST_INT64},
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
