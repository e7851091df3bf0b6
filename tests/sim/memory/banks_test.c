#include "exec/decode.h"
#include "kernel.h"

#include <gsl/gsl_rng.h>

enum { ACCESSES = 64, WARPS = 16 };

typedef struct {
    double cycles, conflicts;
} access_cost;

static wf_counters counters_of(const char *gpu, const char *address, const char *access, unsigned times) {
    char before[256];
    snprintf(before, sizeof before, "and.b32 r0, tid, 31; %s", address);
    return run_in_both_modes(
               (kernel_test){.gpu = gpu,
                             .sets = "fetch.perfect=yes l1d.access_cycles=1 l1d.bytes_per_cycle=128",
                             .threads = 32 * WARPS,
                             .shared_bytes = 8192,
                             .skipped_passes = ~0U,
                             .body = repeated(before, access, times, "")})
        ->counters;
}

/* Of one warp's access, where the unit is the limit. `address` turns the lane's number in r0 into one. */
static access_cost cost_of_access(const char *gpu, const char *address, const char *access) {
    wf_counters few = counters_of(gpu, address, access, ACCESSES),
                many = counters_of(gpu, address, access, 2 * ACCESSES);
    return (access_cost){(double)(many.cycles - few.cycles) / (ACCESSES * WARPS),
                         (double)few.shared_conflicts / (ACCESSES * WARPS)};
}

static void check_cost(const char *gpu, const char *address, const char *access, access_cost expected) {
    access_cost cost = cost_of_access(gpu, address, access);
    CHECK_WITHIN_PERCENT(cost.cycles, expected.cycles, 5);
    CHECK(cost.conflicts == expected.conflicts);
}

#define LOAD_128 "ld.volatile.shared.v4.u32 {r1, r2, r3, r4}, [r0];"
#define LOAD_64 "ld.volatile.shared.u64 d0, [r0];"

TEST(a_wide_load_takes_a_wavefront_for_each_register) {
    check_cost("v100", "shl.b32 r0, r0, 4;", LOAD_128, (access_cost){4, 0});
    check_cost("v100", "and.b32 r0, r0, 7; shl.b32 r0, r0, 4;", LOAD_128, (access_cost){4, 0});
    check_cost("v100", "and.b32 r0, r0, 15; shl.b32 r0, r0, 3;", LOAD_64, (access_cost){2, 0});
}

TEST(lanes_that_ask_in_pairs_halve_a_wide_load) {
    check_cost("v100", "and.b32 r0, r0, 30; shl.b32 r0, r0, 3;", LOAD_128, (access_cost){2, 0});
    check_cost("v100", "and.b32 r0, r0, 1; shl.b32 r0, r0, 4;", LOAD_128, (access_cost){2, 0});
    check_cost("v100", "mov.u32 r0, 0;", LOAD_64, (access_cost){1, 0});
    check_cost("v100", "mov.u32 r0, 0;", "st.volatile.shared.u64 [r0], own;", (access_cost){2, 0});
}

TEST(quarters_of_a_warp_do_not_share_a_wavefront) {
    check_cost("v100", "and.b32 r0, r0, 15; shl.b32 r0, r0, 5;", LOAD_128, (access_cost){8, 4});
}

TEST(ldmatrix_takes_a_wavefront_for_each_matrix_unless_its_rows_conflict) {
    const char *four = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {r1, r2, r3, r4}, [r0];";
    check_cost("a100", "mul.lo.u32 r0, r0, 144;", four, (access_cost){4, 0});
    check_cost("a100", "mul.lo.u32 r0, r0, 128;", four, (access_cost){32, 28});
    check_cost("a100", "mul.lo.u32 r0, r0, 144;", "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {r1, r2}, [r0];",
               (access_cost){2, 0});
}

TEST(a_wmma_load_meets_the_banks_as_ldmatrix_does) {
#define TILE(stride)                                                                                         \
    "wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {r1,r2,r3,r4,r5,r6,r7,r8}, [r0], " #stride ";"
    CHECK_EQUAL(counters_of("a100", "mov.u32 r0, 0;", TILE(72), 1).shared_conflicts, 0);
    CHECK_EQUAL(counters_of("a100", "mov.u32 r0, 0;", TILE(64), 1).shared_conflicts, 28 * WARPS);
}

TEST(a_shared_atomic_takes_two_passes_for_each_lane_of_a_bank) {
    check_cost("v100", "shl.b32 r0, r0, 2;", "red.shared.add.u32 [r0], tid;", (access_cost){2, 0});
    check_cost("v100", "and.b32 r0, r0, 28;", "red.shared.add.u32 [r0], 1;", (access_cost){8, 3});
}

static uint32_t cycles_of_float_sum(unsigned address_mask) {
    char body[256];
    snprintf(
        body, sizeof body,
        "shl.b32 r0, tid, 2; and.b32 r0, r0, %u; mov.u32 r1, %%clock; red.shared.add.f32 [r0], 0f3f800000;"
        "mov.u32 r2, %%clock; sub.u32 r2, r2, r1; st.global.u32 [own], r2;",
        address_mask);
    return run_kernel((kernel_test){.sets = "fetch.perfect=yes shmem.latency=20 fp32.latency=4 int.latency=4 "
                                            "fetch.branch_cycles=10",
                                    .shared_bytes = 128,
                                    .skipped_passes = ~0U,
                                    .body = body})
        ->memory[0];
}

TEST(a_float_sum_in_shared_memory_goes_round_once_for_each_lane_of_a_word) {
    CHECK_EQUAL(cycles_of_float_sum(0) - cycles_of_float_sum(127), 31 * (20 + 4 + 20 + 4 + 10));
}

/* The most different words, or lanes if words are not shared, that some of `lanes` want of one bank. */
static unsigned deepest_bank(const uint32_t *low, lane_mask lanes, bool shares_words) {
    unsigned depths[32] = {0}, deepest = 0;
    FOR_EACH_BIT (lane, lanes) {
        bool is_new = true;
        FOR_EACH_BIT (earlier, shares_words ? lanes & ((1U << lane) - 1) : 0)
            is_new &= low[earlier] / 4 != low[lane] / 4;
        depths[low[lane] / 4 % 32] += is_new;
        deepest = WF_MAX(deepest, depths[low[lane] / 4 % 32]);
    }
    return deepest;
}

/* Whether lanes n and n ^ distance have one address wherever both take part. */
static bool is_in_pairs(const address_group *group, unsigned distance) {
    FOR_EACH_BIT (lane, group->lanes)
        if (group->lanes >> (lane ^ distance) & 1 && group->low[lane] != group->low[lane ^ distance])
            return false;
    return true;
}

static bank_passes passes_by_the_rules(const ir_instruction *access, const address_group *group) {
    bool is_packed = access->kind == KIND_LOAD && (is_in_pairs(group, 1) || is_in_pairs(group, 2));
    unsigned together = WF_MIN((unsigned)WARP_LANES / access->elements << is_packed, WARP_LANES);
    bank_passes passes = {0};
    for (unsigned first = 0; first < WARP_LANES; first += together) {
        lane_mask run = ALL_LANES >> (WARP_LANES - together) << first;
        unsigned depth = deepest_bank(group->low, group->lanes & run, access->kind != KIND_ATOMIC);
        passes.count += (uint16_t)depth;
        passes.conflicts += (uint8_t)(depth - (depth > 0));
        passes.deepest = (uint8_t)WF_MAX(passes.deepest, depth);
    }
    return passes;
}

/* Only a few bits of the addresses vary, and some lanes repeat a neighbour's. */
static address_group random_group(gsl_rng *random, uint32_t access_bytes) {
    address_group group = {.lanes = gsl_rng_uniform_int(random, 3) ? (lane_mask)gsl_rng_get(random) | 1
                                                                   : ALL_LANES};
    uint32_t varying = 0, start = (uint32_t)gsl_rng_uniform_int(random, 2) * 48,
             paired = (uint32_t)gsl_rng_uniform_int(random, 3);
    for (unsigned bit = 0; bit < 16; bit++)
        varying |= (uint32_t)(gsl_rng_uniform_int(random, 4) == 0) << bit;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        group.low[lane] = lane & paired ? group.low[lane ^ paired]
                                        : start + ((uint32_t)gsl_rng_get(random) & varying & -access_bytes);
    FOR_EACH_BIT (lane, (lane_mask)~group.lanes)
        group.low[lane] = group.low[0];
    return group;
}

TEST(every_library_gives_each_run_of_lanes_the_passes_of_its_deepest_bank) {
    static const operation_kind kinds[] = {KIND_LOAD, KIND_LOAD, KIND_STORE, KIND_ATOMIC};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    library_list libraries = host_libraries();
    for (unsigned trial = 0; trial < 6000; trial++) {
        ir_instruction access = {
            .kind = kinds[trial % WF_COUNT(kinds)], .type = TYPE_u32, .elements = (uint8_t)(1U << trial % 3)};
        address_group group = random_group(random, access_bytes(&access));
        bank_passes expected = passes_by_the_rules(&access, &group);
        for (size_t i = 0; i < libraries.count; i++) {
            bank_passes found = libraries.items[i]->passes_of(&access, &group, true);
            CHECK_EQUAL(found.count, expected.count);
            CHECK_EQUAL(found.conflicts, expected.conflicts);
            CHECK_EQUAL(found.deepest, expected.deepest);
        }
    }
    gsl_rng_free(random);
}
