#include "bench.h"

TEST(a_loop_that_fits_costs_its_instructions_and_one_branch) {
    wf_config volta = gpu_with("v100", "fetch.branch_cycles=16"),
              ampere = gpu_with("a40", "fetch.branch_cycles=16");
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &volta, 4096, "iterations=1000"), (256 + 16) / 256.0,
                         0.1);
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &ampere, 4096, "iterations=1000 body=fma"),
                         (256 + 16) / 256.0, 0.1);
    /* The loop's own three instructions issue while the FP32 unit is busy. */
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &volta, 4096, "iterations=1000 body=fma"),
                         (2 * 253 + 16) / 256.0, 0.1);
}

TEST(past_a_level_code_runs_at_its_fill_rate) {
    wf_config gpu = gpu_with("a40", "icache1.fill_bytes_per_cycle=6.4 icache2.fill_bytes_per_cycle=3.2");
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &gpu, WF_KIB(100), "shape=straight timed_fraction=0.5"),
                         16 / 6.4, 1);
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &gpu, WF_KIB(256), "shape=straight timed_fraction=0.5"),
                         16 / 3.2, 1);
}

TEST(a_prefetcher_can_hide_a_level) {
    wf_config ahead = gpu_with("a40", ""),
              on_demand = gpu_with("a40", "icache0.prefetch_lines=0 icache1.latency=24");
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &ahead, WF_KIB(48), ""), 1, 2);
    CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &on_demand, WF_KIB(48), ""), (8 + 24) / 8.0, 1);
}

TEST(the_gt200_steps_at_4_8_and_32_kib) {
    wf_config gpu = gpu_with("gt200", "");
    static const char wong[] = "threads=1 iterations=100 body=fma";
    static const double capacities[] = {4096, 8192, 32768};
    for (size_t i = 0; i < WF_COUNT(capacities); i++) {
        double below = simulated(&icache_benchmark, &gpu, capacities[i] - 256, wong);
        CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &gpu, capacities[i] * 0.75, wong), below, 2);
        CHECK(simulated(&icache_benchmark, &gpu, capacities[i] * 1.25, wong) > 1.15 * below);
    }
}

TEST(the_short_cut_gives_what_the_full_run_does) {
    static const char *const settings[] = {"iterations=40 warmup_launches=0", "iterations=40 body=fma",
                                           "iterations=25 threads=96 warmup_launches=4"};
    static const double sizes[] = {512, 11904, 13000, 20000, 140000};
    wf_config gpu = gpu_with("v100", "");
    for (size_t s = 0; s < WF_COUNT(settings); s++)
        for (size_t i = 0; i < WF_COUNT(sizes); i++)
            CHECK_WITHIN_PERCENT(simulated(&icache_benchmark, &gpu, sizes[i], settings[s]),
                                 simulated_in_full(&icache_benchmark, &gpu, sizes[i], settings[s]), 0.5);
}

/* The second level holds 32 lines, and fetches 64 ahead. */
TEST(a_kernel_ends_though_its_prefetches_evict_the_lines_that_it_waits_for) {
    wf_config
        sound = gpu_with("v100", "l2.clock_mhz=46"),
        thrashing = gpu_with(
            "v100",
            "l2.clock_mhz=46 icache0.prefetch_lines=12 icache1.size_bytes=19036 icache1.prefetch_lines=64");
    CHECK(simulated(&icache_benchmark, &thrashing, 32768, "threads=1024") >
          2 * simulated(&icache_benchmark, &sound, 32768, "threads=1024"));
}
