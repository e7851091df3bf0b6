#include "toolkit.h"

#include <signal.h>
#include <string.h>

BOTH_MODES_CASE(streams, a_stream_waits_for_the_record_before_the_wait)
BOTH_MODES_CASE(streams, a_callback_runs_in_order_even_if_the_program_waits_by_itself)
BOTH_MODES_CASE(streams, threads_share_the_device)
TIMED_CASE(streams, polling_ends)
TIMED_CASE(streams, a_signal_handler_may_exit_during_a_wait)

TEST(kernels_overlap_only_where_their_streams_allow) {
    outcome result = run_case("streams", __func__, "");
    CHECK_CONTAINS(result.err, "in all: 14 launches");
}

TEST(the_default_stream_can_be_one_a_thread) {
    require_nvcc();
    MUST_RUN(NVCC " --default-stream per-thread '" OWN_PROGRAMS "/streams.cu' -o per_thread");
    run_case("per_thread", "kernels_overlap_only_where_their_streams_allow", "");
}

TEST(copies_overlap_kernels_and_copies_the_other_way) {
    run_case("streams", __func__, "--set host.copy_gb_per_s=10");
}

TEST(work_left_at_exit_is_run_and_reported_briefly) {
    outcome result = run_case("streams", "launches_are_left_queued", "");
    CHECK_CONTAINS(result.err, "append: 3000 launches");
    CHECK(strlen(result.err) < 3000);
    CHECK_CONTAINS(MUST_RUN("grep -c append stats.csv").out, "3000\n");
}

TEST(statistics_outlive_a_crash) {
    build_program(OWN_PROGRAMS, "streams");
    outcome result =
        shell("ulimit -c 0; warpfit run --config v100 --stats crash.csv ./streams the_program_crashes");
    CHECK(result.status == 128 + SIGABRT);
    CHECK(csv_number(file_text("crash.csv"), "_Z6append", "blocks") == 1);
}
