#include "kernel.h"

TEST(lanes_meet_again_after_a_branch) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .body = "and.b32 r0, tid, 1; setp.eq.u32 p0, r0, 0; @p0 bra EVEN; activemask.b32 r1; bra BOTH;"
                "EVEN: activemask.b32 r1; BOTH: activemask.b32 r2; st.global.u32 [own], r1; st.global.u32 "
                "[own+128], r2;"});
    CHECK_EQUAL(result->memory[0], 0x55555555);
    CHECK_EQUAL(result->memory[1], 0xaaaaaaaa);
    CHECK_EQUAL(result->memory[32], 0xffffffff);
    CHECK_EQUAL(result->counters.divergent_branches, 1);
}

TEST(an_early_return_does_not_delay_the_meeting) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .body =
            "setp.lt.u32 p0, tid, 16; @p0 bra BOTH; setp.eq.u32 p1, tid, 31; @p1 bra END; add.u32 r0, tid, 1;"
            "BOTH: activemask.b32 r2; st.global.u32 [own], r2; END:"});
    CHECK_EQUAL(result->memory[0], 0x7fffffff);
}

TEST(nested_loops_of_uneven_length_give_each_lane_its_own_result) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .threads = 70,
        .body = "mov.u32 r0, 0; mov.u32 r1, 0; OUTER: setp.ge.u32 p0, r1, tid; @p0 bra DONE; mov.u32 r2, 0;"
                "INNER: add.u32 r0, r0, 1; add.u32 r2, r2, 1; setp.le.u32 p1, r2, r1; @p1 bra INNER;"
                "add.u32 r1, r1, 1; bra OUTER; DONE: st.global.u32 [own], r0;"});
    for (unsigned thread = 0; thread < 70; thread++)
        CHECK_EQUAL(result->memory[thread], thread * (thread + 1) / 2);
    CHECK_EQUAL(result->memory[70], 0);
}

TEST(a_lock_within_a_warp_ends) {
    kernel_test lock = {
        .threads = 64,
        .blocks = 3,
        .body = "TRY: atom.global.cas.b32 r0, [mem+4], 0, 1; setp.ne.u32 p0, r0, 0; @p0 bra TRY; membar.gl;"
                "ld.volatile.global.u32 r1, [mem]; add.u32 r1, r1, 1; st.volatile.global.u32 [mem], r1; "
                "membar.gl;"
                "atom.global.exch.b32 r2, [mem+4], 0;"};
    CHECK_EQUAL(run_kernel(lock)->memory[0], 192);
    lock.is_functional = true;
    CHECK_EQUAL(run_kernel(lock)->memory[0], 192);
}

TEST(without_timing_a_block_may_wait_for_a_later_one) {
    const kernel_result *result =
        run_kernel((kernel_test){.blocks = 20,
                                 .threads = 1,
                                 .is_functional = true,
                                 .body = "red.global.add.u32 [mem], 1; WAIT: ld.volatile.global.u32 r0, "
                                         "[mem]; setp.lt.u32 p0, r0, 20; @p0 bra WAIT;"});
    CHECK_EQUAL(result->memory[0], 20);
}

TEST(lanes_at_different_shuffles_and_votes_still_meet) {
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.body = "setp.lt.u32 p0, tid, 16; @p0 bra LOW; add.u32 r0, tid, 200; "
                              "shfl.sync.bfly.b32 r1, r0, 16, 31, -1;"
                              "setp.eq.u32 p1, tid, 20; vote.sync.ballot.b32 r2, p1, -1; bra BOTH;"
                              "LOW: add.u32 r3, tid, 100; shfl.sync.bfly.b32 r1, r3, 16, 31, -1; setp.eq.u32 "
                              "p2, tid, 3; vote.sync.ballot.b32 r2, p2, -1;"
                              "BOTH: st.global.u32 [own], r1; st.global.u32 [own+128], r2;"});
    for (unsigned lane = 0; lane < 32; lane++) {
        CHECK_EQUAL(result->memory[lane], (lane ^ 16) + (lane < 16 ? 200 : 100));
        CHECK_EQUAL(result->memory[32 + lane], 1 << 20 | 1 << 3);
    }
}

TEST(match_and_redux_see_their_members) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .gpu = "a100",
        .body = "and.b32 r0, tid, 3; match.any.sync.b32 r1, r0, -1; match.all.sync.b32 r2|p0, bid, -1; "
                "match.all.sync.b32 r3, r0, -1;"
                "sub.s32 r4, 5, tid; redux.sync.min.s32 r5, r4, -1; redux.sync.add.u32 r6, tid, r1;"
                "st.global.u32 [own], r1; @p0 st.global.u32 [own+128], r2; st.global.u32 [own+256], r3; "
                "st.global.u32 [own+384], r5; st.global.u32 [own+512], r6;"});
    CHECK_EQUAL(result->memory[6], 0x44444444);
    CHECK_EQUAL(result->memory[32], 0xffffffff);
    CHECK_EQUAL(result->memory[64], 0);
    CHECK_EQUAL(result->memory[96], (uint32_t)-26);
    CHECK_EQUAL(result->memory[128 + 1], 8 * 1 + 4 * 28);
}

TEST(a_barrier_can_count_and_combine_votes) {
    const kernel_result *result =
        run_in_both_modes((kernel_test){.threads = 100,
                                        .body = "setp.lt.u32 p0, tid, 37; bar.red.popc.u32 r0, 0, p0; "
                                                "bar.red.and.pred p1, 0, p0; barrier.red.or.pred p2, 1, !p0;"
                                                "selp.u32 r1, 1000, 0, p1; selp.u32 r2, 100, 0, p2; add.u32 "
                                                "r0, r0, r1; add.u32 r0, r0, r2; st.global.u32 [own], r0;"});
    CHECK_EQUAL(result->memory[0], 137);
    CHECK_EQUAL(result->memory[99], 137);
}

TEST(a_producer_arrives_at_a_named_barrier_and_goes_on) {
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.threads = 96,
                      .shared_bytes = 4,
                      .body = "shr.u32 r0, tid, 5; setp.eq.u32 p0, r0, 2; setp.eq.u32 p1, r0, 0; @p0 "
                              "nanosleep.u32 500; @p0 st.shared.u32 [0], 9; @p0 bar.arrive 3, 64;"
                              "@p1 bar.sync 3, 64; @p1 ld.shared.u32 r1, [0]; @p1 st.global.u32 [own], r1;"});
    CHECK_EQUAL(result->memory[0], 9);
}

TEST(a_shuffle_down_leaves_the_last_lane_its_own_value) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .body = "add.u32 r0, tid, 100; shfl.sync.down.b32 r0|p0, r0, 1, 31, -1; selp.u32 r1, 1, 0, p0;"
                "st.global.u32 [own], r0; st.global.u32 [own+128], r1;"});
    for (unsigned lane = 0; lane < 32; lane++) {
        CHECK_EQUAL(result->memory[lane], 100 + (lane < 31 ? lane + 1 : 31));
        CHECK_EQUAL(result->memory[32 + lane], lane < 31);
    }
}

TEST(a_vote_counts_only_its_members) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .body = "setp.lt.u32 p0, tid, 20; setp.lt.u32 p1, tid, 16; selp.b32 r0, 0xffff, 0xffff0000, p1;"
                "vote.sync.ballot.b32 r1, p0, r0; vote.sync.all.pred p2, p0, r0; selp.u32 r2, 1, 0, p2;"
                "st.global.u32 [own], r1; st.global.u32 [own+128], r2;"});
    CHECK_EQUAL(result->memory[0], 0xffff);
    CHECK_EQUAL(result->memory[31], 0xf0000);
    CHECK_EQUAL(result->memory[32], 1);
    CHECK_EQUAL(result->memory[63], 0);
}

TEST(a_barrier_orders_shared_memory_and_ignores_exited_warps) {
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.threads = 256,
                      .body = ".shared .u32 box[128]; setp.ge.u32 p0, tid, 128; @p0 exit; mov.u32 r0, box; "
                              "mad.lo.u32 r1, tid, 4, r0;"
                              "mul.lo.u32 r2, tid, 40; nanosleep.u32 r2; st.shared.u32 [r1], tid; bar.sync 0;"
                              "xor.b32 r1, r1, 508; ld.shared.u32 r3, [r1]; st.global.u32 [own], r3;"});
    for (unsigned thread = 0; thread < 128; thread++)
        CHECK_EQUAL(result->memory[thread], 127 - thread);
}

TEST(a_deadlock_lists_each_warp_its_line_and_its_barrier) {
    const kernel_result *result = try_kernel((kernel_test){
        .threads = 64, .body = "setp.lt.u32 p0, tid, 32;\n@p0 bar.sync 1, 64;\n@!p0 bar.sync 2, 64;"});
    CHECK_EQUAL(result->error.status, WF_DEADLOCK);
    CHECK_CONTAINS(result->error.message, "warp 0: test.ptx:11, barrier 1, reached by 1 of 2 warps");
    CHECK_CONTAINS(result->error.message, "warp 1: test.ptx:12, barrier 2");
}

TEST(a_shuffle_from_a_lane_that_takes_no_part_gives_zero) {
    const kernel_result *result =
        run_in_both_modes((kernel_test){.body = "add.u32 r0, tid, 100; setp.ge.u32 p0, tid, 8; @p0 bra END; "
                                                "shfl.sync.down.b32 r0, r0, 4, 31, 0xff;"
                                                "END: st.global.u32 [own], r0;"});
    CHECK_EQUAL(result->memory[3], 107);
    CHECK_EQUAL(result->memory[4], 0);
}

TEST(an_election_has_one_winner_among_its_members) {
    const kernel_result *result =
        run_in_both_modes((kernel_test){.gpu = "h100",
                                        .body = "setp.lt.u32 p0, tid, 4; @p0 bra END; elect.sync r0|p1, "
                                                "0xfffffff0; @p1 atom.global.add.u32 r1, [mem], 1;"
                                                "st.global.u32 [own], r0; END:"});
    CHECK_EQUAL(result->memory[0], 1);
    CHECK(result->memory[4] >= 4 && result->memory[4] == result->memory[31]);
}

TEST(a_warp_barrier_is_not_opened_by_a_smaller_group_s_meeting) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .shared_bytes = 4,
        .body =
            "setp.ge.u32 p0, tid, 2; @p0 bra ALL; setp.eq.u32 p1, tid, 0; @p1 bra FIRST;"
            "shfl.sync.idx.b32 r0, 42, 0, 31, 3; bra ALL; FIRST: shfl.sync.idx.b32 r0, 7, 1, 31, 3;"
            "st.shared.u32 [0], r0; ALL: bar.warp.sync -1; ld.shared.u32 r1, [0]; st.global.u32 [own], r1;"});
    CHECK_EQUAL(result->memory[31], 42);
}

TEST(a_parted_warp_arrives_at_a_barrier_once) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .threads = 64,
        .shared_bytes = 4,
        .body =
            "setp.ge.u32 p0, tid, 32; @p0 bra CONSUME; setp.lt.u32 p1, tid, 16; @p1 bra LATE;"
            "barrier.arrive 1, 64; exit; LATE: nanosleep.u32 900; st.shared.u32 [0], 9; barrier.arrive 1, 64;"
            "exit; CONSUME: barrier.sync 1, 64; ld.shared.u32 r0, [0]; st.global.u32 [own], r0;"});
    CHECK_EQUAL(result->memory[32], 9);
}

TEST(a_mask_that_names_lanes_at_a_barrier_is_a_deadlock) {
    kernel_test test = {
        .body = "setp.lt.u32 p0, tid, 8;\n@p0 shfl.sync.idx.b32 r0, tid, 0, 31, -1;\nbarrier.sync 0;"};
    for (unsigned mode = 0; mode < 2; mode++, test.is_functional = true) {
        const kernel_result *result = try_kernel(test);
        CHECK_EQUAL(result->error.status, WF_DEADLOCK);
        CHECK_CONTAINS(result->error.message,
                       "test.ptx:11, where lanes 0x000000ff wait for the rest of their mask 0xffffffff");
    }
}

TEST(a_shuffle_or_vote_from_before_volta_takes_the_lanes_that_are_there) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .body = "setp.ge.u32 p0, tid, 4; @p0 bra END; shfl.bfly.b32 r0, tid, 1, 31; vote.ballot.b32 r1, !p0;"
                "st.global.u32 [own], r0; st.global.u32 [own+128], r1; END: bar.sync 0;"});
    CHECK_EQUAL(result->memory[2], 3);
    CHECK_EQUAL(result->memory[32], 0xf);
}
