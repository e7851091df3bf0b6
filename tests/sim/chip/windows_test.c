#include "kernel.h"
#include "workloads.h"

#include <string.h>

static wf_counters counters_of(const char *gpu, const char *sets, workload run, uint32_t size,
                               uint32_t window_cycles, wf_lanes lanes) {
    wf_config config = gpu_with(gpu, sets);
    wf_counters counters;
    wf_error error;
    wf_device *device = wf_device_create(&config.params, &error);
    REQUIRE_OK(device, error);
    wf_device_limit_window(device, window_cycles);
    bool ok = run(device, size, lanes, &counters, &error);
    wf_device_free(device);
    REQUIRE_OK(ok, error);
    return counters;
}

static const char *const gpus[][2] = {
    {"v100", "gpu.sm_count=7"},
    {"a100",
     "gpu.sm_count=5 l2.near_bytes=32KiB l2.size_bytes=64KiB crossbar.credits=6 sm.scheduling=round_robin"},
    {"gt200", ""},
    {"v100", "gpu.sm_count=4 l1d.size_bytes=2KiB l2.size_bytes=32KiB sm.scheduling=two_level "
             "l1d.replacement=random l2.replacement=random l1d.prefetch=stride l2.prefetch=next_line"},
    {"t4", "gpu.sm_count=3 sm.schedulers=3 l1d.size_bytes=1024 l1d.miss_registers=2 icache0.size_bytes=512"},
};

TEST(windows_give_the_counters_of_single_cycles) {
    for (size_t i = 0; i < 2 * WF_COUNT(gpus); i++) {
        workload run = i % 2 ? matrix_product : vector_add;
        uint32_t size = i % 2 ? 96 : 30001;
        wf_counters stepped = counters_of(gpus[i / 2][0], gpus[i / 2][1], run, size, 1, WF_LANES_PORTABLE);
        wf_counters windowed =
            counters_of(gpus[i / 2][0], gpus[i / 2][1], run, size, UINT32_MAX, WF_LANES_FASTEST);
        for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++)
            check_equal(windowed.by_index[counter], stepped.by_index[counter], wf_counter_table[counter].name,
                        __FILE__, __LINE__);
    }
}

TEST(windows_give_a_race_the_same_outcome) {
    kernel_test race = {.sets = "gpu.sm_count=6",
                        .blocks = 60,
                        .threads = 64,
                        .window_cycles = 1,
                        .shared_bytes = 40000,
                        .body = "atom.global.add.u32 r0, [mem], 1; mad.wide.u32 d0, r0, 4, mem; mov.u32 r1, "
                                "%clock; st.global.u32 [d0+4], r1;"};
    static uint32_t stepped[MEMORY_WORDS];
    memcpy(stepped, run_kernel(race)->memory, sizeof stepped);
    race.window_cycles = 0;
    CHECK(memcmp(stepped, run_kernel(race)->memory, sizeof stepped) == 0);
    CHECK_EQUAL(stepped[0], 60 * 64);
}

TEST(timing_changes_no_result_and_no_instruction_count) {
    /* 22 instructions for each element, and 11 for each of the 207 threads past the end. */
    for (size_t i = 0; i < WF_COUNT(gpus); i++)
        CHECK_EQUAL(counters_of(gpus[i][0], gpus[i][1], vector_add, 30001, UINT32_MAX, WF_LANES_FASTEST)
                        .thread_instructions,
                    30001 * 22 + 207 * 11);
}
