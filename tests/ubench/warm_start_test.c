#include "bench.h"
#include "ubench/search_cache.h"

#include <stdlib.h>

static const char split_gpu[] = "l1d.size_bytes=24KiB l2.near_bytes=2MiB l2.near_ways=4 l2.size_bytes=4MiB "
                                "l2.ways=8 l2.latency=200 l2.far_latency=350 dram.latency=600";

static double simulate(const bench_point *point, const wf_params *params, search_cache *cache) {
    wf_error error;
    double cycles = 0;
    REQUIRE_OK(benchmark_simulate(&latency_benchmark, point, params, cache, &cycles, &error), error);
    return cycles;
}

static bool is_recorded(search_cache *cache, const bench_point *point, const wf_params *params) {
    warm_start wanted = warm_start_of(&latency_benchmark, point, params);
    search_cache_take_warm_start(cache, &wanted);
    if (wanted.state == WARM_START_RECORDED)
        search_cache_keep_warm_start(cache, &wanted);
    return wanted.state == WARM_START_RECORDED;
}

static uint32_t pick(unsigned *seed, uint32_t least, uint32_t most) {
    return least + (uint32_t)rand_r(seed) % (most - least + 1);
}

static void draw_latencies(wf_params *params, unsigned *seed) {
    params->l1d_latency = pick(seed, 20, 40);
    params->l2_latency = pick(seed, 100, 250);
    params->l2_far_latency = pick(seed, 250, 400);
    params->dram_latency = pick(seed, 500, 900);
    params->dram_latency_spread = pick(seed, 1, 100);
    params->tlb_miss_cycles = pick(seed, 1, 100);
    params->tlb_outer_miss_cycles *= pick(seed, 1, 2);
}

/* The rings are a half to twice the size of L2, so that their loads hit and miss in every level. */
TEST(a_replayed_point_takes_the_cycles_of_one_that_is_warmed) {
    static const char *const settings[] = {"", "warmup_launches=0 cache=cg", "stride_bytes=32",
                                           "loads=400000 words_per_line=16",
                                           "loads=100000 warmup_launches=0"};
    unsigned seed = 18;
    for (unsigned trial = 0; trial < 3 * WF_COUNT(settings); trial++) {
        wf_params params = gpu_with("v100", split_gpu).params;
        params.l2_size_bytes = (uint32_t)WF_MIB(pick(&seed, 4, 8));
        params.l2_near_bytes = pick(&seed, 0, 1) * params.l2_size_bytes / 2;
        params.l1d_pooled_sets = pick(&seed, 1, 16);
        params.tlb_page_bytes = (uint32_t)WF_KIB(64) << pick(&seed, 0, 5);
        params.tlb_outer_entries = 16 * pick(&seed, 1, 4);
        params.tlb_outer_miss_cycles = 50 * pick(&seed, 0, 2);
        bench_point point = point_of(&latency_benchmark, (double)WF_KIB(256) * pick(&seed, 16, 32),
                                     settings[trial % WF_COUNT(settings)]);
        search_cache *cache = search_cache_create();
        for (unsigned candidate = 0; candidate < 3; candidate++) {
            draw_latencies(&params, &seed);
            CHECK_EQUAL(is_recorded(cache, &point, &params), candidate > 0);
            CHECK(simulate(&point, &params, cache) == simulate(&point, &params, NULL));
        }
        search_cache_free(cache);
    }
}

TEST(other_caches_and_other_points_are_warmed_anew) {
    static const char *const changes[] = {"l2.ways=12", "l1d.size_bytes=48KiB", "tlb.outer_miss_cycles=90",
                                          "shmem.carveouts_kib=0,8,16,32,48,96"};
    wf_params params = gpu_with("v100", "tlb.outer_miss_cycles=0").params;
    bench_point point = point_of(&latency_benchmark, WF_MIB(8), ""),
                longer = point_of(&latency_benchmark, WF_MIB(9), "");
    search_cache *cache = search_cache_create();
    simulate(&point, &params, cache);
    CHECK(is_recorded(cache, &point, &params));
    CHECK(!is_recorded(cache, &longer, &params));
    for (size_t i = 0; i < WF_COUNT(changes); i++) {
        char assignments[128];
        snprintf(assignments, sizeof assignments, "tlb.outer_miss_cycles=0 %s", changes[i]);
        wf_config changed = gpu_with("v100", assignments);
        CHECK(!is_recorded(cache, &point, &changed.params));
    }
    search_cache_free(cache);
}

TEST(the_next_benchmark_gets_the_room_of_the_last) {
    wf_params params = gpu_with("v100", split_gpu).params;
    bench_point chase = point_of(&latency_benchmark, WF_MIB(8), ""),
                blocks = point_of(&shmem_benchmark, 0, "");
    search_cache *cache = search_cache_create();
    wf_error error;
    simulate(&chase, &params, cache);
    REQUIRE_OK(benchmark_simulate(&shmem_benchmark, &blocks, &params, cache, &(double){0}, &error), error);
    CHECK(!is_recorded(cache, &chase, &params));
    search_cache_free(cache);
}
