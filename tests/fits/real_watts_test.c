/* The power targets, on real measurements. */
#include "program.h"

static double error_percent(const char *split) {
    return csv_number(file_text("out/power-errors.csv"), split, "mape_percent");
}

TEST(workloads_left_out_one_at_a_time) {
    static const struct {
        const char *table;
        double percent;
    } targets[] = {{"power/gv100.csv", 11.5},
                   {"power/v100.csv", 13.5},
                   {"power/p100.csv", 9.5},
                   {"power/gtx980.csv", 6}};
    for (size_t i = 0; i < WF_COUNT(targets); i++) {
        MUST_RUN("warpfit power fit '%s' -o out", shared_data(targets[i].table));
        CHECK(error_percent("held_out") <= targets[i].percent);
    }
}

TEST(titan_x_applications_from_its_microbenchmarks) {
    MUST_RUN("warpfit power fit '%s' -o micro", shared_data("power/titanx-micro.csv"));
    MUST_RUN("warpfit power validate '%s' --config micro/gpu.ini -o out",
             shared_data("power/titanx-apps.csv"));
    CHECK(error_percent("all") <= 8.5);
}

TEST(accelwattchs_own_files_give_the_same_fit_as_the_joined_table) {
    put_file(
        "join.csv",
        "label,kernel\nbtree_k1,findRangeK\nbtree_k2,findK\nbackprop_k1,layerforward\nbackprop_k2,adjust\n"
        "dct8x8_k1,kernel1\ndct8x8_k2,kernel2\nfastWalshTransform_k1,Batch2\nfastWalshTransform_k2,Batch1\n"
        "mergeSort_k1,Elementary\nmergeSort_k2,Shared\nquasirandomGenerator_k1,Generator\n"
        "quasirandomGenerator_k2,inverse\n");
    MUST_RUN("warpfit import accelwattch '%s'/hw_*.csv --join join.csv -o joined",
             shared_data("raw/accelwattch"));
    MUST_RUN("warpfit power fit joined --set gpu.core_clock_mhz=1447 -o out");
    double imported = error_percent("held_out");
    MUST_RUN("warpfit power fit '%s' -o out", shared_data("power/gv100.csv"));
    CHECK_WITHIN_PERCENT(imported, error_percent("held_out"), 0.1);
}
