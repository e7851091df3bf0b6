/* `warpfit measure` on the stand-in for libcuda. This shows that the parts fit together, not what a card
 * does. */
#include "program.h"

#include <stdlib.h>

#define HIDDEN                                                                                               \
    "warpfit run --config t4 --set gpu.sm_count=2 --set l1d.size_bytes=48KiB --set l1d.latency=41 "          \
    "--set l2.size_bytes=768KiB --set l2.latency=180 --set dram.latency=455 --set "                          \
    "shmem.per_block_bytes=40KiB "

TEST(points_are_closer_on_a_step_than_on_a_plateau) {
    MUST_RUN(HIDDEN "-- warpfit measure -o steps latency");
    const char *count =
        "awk -F, '$1 + 0 > %d && $1 + 0 <= %d && /,128,.*,global,/' steps/latency.csv | wc -l";
    long on_plateau = strtol(MUST_RUN(count, 24 << 10, 32 << 10).out, NULL, 10),
         on_step = strtol(MUST_RUN(count, 48 << 10, 64 << 10).out, NULL, 10);
    CHECK(on_plateau > 0 && on_step >= 3 * on_plateau);
}

TEST(a_second_run_keeps_finished_tables_but_only_of_the_same_card) {
    MUST_RUN(HIDDEN "-- warpfit measure -o again shmem && echo '# mine' >> again/shmem.csv");
    CHECK_CONTAINS(MUST_RUN(HIDDEN "-- warpfit measure -o again shmem").err, "keeping again/shmem.csv");
    outcome other = shell("warpfit run --config a100 -- warpfit measure -o again");
    CHECK_EQUAL((uint64_t)other.status, 2);
    CHECK_CONTAINS(other.err, "choose another folder");
    CHECK_CONTAINS(file_text("again/shmem.csv"), "# mine");
    CHECK(!file_exists("again/latency.csv"));
}

TEST(a_missing_device_or_too_little_memory_leaves_no_table) {
    CHECK_CONTAINS(shell(HIDDEN "-- warpfit measure -o none --device 1").err, "there is no device 1");
    CHECK(!file_exists("none"));
    outcome cramped = shell(HIDDEN "--set dram.size_mib=1 -- warpfit measure -o cramped latency");
    CHECK_EQUAL((uint64_t)cramped.status, 1);
    CHECK_CONTAINS(cramped.err, "the card has no room for");
    CHECK(!file_exists("cramped/latency.csv"));
}

TEST(watts_are_read_until_they_settle_and_throttled_rows_are_flagged) {
    MUST_RUN("LD_LIBRARY_PATH='%s/tests/mock' " HIDDEN "-- warpfit measure -o watts power --settle 0",
             BINARY_DIR);
    const char *rows = file_text("watts/power.csv");
    CHECK(csv_number(rows, "sleep,32,2", "watts") == 200 && csv_number(rows, "sleep,32,2", "throttled") == 1);
    CHECK(csv_number(rows, "sine,1,2", "settled") == 1 && csv_number(rows, "sine,1,2", "throttled") == 0);
    CHECK(csv_number(rows, "sine,1,2", "core_mhz") == 1590 && csv_number(rows, "sine,1,2", "celsius") == 61);
    CHECK(csv_number(rows, "sine,1,2", "sines") == 2 * 32 * 16);
    CHECK_CONTAINS(MUST_RUN("warpfit power fit watts -o fitted").err, "1 throttled rows were left out");
}

TEST(a_kill_or_a_failed_write_leaves_earlier_tables_whole_and_no_part_of_another) {
    MUST_RUN(HIDDEN "-- warpfit measure -o cut sync && cp -r cut before");
    CHECK(shell(HIDDEN "-- timeout -s KILL 0.1 warpfit measure -o cut").status != 0);
    CHECK_CONTAINS(shell(HIDDEN "-- sh -c 'ulimit -f 1; warpfit measure -o cut shmem 2>&1' | cat").out,
                   "File too large");
    MUST_RUN("diff -r cut before");
}
