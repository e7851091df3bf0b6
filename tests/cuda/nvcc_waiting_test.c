#include "toolkit.h"

#include <stdlib.h>
#include <string.h>

BOTH_MODES_CASE(waiting, a_copy_within_the_host_is_done_when_its_call_returns)
BOTH_MODES_CASE(waiting, a_call_without_a_stream_is_done_wherever_the_host_can_look)
BOTH_MODES_CASE(waiting, other_transfers_do_not_wait_for_their_stream)
BOTH_MODES_CASE(waiting, no_waiting_call_keeps_another_thread_out)
BOTH_MODES_CASE(waiting, a_wait_for_the_device_leaves_out_what_is_queued_later)
BOTH_MODES_CASE(waiting, what_a_thread_waits_for_may_be_destroyed_meanwhile)
BOTH_MODES_CASE(waiting, a_kernel_polls_for_work_in_another_stream)
BOTH_MODES_CASE(waiting, a_kernel_and_the_host_take_turns_through_memory)
BOTH_MODES_CASE(waiting, the_host_polls_for_each_of_many_kernels)
BOTH_MODES_CASE(waiting, the_host_polls_memory_between_other_calls)
BOTH_MODES_CASE(waiting, the_host_polls_device_memory_with_copies)
BOTH_MODES_CASE(waiting, a_callback_and_a_kernel_poll_for_each_other)
BOTH_MODES_CASE(waiting, a_blocked_callback_holds_up_only_its_own_stream)
TIMED_CASE(waiting, the_time_of_a_kernel_that_waits_for_the_host_is_not_ready)

TEST(the_program_ends_while_a_kernel_polls) {
    CHECK_CONTAINS(run_case("waiting", __func__, "").err, "a kernel that it never waited for is stopped");
    CHECK_CONTAINS(run_case("waiting", __func__, "--functional").err, "is stopped");
}

TEST(a_slow_callback_or_polling_loop_changes_no_cycle) {
    setenv("PAUSE_US", "0", 1);
    run_case("waiting", "the_host_pauses", "");
    const char *quick = file_text("stats.csv");
    setenv("PAUSE_US", "400000", 1);
    run_case("waiting", "the_host_pauses", "");
    CHECK(strcmp(file_text("stats.csv"), quick) == 0);
}
