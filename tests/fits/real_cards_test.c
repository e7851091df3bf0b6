/* The accuracy targets, on real measurements. The cards with a far half take minutes; results/refresh fits
 * them. */
#include "program.h"

static const char *errors_of(const char *card, const char *tables, const char *options) {
    char folder[64];
    snprintf(folder, sizeof folder, "gpus/%s", card);
    MUST_RUN("out=$PWD/out; cd '%s' && warpfit fit %s -o \"$out\" %s", shared_data(folder), tables, options);
    return file_text("out/errors.csv");
}

static void check_curve(const char *errors, const char *row, double overall_percent,
                        double on_steps_percent) {
    CHECK(csv_number(errors, row, "mape_percent") <= overall_percent);
    CHECK(csv_number(errors, row, "step_mape_percent") <= on_steps_percent);
}

TEST(v100) {
    const char *errors = errors_of("v100", "device.csv latency.csv icache.csv", "");
    check_curve(errors, "latency,held_out", 2, 12);
    check_curve(errors, "icache,held_out", 3, 8);
}

TEST(rtx3060_and_rtx4060) {
    check_curve(errors_of("rtx3060", "device.csv icache.csv", ""), "icache,held_out", 3, 8);
    CHECK(csv_number(errors_of("rtx4060", "device.csv icache.csv", ""), "icache,held_out", "mape_percent") <=
          5);
}

TEST(every_shmem_row_is_exact_from_a_base_with_other_limits) {
    static const char *const cards[] = {"v100", "a100", "a40", "gh200", "rtx3060", "rtx4060"};
    for (size_t i = 0; i < WF_COUNT(cards); i++) {
        const char *errors = errors_of(cards[i], "shmem.csv", "--base gt200 --set gpu.sm_count=4");
        CHECK(csv_number(errors, "shmem,train", "max_percent") == 0 &&
              csv_number(errors, "shmem,held_out", "max_percent") == 0);
        CHECK(csv_number(errors, "shmem,held_out", "baseline_mape_percent") > 10);
        CHECK_CONTAINS(file_text("out/report.html"), "computed, not measured");
    }
}
