/* Threads that wait for each other by polling, which ends on Volta and later. A fault here is a hang. */
#include "kernel.h"

static void check_first_word_in_both_modes(kernel_test test, uint32_t expected) {
    CHECK_EQUAL(run_kernel(test)->memory[0], expected);
    test.is_functional = true;
    CHECK_EQUAL(run_kernel(test)->memory[0], expected);
}

TEST(a_lock_whose_waiters_back_off_unevenly_is_passed_on) {
    check_first_word_in_both_modes(
        (kernel_test){
            .threads = 64,
            .body = "TRY: atom.global.cas.b32 r0, [mem+4], 0, 1; setp.eq.u32 p0, r0, 0; @p0 bra HELD;"
                    "and.b32 r1, tid, 3; PAUSE: setp.ne.u32 p1, r1, 0; sub.u32 r1, r1, 1; @p1 bra PAUSE;"
                    "bra TRY; HELD: ld.volatile.global.u32 r1, [mem]; add.u32 r1, r1, 1;"
                    "st.volatile.global.u32 [mem], r1; membar.gl; atom.global.exch.b32 r2, [mem+4], 0;"},
        64);
}

TEST(three_loops_of_one_warp_all_get_turns) {
#define PASS_ON(label, lane)                                                                                 \
    label ": ld.volatile.global.u32 r0, [mem]; rem.u32 r1, r0, 3; setp.eq.u32 p1, r1, " lane ";"             \
          "add.u32 r2, r0, 1; setp.lt.and.u32 p1, r0, 30, p1; @p1 st.volatile.global.u32 [mem], r2;"         \
          "setp.lt.u32 p1, r0, 30; @p1 bra " label "; bra END;"
    check_first_word_in_both_modes(
        (kernel_test){.threads = 3,
                      .body = "setp.eq.u32 p0, tid, 1; @p0 bra B; setp.eq.u32 p0, tid, 2; @p0 bra C;" PASS_ON(
                          "A", "2") PASS_ON("B", "1") PASS_ON("C", "0") "END:"},
        30);
}

TEST(a_loop_that_polls_with_plain_loads_lets_the_other_lanes_run) {
    check_first_word_in_both_modes(
        (kernel_test){.shared_bytes = 4,
                      .body = "st.shared.u32 [0], 0; bar.warp.sync -1; setp.eq.u32 p0, tid, 9; @p0 bra SET;"
                              "WAIT: ld.shared.u32 r0, [0]; setp.eq.u32 p1, r0, 0; @p1 bra WAIT;"
                              "st.global.u32 [mem], r0; SET: st.shared.u32 [0], 5;"},
        5);
}

TEST(a_long_ordinary_loop_still_meets_the_lanes_that_left_it) {
    check_first_word_in_both_modes(
        (kernel_test){.body = "setp.ne.u32 p0, tid, 0; @p0 bra BOTH; mov.u32 r0, 20000;"
                              "LOOP: sub.u32 r0, r0, 1; setp.ne.u32 p1, r0, 0; @p1 bra LOOP;"
                              "BOTH: activemask.b32 r1; st.global.u32 [own], r1;"},
        0xffffffff);
}

TEST(a_block_that_polls_round_a_barrier_lets_a_later_block_run) {
    check_first_word_in_both_modes(
        (kernel_test){.blocks = 3,
                      .threads = 64,
                      .body = "setp.eq.u32 p0, bid, 2; @p0 st.volatile.global.u32 [mem+4], 1; @p0 exit;"
                              "WAIT: atom.global.add.u32 r0, [mem+4], 0; setp.ne.u32 p1, r0, 0;"
                              "bar.red.or.pred p2, 0, p1; @!p2 bra WAIT; red.global.add.u32 [mem], 1;"},
        128);
}

/* The last warp is the youngest, and the others leave its scheduler no free cycle. */
TEST(no_scheduler_starves_the_warp_that_the_others_wait_for) {
    static const char *const policies[] = {"sm.scheduling=greedy sm.schedulers=1",
                                           "sm.scheduling=round_robin sm.schedulers=1"};
    for (size_t i = 0; i < WF_COUNT(policies); i++)
        check_first_word_in_both_modes(
            (kernel_test){.sets = policies[i],
                          .threads = 1024,
                          .shared_bytes = 4,
                          .body = "st.shared.u32 [0], 0; bar.sync 0; setp.ge.u32 p0, tid, 992; @p0 bra WORK;"
                                  "WAIT: ld.volatile.shared.u32 r0, [0]; setp.eq.u32 p1, r0, 0; @p1 bra WAIT;"
                                  "st.global.u32 [mem], r0; exit;"
                                  "WORK: mov.u32 r0, 0; LOOP: add.u32 r0, r0, 1; setp.lt.u32 p1, r0, 500;"
                                  "@p1 bra LOOP; st.volatile.shared.u32 [0], r0;"},
            500);
}

static const char relay[] =
    ".entry relay(.param .u64 flag, .param .u32 awaited) { .reg .u64 at; .reg .u32 seen, wanted; .reg .pred "
    "p;"
    "ld.param.u64 at, [flag]; ld.param.u32 wanted, [awaited]; WAIT: ld.volatile.global.u32 seen, [at];"
    "setp.ne.u32 p, seen, wanted; @p bra WAIT; red.global.add.u32 [at], 1; }";

/* Kernels wait for the flag to be 2 and 1, and the host sets it to 1 once both have run for a while. */
static uint32_t flag_after_relay(bool is_functional) {
    wf_error error;
    wf_config config = gpu_with("v100", "gpu.sm_count=2");
    wf_program *program = wf_program_parse(relay, "relay.ptx", WF_LANES_FASTEST, &error);
    wf_device *device =
        wf_device_create_with(&config.params, &(wf_device_options){.is_functional = is_functional}, &error);
    uint64_t address = 0;
    uint32_t flag = 1, awaited = 2;
    wf_launch launch = {.grid = {1, 1, 1},
                        .block = {1, 1, 1},
                        .arguments = (const void *[]){&address, &awaited},
                        .argument_count = 2};
    wf_completion done;
    REQUIRE_OK(program && device && (launch.module = wf_device_load(device, program, &error)) &&
                   (launch.kernel = wf_program_kernel(program, "relay", &error)) &&
                   wf_device_allocate(device, sizeof flag, &address, &error),
               error);
    for (; awaited > 0; awaited--)
        REQUIRE_OK(wf_device_start(device, &launch, NULL, &error), error);
    REQUIRE_OK(wf_device_advance(device, 50000, &done, &error), error);
    CHECK(!done.has_finished);
    REQUIRE_OK(wf_device_write(device, address, &flag, sizeof flag, &error) &&
                   wf_device_advance(device, WF_FOREVER, &done, &error) &&
                   wf_device_advance(device, WF_FOREVER, &done, &error) &&
                   wf_device_read(device, address, &flag, sizeof flag, &error),
               error);
    wf_device_free(device);
    wf_program_free(program);
    return flag;
}

TEST(a_kernel_may_wait_for_a_later_kernel_and_for_the_host) {
    CHECK_EQUAL(flag_after_relay(false), 3);
    CHECK_EQUAL(flag_after_relay(true), 3);
}

/* The other warps go on to their waits only once the first has passed its own. */
TEST(the_cluster_barrier_waits_for_arrivals_and_not_for_waits) {
    check_first_word_in_both_modes(
        (kernel_test){
            .threads = 70,
            .sets = "gpu.compute_capability=9.0",
            .body = "setp.eq.u32 p0, tid, 31; @p0 exit; mov.u32 r1, tid;"
                    "PAUSE: setp.ne.u32 p1, r1, 0; sub.u32 r1, r1, 1; @p1 bra PAUSE;"
                    "red.global.add.u32 [mem+4], 1; barrier.cluster.arrive;"
                    "setp.lt.u32 p0, tid, 32; @p0 bra WAIT;"
                    "POLL: ld.volatile.global.u32 r0, [mem+8]; setp.eq.u32 p1, r0, 0; @p1 bra POLL;"
                    "WAIT: barrier.cluster.wait; st.volatile.global.u32 [mem+8], 1;"
                    "ld.volatile.global.u32 r0, [mem+4]; mapa.shared::cluster.u32 r0, r0, 0;"
                    "getctarank.shared::cluster.u32 r1, r0; add.u32 r0, r0, r1; red.global.add.u32 [mem], r0;"
                    "barrier.cluster.arrive.relaxed; barrier.cluster.wait;"},
        69 * 69);
}
