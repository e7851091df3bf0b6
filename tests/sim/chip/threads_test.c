#include "chip/device.h"
#include "kernel.h"
#include "workloads.h"

#include <fenv.h>
#include <string.h>

typedef struct {
    wf_counters total;
    uint64_t samples, digest; /* the second depends on every sample and on their order */
} outcome;

static void add_sample(void *context, const wf_sample *sample) {
    outcome *seen = context;
    seen->samples++;
    for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++)
        seen->digest = seen->digest * 1000003 + sample->counters.by_index[counter];
}

static outcome outcome_of(const char *gpu, workload run, uint32_t size, uint32_t threads) {
    wf_config config = gpu_with(gpu, "gpu.sm_count=10");
    outcome seen = {0};
    wf_error error;
    wf_device_options options = {
        .threads = threads, .context = &seen, .sample = add_sample, .sample_cycles = 700};
    wf_device *device = wf_device_create_with(&config.params, &options, &error);
    REQUIRE_OK(device, error);
    bool ok = run(device, size, WF_LANES_FASTEST, &seen.total, &error);
    CHECK_EQUAL(device->thread_pool != NULL, threads > 1);
    wf_device_free(device);
    REQUIRE_OK(ok, error);
    return seen;
}

TEST(threads_change_no_counter_and_no_sample) {
    static const struct {
        const char *gpu;
        workload run;
        uint32_t size;
    } cases[] = {{"v100", vector_add, 60001},
                 {"h100", matrix_product, 96},
                 {"t4", gather, 8192},
                 {"a100", tensor_sums, 2560}};
    for (size_t i = 0; i < WF_COUNT(cases); i++) {
        outcome alone = outcome_of(cases[i].gpu, cases[i].run, cases[i].size, 1);
        outcome shared = outcome_of(cases[i].gpu, cases[i].run, cases[i].size, 2 + (uint32_t)i);
        CHECK(alone.samples > 1);
        CHECK(memcmp(&alone, &shared, sizeof alone) == 0);
    }
}

/* It keeps the SMs busy enough to be shared out, and then does `ending`. */
static const kernel_result *after_work(const char *ending, uint32_t host_threads) {
    return try_kernel((kernel_test){
        .prelude = ".extern .func (.param .b64 address) malloc(.param .b64 bytes);",
        .sets = "gpu.sm_count=12",
        .blocks = 48,
        .threads = 128,
        .host_threads = host_threads,
        .body = repeated(
            "", "ld.global.cg.u32 r1, [own]; add.u32 r2, r2, r1; mul.lo.u32 r3, r2, r2; xor.b32 r4, r3, r2;",
            20, ending)});
}

static const kernel_result *same_on_threads(const char *ending) {
    static kernel_result alone;
    alone = *after_work(ending, 1);
    const kernel_result *shared = after_work(ending, 3);
    CHECK(memcmp(alone.memory, shared->memory, sizeof alone.memory) == 0);
    CU_ASSERT_STRING_EQUAL(alone.error.message, shared->error.message);
    CU_ASSERT_STRING_EQUAL(alone.warned, shared->warned);
    return shared;
}

TEST(threads_give_a_race_the_same_outcome) {
    CHECK_EQUAL(same_on_threads("atom.global.add.u32 r0, [mem], 1; mad.wide.u32 d0, r0, 4, mem;"
                                "mad.lo.u32 r1, bid, 128, tid; st.global.u32 [d0+4], r1;")
                    ->memory[0],
                48 * 128);
}

TEST(threads_report_the_same_fault_and_the_same_overrun) {
    CHECK_CONTAINS(same_on_threads("ld.global.u32 r0, [own+2];")->error.message, "misaligned");
    CHECK_CONTAINS(same_on_threads("st.global.u32 [own+32768], r4;")->warned, "just outside its allocation");
}

TEST(threads_leave_the_heap_its_order) {
    CHECK(same_on_threads(
              "{ .param .b64 bytes; .param .b64 address; st.param.b64 [bytes], 16; setp.eq.u32 p0, tid, 0;"
              "@p0 call (address), malloc, (bytes); ld.param.b64 d0, [address];"
              "mad.wide.u32 d1, bid, 8, mem; @p0 st.global.u64 [d1], d0; }")
              ->memory[1] != 0);
}

/* 1 + 2^-30 is 1 to nearest, and the next float upwards. */
TEST(the_hosts_rounding_mode_neither_reaches_a_kernel_nor_changes) {
    fesetround(FE_UPWARD);
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.body = "add.f32 r0, 0f3F800000, 0f30800000; st.global.u32 [mem], r0;"});
    CHECK_EQUAL(result->memory[0], 0x3F800000);
    CHECK(fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
}
