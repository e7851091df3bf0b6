#include "kernel.h"

#define SET_UP(count) "setp.eq.u32 p0, tid, 0; @p0 mbarrier.init.shared.b64 [1024], " #count "; bar.sync 0;"

/* How often a wait polls depends on the timing, so the two modes count different instructions. */
static void check_every_thread_stores(uint32_t expected, const char *body) {
    static const uint32_t input[MEMORY_WORDS] = {[63] = 9};
    kernel_test test = {.gpu = "a100", .threads = 64, .shared_bytes = 2048, .input = input, .body = body};
    for (unsigned mode = 0; mode < 2; mode++) {
        test.is_functional = mode;
        const kernel_result *result = run_kernel(test);
        for (unsigned thread = 0; thread < 64; thread++)
            CHECK_EQUAL(result->memory[64 + thread], expected);
    }
}

TEST(a_wait_ends_only_after_the_slowest_arrival) {
    check_every_thread_stores(
        7, SET_UP(64) "setp.eq.u32 p1, tid, 63; @p1 nanosleep.u32 900; @p1 st.shared.u32 [0], 7;"
                      "mbarrier.arrive.shared.b64 d0, [1024];"
                      "WAIT: mbarrier.test_wait.shared.b64 p2, [1024], d0; @!p2 bra WAIT;"
                      "ld.shared.u32 r0, [0]; st.global.u32 [own+256], r0;");
}

TEST(a_dropped_arrival_is_not_expected_in_the_next_phase) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .gpu = "a100",
        .threads = 1,
        .shared_bytes = 2048,
        .body = SET_UP(5) "mbarrier.arrive.noComplete.shared.b64 d0, [1024], 4;"
                          "mbarrier.test_wait.parity.shared.b64 p1, [1024], 0; selp.u32 r1, 1, 0, p1;"
                          "mbarrier.arrive_drop.shared.b64 _, [1024];"
                          "mbarrier.test_wait.parity.shared.b64 p1, [1024], 0; selp.u32 r2, 1, 0, p1;"
                          "mbarrier.arrive.noComplete.shared.b64 d1, [1024], 1;"
                          "mbarrier.pending_count.b64 r0, d0; mbarrier.pending_count.b64 r3, d1;"
                          "st.global.v4.u32 [mem], {r0, r1, r2, r3};"});
    CHECK_EQUAL(result->memory[0], 5);
    CHECK_EQUAL(result->memory[1], 0);
    CHECK_EQUAL(result->memory[2], 1);
    CHECK_EQUAL(result->memory[3], 4);
}

TEST(copies_are_there_once_their_arrivals_end_the_phase) {
    check_every_thread_stores(
        9, SET_UP(64) "shl.b32 r1, tid, 2; cp.async.ca.shared.global [r1], [own], 4;"
                      "cp.async.mbarrier.arrive.noinc.shared.b64 [1024];"
                      "WAIT: mbarrier.test_wait.parity.shared.b64 p2, [1024], 0; @!p2 bra WAIT;"
                      "ld.shared.u32 r0, [252]; st.global.u32 [own+256], r0;");
}
