#include "kernel.h"

TEST(a_copy_keeps_the_value_of_its_own_iteration) {
    /* r1 is written once, by a copy that only the third of five turns runs. */
    const kernel_result *result = run_kernel((kernel_test){
        .body =
            "mov.u32 r2, 0; TURN: mul.lo.u32 r0, r2, 10; setp.ne.u32 p0, r2, 2; @p0 bra NEXT; mov.u32 r1, r0;"
            "NEXT: add.u32 r2, r2, 1; setp.lt.u32 p1, r2, 5; @p1 bra TURN; st.global.u32 [own], r1;"});
    CHECK_EQUAL(result->memory[0], 20);
}

TEST(a_guarded_write_keeps_the_other_lanes) {
    const kernel_result *result =
        run_kernel((kernel_test){.body = "add.u32 r0, tid, 100; add.u32 r1, tid, 200; setp.lt.u32 p0, tid, "
                                         "4; @!p0 add.u32 r0, r1, 1; st.global.u32 [own], r0;"});
    CHECK_EQUAL(result->memory[3], 103);
    CHECK_EQUAL(result->memory[4], 205);
}

TEST(a_comparison_may_overwrite_its_own_guard) {
    const kernel_result *result = run_kernel((kernel_test){
        .body =
            "setp.lt.u32 p0, tid, 8; setp.eq.u32 p1, tid, 99; @p0 setp.lt.u32 p1|p0, tid, 4;"
            "selp.u32 r0, 1, 0, p1; selp.u32 r1, 2, 0, p0; add.u32 r0, r0, r1; st.global.u32 [own], r0;"});
    CHECK_EQUAL(result->memory[3], 1);
    CHECK_EQUAL(result->memory[4], 2);
    CHECK_EQUAL(result->memory[8], 0);
}

TEST(a_load_is_not_hoisted_above_a_store_to_its_space) {
    const kernel_result *result =
        run_kernel((kernel_test){.body = "ld.global.u32 r0, [own]; add.u32 r0, r0, 7; st.u32 [own+128], r0; "
                                         "ld.global.u32 r1, [own+128]; st.global.u32 [own], r1;"});
    CHECK_EQUAL(result->memory[0], 7);
}

TEST(independent_loads_overlap) {
    const kernel_result *result = run_kernel((kernel_test){
        .sets = "fetch.perfect=yes dram.latency=1000",
        .body = "mov.u32 r8, %clock; ld.global.u32 r0, [own]; add.u32 r0, r0, 1; ld.global.u32 r1, "
                "[own+4096]; add.u32 r2, r0, r1;"
                "mov.u32 r9, %clock; sub.u32 r9, r9, r8; add.u32 r9, r9, r2; st.global.u32 [own], r9;"});
    CHECK_WITHIN_PERCENT(result->memory[0], 1000, 2);
}

TEST(folded_instructions_are_counted_but_take_no_slot) {
    const kernel_result *plain = run_kernel((kernel_test){.body = "st.global.u32 [own], tid;"});
    wf_counters before = plain->counters;
    const kernel_result *copied =
        run_kernel((kernel_test){.body = "cvta.to.global.u64 d0, own; mov.u32 r0, tid; ld.param.u64 d1, "
                                         "[memory]; st.global.u32 [d0], r0;"});
    CHECK_EQUAL(before.warp_instructions, 6);
    CHECK_EQUAL(copied->counters.warp_instructions, 9);
    CHECK_EQUAL(copied->counters.thread_instructions, 9 * 32);
    CHECK_EQUAL(copied->counters.issue_slots, before.issue_slots);
    CHECK_EQUAL(copied->counters.cycles, before.cycles);
}
