/* Instructions in which lanes see each other. `a` has the values and `b` the members of all that take part,
 * even of those that came from another place in the code. */
#include "exec/lanes/lanewise.h"
#include "exec/warp.h"

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } shuffle_mode;

/* The lane that `lane` reads, or -1 if that is out of its segment. */
static s32 shuffle_source(const lane_operands *in, const void *limits, shuffle_mode mode, s32 lane) {
    s32 amount = LANE(s32, in->c) & 31, clamp = LANE(s32, limits) & 31, segment = LANE(s32, limits) >> 8 & 31;
    s32 bound = (lane & segment) | (clamp & ~segment);
    s32 source = mode == SHUFFLE_UP          ? lane - amount
                 : mode == SHUFFLE_DOWN      ? lane + amount
                 : mode == SHUFFLE_BUTTERFLY ? lane ^ amount
                                             : (lane & segment) | (amount & ~segment);
    return (mode == SHUFFLE_UP ? source >= bound : source <= bound) ? source : -1;
}

/* The instruction's width tells whether it wants the values, or the predicate of lanes in range. PTX leaves
 * open what a lane that takes no part gives; programs that work on GPUs count on zero. */
static inline void shuffle(const lane_operands *in, shuffle_mode mode) {
    u32 offered[WARP_LANES], values[WARP_LANES];
    lane_mask in_range = 0;
    const void *limits = warp_source(in->warp, in->instruction->source[3]);
    memcpy(offered, in->a, sizeof offered);
    FOR_EACH_BIT (absent, ~in->lanes)
        offered[absent] = 0;
    for (s32 lane = 0; lane < WARP_LANES; lane++) {
        s32 source = shuffle_source(in, limits, mode, lane);
        values[lane] = offered[source < 0 ? lane : source];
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

static lane_mask voting(const lane_operands *in, bool answer) {
    return in->lanes & (answer ? *(const lane_mask *)in->a : ~*(const lane_mask *)in->a);
}

/* Each lane names its own members, so the parts of a warp can vote apart. */
static void ballot(const lane_operands *operands) {
    const lane_operands in = *operands;
    lane_mask yes = voting(operands, true);
    EACH_LANE {
        ((u32 *)in.d)[lane] = yes & LANE(u32, in.b);
    }
}

static lane_mask lanes_with_a_member_voting(const lane_operands *in, bool answer) {
    lane_mask voters = voting(in, answer), found = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        found |= voters & LANE(u32, in->b) ? lane_bit[lane] : 0;
    return found;
}

static void vote_any(const lane_operands *in) {
    *(lane_mask *)in->d = lanes_with_a_member_voting(in, true);
}

static void vote_all(const lane_operands *in) {
    *(lane_mask *)in->d = ~lanes_with_a_member_voting(in, false);
}

static void vote_uniform(const lane_operands *in) {
    *(lane_mask *)in->d = ~(lanes_with_a_member_voting(in, true) & lanes_with_a_member_voting(in, false));
}

/* Each lane gets the members with its own value; for a `detail` of 1, only if that is all of them. */
static void match(const lane_operands *in) {
    u32 results[WARP_LANES] = {0};
    ptx_type type = in->instruction->type;
    FOR_EACH_BIT (lane, in->lanes) {
        lane_mask members = in->lanes & LANE(u32, in->b);
        FOR_EACH_BIT (other, members)
            results[lane] |= (lane_mask)(lane_read(in->a, type, other) == lane_read(in->a, type, lane))
                             << other;
        results[lane] = in->instruction->detail && results[lane] != members ? 0 : results[lane];
    }
    memcpy(in->d, results, sizeof results);
}

static u32 combine_floats(const ir_instruction *reduction, u32 a, u32 b) {
    union {
        u32 bits;
        f32 value;
    } x = {a}, y = {b};
    f64 extreme = reduction->detail == ATOMIC_MIN ? lesser(x.value, y.value) : greater(x.value, y.value);
    x.value = canonical_f32(
        reduction->flags & FLAG_KEEPS_NAN && isunordered(x.value, y.value) ? NAN : (f32)extreme);
    return x.bits;
}

/* `detail` is the atomic_operation. */
static u32 combine(const ir_instruction *reduction, u32 a, u32 b) {
    atomic_operation how = (atomic_operation)reduction->detail;
    if (reduction->type == TYPE_f32)
        return combine_floats(reduction, a, b);
    bool is_less = reduction->type == TYPE_s32 ? (s32)a < (s32)b : a < b;
    if (how == ATOMIC_MIN || how == ATOMIC_MAX)
        return is_less == (how == ATOMIC_MIN) ? a : b;
    return how == ATOMIC_ADD ? a + b : how == ATOMIC_AND ? a & b : how == ATOMIC_OR ? a | b : a ^ b;
}

static void reduce(const lane_operands *in) {
    u32 values[WARP_LANES], result = 0;
    lane_mask last_members = 0;
    memcpy(values, in->a, sizeof values);
    FOR_EACH_BIT (lane, in->lanes) {
        lane_mask members = (in->lanes & LANE(u32, in->b)) | lane_bit[lane];
        if (members != last_members) {
            result = values[lane];
            FOR_EACH_BIT (other, members & ~lane_bit[lane])
                result = combine(in->instruction, result, values[other]);
        }
        last_members = members;
        ((u32 *)in->d)[lane] = result;
    }
}

/* After bar.red: the threads that voted yes at barrier a, or for a `detail` of 1, no. */
static void barrier_votes(const lane_operands *in) {
    const block_barrier *opened =
        &in->warp->block->opened[((const u32 *)in->a)[__builtin_ctz(in->lanes)] % BLOCK_BARRIERS];
    u32 votes = in->instruction->detail ? (u32)(opened->voters - opened->yes_votes) : opened->yes_votes;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        ((u32 *)in->d)[lane] = votes;
}

/* Both give the lanes that have arrived at the cluster's barrier since it last opened. */
static void arrive_in_cluster(const lane_operands *in) {
    *(lane_mask *)in->d = in->warp->block->lanes[in->warp->index].at_cluster_barrier |= in->lanes;
}

static void wait_in_cluster(const lane_operands *in) {
    block *own = in->warp->block;
    uint32_t missing = own->launch->block_threads, warps = own->launch->block_warps;
    for (uint32_t i = 0; i < warps; i++)
        missing -= (uint32_t)__builtin_popcount(own->lanes[i].exited | own->lanes[i].at_cluster_barrier);
    for (uint32_t i = 0; i < warps && missing == 0; i++)
        own->lanes[i].at_cluster_barrier = 0;
    *(lane_mask *)in->d = own->lanes[in->warp->index].at_cluster_barrier;
}

const operation VARIANT(warp_operations)[] = {
    {"_shfl.up.b32", shuffle_up, "TTuuu", COST_SHUFFLE},
    {"_shfl.down.b32", shuffle_down, "TTuuu", COST_SHUFFLE},
    {"_shfl.bfly.b32", shuffle_butterfly, "TTuuu", COST_SHUFFLE},
    {"_shfl.idx.b32", shuffle_index, "TTuuu", COST_SHUFFLE},
    {"_vote.ballot.b32", ballot, "Tpu", COST_INT},
    {"_vote.any.pred", vote_any, "Tpu", COST_INT},
    {"_vote.all.pred", vote_all, "Tpu", COST_INT},
    {"_vote.uni.pred", vote_uniform, "Tpu", COST_INT},
    {"_match.b32|b64", match, "uTu", COST_SHUFFLE},
    {"_redux.b32|u32|s32|f32", reduce, "TTu", COST_SHUFFLE},
    {"_votes.u32", barrier_votes, "TT", COST_INT},
    {"_cluster_arrive.pred", arrive_in_cluster, "T", COST_INT},
    {"_cluster_wait.pred", wait_in_cluster, "T", COST_INT},
    {0},
};
