/* Instructions in which lanes see each other. The decoder puts a wait for the member lanes before them. */
#include "exec/lanes/lanewise.h"
#include "exec/warp.h"

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } shuffle_mode;

/* The lane that `lane` reads, or -1 if that is out of its segment. */
static s32 shuffle_source(const lane_operands *in, shuffle_mode mode, s32 lane) {
    s32 amount = LANE(s32, in->b) & 31, clamp = LANE(s32, in->c) & 31, segment = LANE(s32, in->c) >> 8 & 31;
    s32 bound = (lane & segment) | (clamp & ~segment);
    s32 source = mode == SHUFFLE_UP          ? lane - amount
                 : mode == SHUFFLE_DOWN      ? lane + amount
                 : mode == SHUFFLE_BUTTERFLY ? lane ^ amount
                                             : (lane & segment) | (amount & ~segment);
    return (mode == SHUFFLE_UP ? source >= bound : source <= bound) ? source : -1;
}

/* The instruction's width tells whether it wants the values, or the predicate of lanes in range. */
static inline void shuffle(const lane_operands *in, shuffle_mode mode) {
    u32 values[WARP_LANES];
    lane_mask in_range = 0;
    for (s32 lane = 0; lane < WARP_LANES; lane++) {
        s32 source = shuffle_source(in, mode, lane);
        values[lane] = ((const u32 *)in->a)[source < 0 ? lane : source];
        in_range |= source < 0 ? 0 : lane_bit[lane];
    }
    if (in->instruction->width == WIDTH_PREDICATE)
        *(lane_mask *)in->d = in_range;
    else
        memcpy(in->d, values, sizeof values);
}

static void shuffle_up(const lane_operands *in) {
    shuffle(in, SHUFFLE_UP);
}

static void shuffle_down(const lane_operands *in) {
    shuffle(in, SHUFFLE_DOWN);
}

static void shuffle_butterfly(const lane_operands *in) {
    shuffle(in, SHUFFLE_BUTTERFLY);
}

static void shuffle_index(const lane_operands *in) {
    shuffle(in, SHUFFLE_INDEX);
}

/* Each lane names its own members, so the parts of a warp can vote apart. */
static void ballot(const lane_operands *operands) {
    const lane_operands in = *operands;
    lane_mask yes = *(const lane_mask *)in.a & in.lanes;
    EACH_LANE {
        ((u32 *)in.d)[lane] = yes & LANE(u32, in.b);
    }
}

static lane_mask lanes_with_a_member_in(const lane_operands *in, lane_mask voters) {
    lane_mask found = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        found |= voters & in->lanes & LANE(u32, in->b) ? lane_bit[lane] : 0;
    return found;
}

static void vote_any(const lane_operands *in) {
    *(lane_mask *)in->d = lanes_with_a_member_in(in, *(const lane_mask *)in->a);
}

static void vote_all(const lane_operands *in) {
    *(lane_mask *)in->d = ~lanes_with_a_member_in(in, ~*(const lane_mask *)in->a);
}

static void vote_uniform(const lane_operands *in) {
    lane_mask yes = *(const lane_mask *)in->a;
    *(lane_mask *)in->d = ~(lanes_with_a_member_in(in, yes) & lanes_with_a_member_in(in, ~yes));
}

const operation VARIANT(warp_operations)[] = {
    {"_shfl.up.b32", shuffle_up, "TTuu", COST_SHUFFLE},
    {"_shfl.down.b32", shuffle_down, "TTuu", COST_SHUFFLE},
    {"_shfl.bfly.b32", shuffle_butterfly, "TTuu", COST_SHUFFLE},
    {"_shfl.idx.b32", shuffle_index, "TTuu", COST_SHUFFLE},
    {"vote.sync.ballot.b32", ballot, "Tpu", COST_INT},
    {"vote.sync.any.pred", vote_any, "Tpu", COST_INT},
    {"vote.sync.all.pred", vote_all, "Tpu", COST_INT},
    {"vote.sync.uni.pred", vote_uniform, "Tpu", COST_INT},
    {0},
};
