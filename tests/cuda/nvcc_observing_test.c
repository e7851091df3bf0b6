/* Traces, profiles, dumps and limits of a run. */
#include "toolkit.h"

#include <stdlib.h>
#include <string.h>

#define RUN "warpfit run --config '" SOURCE_DIR "/results/v100/cited.ini' "
#define EVERYTHING                                                                                           \
    "--trace i.csv --trace-memory m.csv.gz --trace-requests r.csv --stale-reads s.csv --profile p "          \
    "--timeline t.json "

static outcome run_observed(const char *options, const char *name) {
    require_nvcc();
    if (!file_exists("observed"))
        MUST_RUN(NVCC " -lineinfo '%s/observed.cu' -o observed", OWN_PROGRAMS);
    return shell(RUN "%s -- ./observed %s", options, name);
}

static double printed(const char *command) {
    return strtod(MUST_RUN("%s", command).out, NULL);
}

/* The last five cells of the rows that match, with each address as an offset. */
static size_t read_offsets(const char *pattern, uint64_t base, uint64_t *offsets, size_t most) {
    const char *at = MUST_RUN("grep -E '%s' m.csv | awk -F, '{print $(NF - 2)}'", pattern).out;
    size_t count = 0;
    for (char *end = NULL; count < most && *at; at = end + 1)
        offsets[count++] = strtoull(at, &end, 16) - base;
    return count;
}

TEST(traced_addresses_are_those_worked_out_by_hand_in_both_modes) {
    static const char *const modes[] = {"--trace-memory m.csv --only block=0",
                                        "--trace-memory m.csv --only block=0 --functional"};
    for (size_t mode = 0; mode < WF_COUNT(modes); mode++) {
        uint64_t base = strtoull(run_observed(modes[mode], "addresses").out, NULL, 10), loads[512],
                 stores[33], texels[33];
        REQUIRE(read_offsets("^[0-9]+,1,.*,load,[0-9]+,global", base, loads, 33) == 32);
        REQUIRE(read_offsets("^[0-9]+,1,.*,store,", base, stores, 33) == 32 &&
                read_offsets(",texture,", base, texels, 33) == 32);
        for (uint64_t lane = 0; lane < 32; lane++)
            CHECK(loads[lane] == 20 * lane && stores[lane] == 4000 + 12 * lane && texels[lane] == 8 * lane);
        /* 16 rows of 32 bytes, 128 apart, from byte 32 on. */
        uint64_t bytes = (uint64_t)printed("grep wmma m.csv | tail -1 | awk -F, '{print $(NF - 1)}'");
        bool is_read[2048] = {0};
        for (size_t i = read_offsets("wmma.load", base, loads, 512); i-- > 0;) {
            REQUIRE(loads[i] + bytes <= sizeof is_read);
            memset(is_read + loads[i], 1, bytes);
        }
        size_t wrong = 0;
        for (size_t offset = 0; offset < sizeof is_read; offset++)
            wrong += is_read[offset] != (offset % 128 / 32 == 1);
        CHECK_EQUAL(wrong, 0);
    }
}

TEST(an_instruction_trace_has_the_values_of_the_chosen_thread) {
    run_observed("--trace i.csv --registers all --only kernel=strided --only block=1 --only thread=5",
                 "addresses");
    const char *trace = file_text("i.csv");
    CHECK_CONTAINS(trace, "%tid.x;\",issue,0xffffffff,0x5,");
    CHECK_CONTAINS(trace, ",answer,0xffffffff,0x0,");
    CHECK_CONTAINS(MUST_RUN("tail -1 i.csv").out, "=0x75");
    CHECK(printed("cut -d, -f2,4 i.csv | sort -u | wc -l") == 2);
    MUST_RUN("PTX_SIM_DEBUG=6 PTX_SIM_DEBUG_THREAD_UID=38 " RUN "./observed addresses");
    CHECK_CONTAINS(file_text("warpfit-trace.csv"), "%tid.x;\",issue,0xffffffff,0x5, %r");
    CHECK(printed("wc -l <warpfit-trace.csv") == printed("wc -l <i.csv"));
}

TEST(observing_changes_no_counter_and_every_scheduler_cycle_is_charged) {
    static const char *const names[] = {"addresses", "narrow", "conflicts"};
    for (size_t i = 0; i < WF_COUNT(names); i++) {
        run_observed("--stats plain.csv", names[i]);
        CHECK(run_observed(EVERYTHING "--only block=1 --only thread=0 --stats seen.csv", names[i]).status ==
              0);
        MUST_RUN("cmp plain.csv seen.csv");
        CHECK(printed("awk -F, '{sum += $2} END {print sum}' p/cycles.csv") ==
              80 * 4 * printed("awk -F, '{sum += $2} END {print sum}' seen.csv"));
        CHECK(csv_number(file_text("p/cycles.csv"), "issue", "scheduler_cycles") ==
              printed("awk -F, '{sum += $6} END {print sum}' seen.csv"));
    }
    CHECK(printed("gzip -dc m.csv.gz | grep -c ',load,0,shared,'") == 32);
    CHECK(printed("grep -c '\"block\":' t.json") == 80);
}

TEST(a_bank_conflict_is_found_at_its_line) {
    run_observed("--profile p", "conflicts");
    CHECK(csv_number(file_text("p/cycles.csv"), "bank_conflict", "percent") > 70);
    CHECK(csv_number(file_text("p/source-lines.csv"), "observed.cu:30", "bank_conflicts") ==
          80 * 32 * 32 * 31);
    CHECK(csv_number(file_text("p/instructions.csv"), "space,shared", "executions") == 80 * 32 * 33);
    run_observed("--profile p", "padded");
    CHECK(csv_number(file_text("p/cycles.csv"), "bank_conflict", "scheduler_cycles") == 0);
}

TEST(a_fence_of_too_narrow_a_scope_is_a_stale_read) {
    CHECK_CONTAINS(run_observed("--stale-reads s.csv --trace i.csv", "narrow").err, "1 stale reads");
    CHECK_CONTAINS(file_text("s.csv"), "ld.global.ca");
    CHECK_CONTAINS(file_text("s.csv"), ",0x0,0x2a,");
    CHECK_CONTAINS(MUST_RUN("grep \",$(tail -1 s.csv | awk -F, '{print $NF}'),\\\"\" i.csv").out,
                   "st.global.u32");
    run_observed("--stale-reads s.csv --trace-requests r.csv", "wide");
    CHECK(printed("wc -l <s.csv") == 1);
    CHECK(printed("grep -E '^[0-9]+,1,1,.*,fence,' r.csv | awk -F, '{print $NF}'") == 1);
}

TEST(limits_and_deadlocks_leave_a_dump_and_the_statistics_so_far) {
    outcome stopped = run_observed(
        "--max-cycles 20000 --dump-at 10000 --dump d.txt --stats stats.csv --profile p", "endless");
    CHECK(stopped.status == 1);
    CHECK_WITHIN_PERCENT(csv_number(file_text("stats.csv"), "_Z10never", "cycles"), 20000, 3);
    CHECK(printed("grep -c '^state at' d.txt") == 2);
    CHECK_CONTAINS(file_text("d.txt"), "scoreboard: slot");
    CHECK_CONTAINS(file_text("d.txt"), "  read of 0x");
    CHECK_CONTAINS(run_observed("--max-instructions 5000 --functional", "endless").err,
                   "stopped at its limit");
    run_observed("--dump d.txt", "deadlock");
    CHECK(printed("grep -c 'waits at a barrier' d.txt") == 2);
}

TEST(a_signal_asks_for_a_dump) {
    run_observed("", "padded");
    shell("rm -f d.txt; " RUN "--dump d.txt ./observed endless >started & "
          "for i in $(seq 300); do sleep 0.05; [ -s d.txt ] && break; [ -s started ] && kill -USR1 $!; done; "
          "kill $!; wait");
    CHECK_CONTAINS(file_text("d.txt"), "asked for by a signal");
}

TEST(a_bad_path_or_a_full_disk_is_named_and_the_statistics_are_still_printed) {
    static const char *const cases[][2] = {{"--trace /dev/full", "/dev/full: No space"},
                                           {"--timeline nowhere/t.json", "nowhere/t.json: No such"}};
    for (size_t i = 0; i < WF_COUNT(cases); i++) {
        outcome result = run_observed(cases[i][0], "addresses");
        CHECK(result.status == 1);
        CHECK_CONTAINS(result.err, cases[i][1]);
        CHECK_CONTAINS(result.err, "in all: 3 launches");
    }
    CHECK_CONTAINS(run_observed("--trace i.csv --only kernel=absent", "addresses").err, "nothing matched");
    CHECK_CONTAINS(run_observed("--trace observed", "addresses").err, "is an input");
}
