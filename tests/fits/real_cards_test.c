/* The accuracy targets, on real measurements. The cards with a far half take minutes; results/refresh fits
 * them. */
#include "program.h"

/* A built-in GPU has been fitted to these curves already. */
#define CITED(card) "--base '" SOURCE_DIR "/results/" card "/cited.ini'"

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
    const char *errors = errors_of("v100", "device.csv latency.csv icache.csv", CITED("v100"));
    check_curve(errors, "latency,held_out", 2, 12);
    check_curve(errors, "icache,held_out", 3, 8);
}

TEST(rtx3060_and_rtx4060) {
    check_curve(errors_of("rtx3060", "device.csv icache.csv", CITED("a40")), "icache,held_out", 3, 8);
    CHECK(csv_number(errors_of("rtx4060", "device.csv icache.csv", CITED("rtx4060")), "icache,held_out",
                     "mape_percent") <= 5);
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

TEST(titan_v_instruction_latencies) {
    MUST_RUN("warpfit import accel-sim '%s' -o titanv && warpfit fit titanv/device.csv titanv/units.csv -o "
             "titanv-out " CITED("v100"),
             shared_data("raw/accel-sim/output.file"));
    static const char *const units[] = {"int", "fp32", "fp64", "fp16", "sfu", "tensor"};
    for (size_t i = 0; i < WF_COUNT(units); i++) {
        char path[64];
        snprintf(path, sizeof path, "titanv-out/units-%s.csv", units[i]);
        CHECK_WITHIN_PERCENT(csv_number(file_text(path), "1,", "simulated"),
                             csv_number(file_text(path), "1,", "cycles_per_operation"), 5);
    }
}

/* A whole fit takes minutes, so this only checks that the fits that the built-in GPUs carry still hold. */
TEST(the_built_in_a40_predicts_the_streams_that_its_fit_did_not_see) {
    outcome checked = shell("warpfit import gpu-benches '%s' -o a40 && awk '!/,(init|read|scale),/ && (NR < "
                            "9 || NR %% 7 == 0)' a40/stream.csv > unseen.csv && "
                            "warpfit validate unseen.csv --config a40 --max-error 8",
                            shared_data("raw/gpu-benches/gpu-stream/a40.txt"));
    CHECK_EQUAL((uint64_t)checked.status, 0);
    CHECK_CONTAINS(checked.out, "stream-5pt");
}
