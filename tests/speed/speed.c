/* The speed benchmark: `build/speed [GPU]`. Each time covers making the device, parsing, copies, the launches
 * and the check of their result; the median of five runs is shown. */
#include "warpfit/config.h"
#include "workloads.h"

#include <stdlib.h>
#include <time.h>

enum { RUNS = 5 };

typedef struct {
    const char *name;
    workload run;
    uint32_t size;
    uint32_t sm_count; /* 0 for the GPU's own */
} trial;

static const trial trials[] = {
    {"vector add", vector_add, 1 << 20, 0},
    {"vector add", vector_add, 10 << 20, 0},
    {"matrix product", matrix_product, 256, 0},
    {"gather", gather, 1 << 18, 0},
    {"tensor sums", tensor_sums, 1 << 14, 0},
    {"one-warp launches", one_warp_launches, 20000, 1},
    {"one-warp launches", one_warp_launches, 20000, 132},
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(const wf_params *params, const trial *next, wf_error *error) {
    static const wf_device_options modes[] = {{.is_functional = true}, {.threads = 2}, {.threads = 1}};
    double seconds[WF_COUNT(modes)][RUNS];
    wf_counters counters;
    for (unsigned i = 0; i < RUNS * WF_COUNT(modes); i++) {
        double start = seconds_now();
        wf_device *device = wf_device_create_with(params, &modes[i % WF_COUNT(modes)], error);
        bool ok = device && next->run(device, next->size, WF_LANES_FASTEST, &counters, error);
        wf_device_free(device);
        if (!ok)
            return false;
        seconds[i % WF_COUNT(modes)][i / WF_COUNT(modes)] = seconds_now() - start;
    }
    printf("%-17s %8u %4u %9lu %12lu", next->name, next->size, params->gpu_sm_count, counters.cycles,
           counters.warp_instructions);
    for (size_t mode = WF_COUNT(modes); mode-- > 0;) {
        qsort(seconds[mode], RUNS, sizeof(double), ascending);
        printf(" %12.3f", seconds[mode][RUNS / 2]);
    }
    putchar('\n');
    return true;
}

int main(int argc, char **argv) {
    wf_config config;
    wf_error error;
    bool ok = wf_config_load(&config, argc > 1 ? argv[1] : "v100", &error);
    printf("%-17s %8s %4s %9s %12s %12s %12s %12s\n", "kernel", "size", "SMs", "cycles", "instructions",
           "1 thread, s", "2 threads", "functional");
    for (const trial *next = trials; ok && next < trials + WF_COUNT(trials); next++) {
        wf_params params = config.params;
        params.gpu_sm_count = next->sm_count ? next->sm_count : params.gpu_sm_count;
        ok = measure(&params, next, &error);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
