#include "program.h"

#include <string.h>

#define TWO_POINTS "printf 'footprint_kib\\n4\\n1024\\n' > points.csv; "
#define LATENCY "warpfit sweep latency --config v100 --at points.csv "

/* A stand-in for a CUDA program, which notes each start in the file `starts`. */
#define NOTED(then) " -- sh -c 'echo >> starts; " then "'"

TEST(each_config_gives_the_rows_that_bench_does) {
    MUST_RUN(TWO_POINTS LATENCY
             "--set l1d.latency=20,30:40:10 --set L2.Latency=150:600:x2 --set dram.latency=700 -o grid");
    const char *rows = file_text("grid/sweep.csv");
    CHECK_CONTAINS(rows, "(not measured)\nl1d.latency,l2.latency,dram.latency,footprint_bytes,");
    CHECK_WITHIN_PERCENT(csv_number(rows, "40,150,700,4096,", "cycles_per_load"), 40, 1);
    CHECK_WITHIN_PERCENT(csv_number(rows, "20,600,700,1048576,", "cycles_per_load"), 600, 1);
    CHECK_CONTAINS(MUST_RUN("grep -c ,700, grid/sweep.csv").out, "18\n");
    const char *alone = MUST_RUN("warpfit bench latency --config v100 --at points.csv --set l1d.latency=30 "
                                 "--set l2.latency=300 --set dram.latency=700")
                            .out;
    CHECK(csv_number(rows, "30,300,700,1048576,", "cycles_per_load") ==
          csv_number(alone, "1048576", "cycles_per_load"));
    CHECK_CONTAINS(file_text("grid/sweep.svg"), "l1d.latency=30, l2.latency=300");
    CU_ASSERT_STRING_EQUAL(MUST_RUN("ls -A grid").out, "sweep.csv\nsweep.svg\n");
}

TEST(a_file_a_folder_and_standard_output_get_the_same_table) {
    MUST_RUN(TWO_POINTS
             "for out in folder named.csv -; do " LATENCY "--set l1d.bypass=no,yes -o $out; done > printed;"
             "cmp printed named.csv && cmp printed folder/sweep.csv && cmp named.svg folder/sweep.svg");
}

TEST(a_bad_grid_is_refused_before_anything_runs) {
    static const char *const cases[][2] = {
        {"--set l1d.latency=20", "several values"},
        {"--set l1d.latncy=20,30", "l1d.latency"},
        {"--set l1d.latency=20,,30", "has no value"},
        {"--set l1d.latency=30:20", "does not rise"},
        {"--set l1d.latency=20:30:0", "does not rise"},
        {"--set l1d.latency=20:2000", "outside 1 to 1000"},
        {"--set l1d.latency=20 --set l1d.latency=30", "given twice"},
        {"--set l1d.latency=20,900", "more than l2.latency"},
        {"--set launch.kernel_cycles=0:5000000", "limit of 1000000"},
    };
    for (size_t i = 0; i < WF_COUNT(cases); i++) {
        outcome refused =
            shell("rm -f starts; warpfit sweep --config v100 -o refused %s" NOTED(""), cases[i][0]);
        CHECK_EQUAL((uint64_t)refused.status, 2);
        CHECK_CONTAINS(refused.err, cases[i][1]);
        CHECK(!file_exists("refused") && !file_exists("starts"));
    }
    CHECK_CONTAINS(shell(TWO_POINTS LATENCY "--set l1d.latency=20,30 -o points.csv").err, "is an input");
}

/* The third run kills the sweep, which is its grandparent. */
#define KILLED_ONCE                                                                                          \
    "warpfit sweep --config v100 --set l1d.latency=20:24 -j 1 -o killed" NOTED(                              \
        "[ $(wc -l < starts) != 3 ] || kill -9 $(cut -d\" \" -f4 /proc/$PPID/stat)")

TEST(a_killed_sweep_goes_on_where_it_was_even_if_its_last_record_is_torn) {
    CHECK(shell("rm -f starts; TMPDIR=$PWD " KILLED_ONCE).status != 0);
    CHECK(!file_exists("killed/sweep.csv"));
    CHECK_CONTAINS(MUST_RUN("truncate -s -5 killed/.sweep.csv.progress; " KILLED_ONCE).err,
                   "with 1 of 5 runs done");
    CU_ASSERT_STRING_EQUAL(MUST_RUN("wc -l < starts; ls -A killed").out, "7\nsweep.csv\nsweep.svg\n");
}

#define SECOND_FAILS(values)                                                                                 \
    "warpfit sweep --config v100 --set l1d.latency=" values                                                  \
    " -j 1 -o failing" NOTED("[ $(wc -l < starts) != 2 ] || { echo no room >&2; exit 3; }") " input"

TEST(a_failed_run_is_named_and_only_it_and_new_configs_run_the_next_time) {
    outcome first = shell("rm -f starts; echo 1 > input; " SECOND_FAILS("20:22"));
    CHECK_EQUAL((uint64_t)first.status, 1);
    CHECK_CONTAINS(first.err, "at l1d.latency=21: the command failed:\nno room");
    CHECK_CONTAINS(MUST_RUN(SECOND_FAILS("19:22")).err, "with 2 of 4 runs done");
}

TEST(runs_that_launch_nothing_are_counted) {
    CHECK_CONTAINS(MUST_RUN("warpfit sweep --config v100 --set l1d.latency=20:22 -- true").err,
                   "3 of 3 runs launched no kernel");
}

TEST(a_changed_input_is_not_resumed) {
    CHECK_EQUAL((uint64_t)shell("rm -f starts; echo 1 > input; " SECOND_FAILS("20:22")).status, 1);
    CHECK(!strstr(MUST_RUN("echo 22 > input; " SECOND_FAILS("20:22")).err, "resuming"));
}

TEST(two_sweeps_do_not_share_an_output) {
    CHECK_CONTAINS(shell(TWO_POINTS "mkdir held; flock held/.sweep.csv.progress " LATENCY
                                    "--set l1d.latency=20,30 -o held")
                       .err,
                   "another sweep is using");
}
