/* The power of a run, in each mode. */
#include "toolkit.h"

#include <stdlib.h>

#define RUN                                                                                                  \
    "warpfit run --config t4 --set gpu.sm_count=8 --set gpu.core_clock_mhz=1000 --set "                      \
    "power.constant_watts=30 "                                                                               \
    "--set energy.shared_write_pj=1000 --set energy.constant_hit_pj=1000 --set energy.fp32_multiply_pj=200 " \
    "--set energy.dram_read_pj=2000 --power-report out "

/* 8 blocks of 8 warps each store 100 times. */
static const double SHARED_JOULES = 6400 * 1000e-12;

static const char *report_of(const char *options, const char *program_argument) {
    build_program(OWN_PROGRAMS, "phases");
    MUST_RUN(RUN "%s -- ./phases %s", options, program_argument);
    return file_text("out/kernels.csv");
}

static double printed(const char *command) {
    return strtod(MUST_RUN("%s", command).out, NULL);
}

TEST(two_phases_are_two_levels_and_the_trace_integrates_to_the_energy) {
    const char *report = report_of("--power-period 2000 --trace-level 1", "phases");
    CHECK(printed("tail -n +2 out/steady.csv | wc -l") == 2);
    /* Each SM does 64 multiply-adds a cycle. */
    CHECK_WITHIN_PERCENT(printed("awk -F, 'NR == 2 {print $6}' out/steady.csv"), 30 + 8 * 64 * 0.2, 5);
    CHECK(printed("awk -F, 'NR == 3 {print $6}' out/steady.csv") < 60);
    CHECK_WITHIN_PERCENT(
        printed("gzip -dc out/power-trace.csv.gz | awk -F, '{sum += $3 * $4} END {printf \"%.9g\", sum}'"),
        csv_number(report, "all,,joules", "total"), 1e-3);
    CHECK_WITHIN_PERCENT(printed("gzip -dc out/counter-trace.csv.gz | awk -F, '{sum += $3} END {print sum}'"),
                         csv_number(report, "all,,joules", "seconds") * 1e9, 1e-3);
    CHECK(csv_number(report, "all,,min_watts", "total") < 60 &&
          csv_number(report, "all,,max_watts", "total") > 125);
    CHECK(file_exists("out/power.svg"));
}

TEST(a_kernel_shorter_than_a_sample_has_watts_that_its_components_add_up_to) {
    const char *report = report_of("--power-period 1000000000 --set power.volts=2", "");
    double seconds = csv_number(report, "1,uses_shared,joules", "seconds");
    CHECK_WITHIN_PERCENT(csv_number(report, "1,uses_shared,joules", "shared_write"), 4 * SHARED_JOULES, 1e-3);
    CHECK_WITHIN_PERCENT(csv_number(report, "1,uses_shared,joules", "constant"), 30 * seconds, 1e-3);
    CHECK_WITHIN_PERCENT(
        printed(
            "awk -F, 'NR == 2 {for (i = 7; i <= NF; i++) sum += $i; printf \"%.9g\", sum}' out/kernels.csv"),
        csv_number(report, "1,uses_shared,min_watts", "total"), 1e-3);
}

TEST(overlapping_kernels_share_the_constant_power) {
    const char *report = report_of("--stats stats.csv", "overlapping");
    double longest = printed("cut -d, -f2 stats.csv | sort -n | tail -1");
    CHECK_WITHIN_PERCENT(csv_number(report, "all,,joules", "constant"), 30 * longest * 1e-9, 1e-3);
    CHECK_WITHIN_PERCENT(csv_number(report, "all,,joules", "shared_write"), SHARED_JOULES, 1e-3);
}

#define COUNTERS "Benchmark,Kernel,SHRD_ACC,CC_ACC,DRAM_Rd,Elapsed_Cycles\nother,,1,1,1,1\n"
#define HARDWARE "--hw-counters hw.csv --hw-benchmark mine "

TEST(hardware_and_hybrid_modes_charge_each_kernel_its_own_events) {
    put_file("hw.csv", COUNTERS "mine,_Z11uses_sharedPi,1000,7,5000,1000\n\nmine,,1000,7,30000,2000\n");
    const char *report = report_of(HARDWARE, "");
    CHECK_WITHIN_PERCENT(csv_number(report, "1,uses_shared,average_watts", "total"), 30 + 10 + 0.3 + 0.007,
                         1e-3);
    CHECK_WITHIN_PERCENT(csv_number(report, "2,uses_constants,average_watts", "dram_read"), 30, 1e-3);
    report = report_of(HARDWARE "--simulate SHRD_ACC --simulate cc_acc", "");
    CHECK_WITHIN_PERCENT(csv_number(report, "1,uses_shared,joules", "shared_write"), SHARED_JOULES, 1e-3);
    CHECK_WITHIN_PERCENT(csv_number(report, "2,uses_constants,joules", "constant_hit"), SHARED_JOULES, 2);
    CHECK(csv_number(report, "1,uses_shared,joules", "constant_hit") == 0 &&
          csv_number(report, "2,uses_constants,joules", "shared_write") == 0);
}

TEST(an_aggregate_takes_a_row_without_a_kernel_once) {
    put_file("hw.csv", COUNTERS "mine,,0,0,30000,2000\n");
    const char *report = report_of(HARDWARE "--aggregate", "");
    CHECK_WITHIN_PERCENT(csv_number(report, "all,,joules", "total"), 60 * 2e-6, 1e-3);
    CHECK(printed("wc -l <out/kernels.csv") == 5);
}

TEST(a_kernel_without_a_row_is_named) {
    build_program(OWN_PROGRAMS, "phases");
    put_file("hw.csv", COUNTERS "mine,uses_shared,1,1,1,1\n");
    outcome result = shell(RUN HARDWARE "-- ./phases");
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "hw.csv has no row of mine for the kernel _Z14uses_constantsPii");
}

TEST(accelwattchs_options_select_the_same) {
    build_program(OWN_PROGRAMS, "phases");
    put_file("hw.csv", COUNTERS "mine,,1000,0,0,2000\n");
    put_file("a.xml", "<component><param name=\"constant_power\" value=\"21.5\"/><param name=\"INT_ACC\" "
                      "value=\"9\"/></component>");
    MUST_RUN("warpfit config export v100 >aw.config; printf -- '-%%s\\n' 'power_simulation_enabled 1' "
             "'power_simulation_mode 2' "
             "'accelwattch_xml_file a.xml' 'hw_perf_file_name hw.csv' 'hw_perf_bench_name mine' "
             "'power_trace_enabled 1' "
             "'accelwattch_hybrid_perfsim_SHARED_ACC 1' >>aw.config");
    outcome result = MUST_RUN("warpfit run --config aw.config -- ./phases");
    CHECK_CONTAINS(result.err, "McPAT multipliers are not used");
    CHECK_CONTAINS(result.err, "borrowed from Tesla V100");
    const char *report = file_text("warpfit-power/kernels.csv");
    CHECK(csv_number(report, "all,,average_watts", "constant") == 21.5 &&
          csv_number(report, "all,,joules", "constant_hit") == 0);
    CHECK(csv_number(report, "2,uses_constants,joules", "shared_write") == 0);
    CHECK(file_exists("warpfit-power/power-trace.csv.gz") && !file_exists("warpfit-power/steady.csv"));
}

TEST(the_statistics_have_the_watts_of_the_report) {
    const char *report = report_of("--stats stats.csv", "phases");
    CHECK_WITHIN_PERCENT(csv_number(file_text("stats.csv"), "_Z", "watts"),
                         csv_number(report, "all,,average_watts", "total"), 1e-2);
}

TEST(a_sweep_has_the_rows_of_each_configs_own_run) {
    build_program(OWN_PROGRAMS, "phases");
    MUST_RUN(
        "warpfit sweep --config v100 --power --set gpu.sm_count=2,4 -o swept.csv -- ./phases phases &&"
        "warpfit run --config v100 --power --set gpu.sm_count=4 --jobs 2 --stats four.csv ./phases phases &&"
        "tail -n +2 four.csv > rows && grep '^4,' swept.csv | cut -d, -f2- | cmp - rows");
    CHECK(csv_number(file_text("swept.csv"), "2,", "cycles") >
          csv_number(file_text("swept.csv"), "4,", "cycles"));
    CHECK(csv_number(file_text("swept.csv"), "2,", "watts") > 0);
}
