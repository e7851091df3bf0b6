/* What users stored with release 0.1.0 opens with the same values. README.md says where each file came from.
 */
#include "calibrate/power/table.h"
#include "calibrate/tables/measurements.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>

#define FILES SOURCE_DIR "/tests/released/files"

/* Turns an INI text into sorted lines such as "[l2] ways = 16". */
#define FLATTEN "sed 's/ *;.*//' | awk '/^\\[/ { section = $0 } /=/ { print section, $0 }' | sort"

static void check_values(const char *config, const char *expected_ini) {
    MUST_RUN("cat '" FILES "/%s' | " FLATTEN " >expected && test -s expected", expected_ini);
    MUST_RUN("warpfit config show '" FILES "/%s' | " FLATTEN " >shown", config);
    CU_ASSERT_STRING_EQUAL(MUST_RUN("comm -23 expected shown").out, "");
}

TEST(every_value_of_a_config_is_kept) {
    check_values("v100.ini", "v100.ini");
    check_values("fit/gpu.ini", "fit/gpu.ini");
    check_values("power-fit/gpu.ini", "power-fit/gpu.ini");
    check_values("fit/gpgpusim.config", "values-of-export.ini");
}

static measurements read_tables(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, FILES "/%s", name);
    measurements data = {0};
    wf_error error;
    REQUIRE(measurements_read(&data, (char *[]){path}, 1, &error) && data.curves.count > 0);
    return data;
}

TEST(each_benchmarks_table_keeps_its_points_results_and_settings) {
    measurements data = read_tables("tables");
    CHECK_EQUAL(data.curves.count, 11);
    FOR_EACH_CURVE (source, &data) {
        const char *name = source->benchmark->name;
        CHECK_EQUAL(source->samples.count, 2);
        FOR_EACH_SAMPLE (point, source) {
            const char *row = MUST_RUN("sed -n %up '" FILES "/tables/%s.csv'", point->line, name).out;
            CHECK(sample_x(point) == strtod(row, NULL));
            CHECK(point->measured == strtod(strrchr(row, ',') + 1, NULL));
        }
        MUST_RUN("warpfit bench %s --config t4 --set gpu.sm_count=2 --at '%s' >again.csv", name,
                 source->path);
        CU_ASSERT_STRING_EQUAL(
            shell("grep '^# ' '%s' | grep -v '^# source' | grep -vxFf again.csv", source->path).out, "");
    }
    measurements_release(&data);
}

TEST(the_manuals_table_is_converted_from_kib) {
    measurements data = read_tables("documented-latency.csv");
    REQUIRE(data.curves.items[0].samples.count == 2);
    const sample *last = &data.curves.items[0].samples.items[1];
    CHECK(sample_x(last) == 1024 * 1024 && last->measured == 212.1 && last->stddev == 0.4);
    CU_ASSERT_STRING_EQUAL(data.curves.items[0].source, "my card, driver 580");
    measurements_release(&data);
}

TEST(a_table_of_kernels_keeps_its_commands_and_cycles) {
    measurements data = read_tables("documented-kernels.csv");
    REQUIRE(data.programs.count == 2);
    CU_ASSERT_STRING_EQUAL(data.programs.items[1].command, "./solve --steps 4");
    CU_ASSERT_STRING_EQUAL(data.programs.items[1].kernel, "relax");
    CHECK(data.programs.items[0].launch == 0 && data.programs.items[1].launch == 2);
    CHECK(data.curves.items[0].samples.items[0].measured == 184320);
    measurements_release(&data);
}

TEST(a_device_keeps_its_facts) {
    measurements data = read_tables("card");
    const wf_params *facts = &data.device.values;
    CU_ASSERT_STRING_EQUAL(data.device.name, "Tesla V100 (example)");
    CHECK(facts->gpu_compute_capability == 7 && facts->gpu_sm_count == 80 &&
          facts->gpu_core_clock_mhz == 1380);
    measurements_release(&data);
}

TEST(tables_of_watts_keep_their_rows) {
    static const struct {
        const char *path;
        size_t rows;
        double first_watts, first_seconds;
    } cases[] = {
        {FILES "/documented-watts.csv", 1, 171.5, 0.00073},
        {FILES "/watts/power.csv", 23, 200, 8.52956e-06}, /* without its throttled row */
        {FILES "/accelwattch/power.csv", 2, 110, 200 / 1380e6},
    };
    wf_config config;
    wf_error error;
    REQUIRE(wf_config_load(&config, FILES "/v100.ini", &error));
    for (size_t i = 0; i < WF_COUNT(cases); i++) {
        power_table watts = {.gpu = &config.params, .needs_watts = true};
        REQUIRE(power_table_read(&watts, cases[i].path, &error));
        CHECK_EQUAL(watts.rows.count, cases[i].rows);
        CHECK(watts.rows.items[0].watts == cases[i].first_watts);
        CHECK_WITHIN_PERCENT(watts.rows.items[0].done.seconds, cases[i].first_seconds, 1e-9);
        power_table_release(&watts);
    }
}

TEST(stored_statistics_and_energies_give_the_watts_that_the_release_found) {
    const char *estimates =
        MUST_RUN("warpfit power estimate '" FILES "/stats.csv' --config '" FILES "/v100.ini'").out;
    CHECK_WITHIN_PERCENT(csv_number(estimates, "_Z6parenti", "estimated_watts"),
                         csv_number(file_text(FILES "/stats.csv"), "_Z6parenti", "watts"), 0.001);
}

TEST(accelwattchs_files_are_joined_as_before) {
    MUST_RUN("cp -r '" FILES "/accelwattch' . && cd accelwattch && warpfit import accelwattch hw_perf.csv "
             "watts.csv --join join.csv -o .");
    CU_ASSERT_STRING_EQUAL(file_text("accelwattch/power.csv"), file_text(FILES "/accelwattch/power.csv"));
}
