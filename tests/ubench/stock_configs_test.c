/* GPGPU-Sim's own configs, on our simulator. */
#include "bench.h"
#include "workloads.h"

static wf_config stock(const char *name) {
    char path[128];
    snprintf(path, sizeof path, "raw/gpgpusim-configs/%s/gpgpusim.config", name);
    return gpu_with(shared_data(path), "");
}

TEST(all_six_run_a_kernel) {
    static const char *const names[] = {"SM2_GTX480", "SM6_TITANX",   "SM7_QV100",
                                        "SM7_GV100",  "SM75_RTX2060", "SM86_RTX3070"};
    for (size_t i = 0; i < WF_COUNT(names); i++) {
        wf_config config = stock(names[i]);
        wf_error error = {0};
        wf_device *device = wf_device_create(&config.params, &error);
        check_that(device && matrix_product(device, 64, WF_LANES_FASTEST, &(wf_counters){0}, &error),
                   __FILE__, __LINE__, "%s: %s", names[i], error.message);
        wf_device_free(device);
    }
}

TEST(the_qv100_chase_gives_gpgpu_sim_s_own_plateaus) {
    wf_config config = stock("SM7_QV100");
    CHECK_WITHIN_PERCENT(simulated(&latency_benchmark, &config, WF_KIB(16), ""), 24, 5);
    CHECK_WITHIN_PERCENT(simulated(&latency_benchmark, &config, WF_MIB(1), ""), 193, 5);
    CHECK_WITHIN_PERCENT(simulated(&latency_benchmark, &config, WF_MIB(16), ""), 345, 5);
}
