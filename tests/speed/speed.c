/* The speed benchmark: `build/speed [GPU]`. Each time covers making the device, parsing, copies, the launch
 * and the check of its result, on one thread; the median of five runs is shown. */
#include "warpfit/config.h"
#include "workloads.h"

#include <stdlib.h>
#include <time.h>

enum { RUNS = 5 };

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(const wf_params *params, const char *name, workload run, uint32_t size, wf_error *error) {
    double seconds[RUNS];
    wf_counters counters;
    for (unsigned i = 0; i < RUNS; i++) {
        double start = seconds_now();
        wf_device *device = wf_device_create(params, error);
        bool ok = device && run(device, size, WF_LANES_FASTEST, &counters, error);
        wf_device_free(device);
        if (!ok)
            return false;
        seconds[i] = seconds_now() - start;
    }
    qsort(seconds, RUNS, sizeof *seconds, ascending);
    printf("%-15s %8u %9.3f %9lu %18lu %12.0f\n", name, size, seconds[RUNS / 2], counters.cycles,
           counters.warp_instructions, (double)counters.warp_instructions / seconds[RUNS / 2]);
    return true;
}

int main(int argc, char **argv) {
    wf_config config;
    wf_error error;
    printf("%-15s %8s %9s %9s %18s %12s\n", "kernel", "size", "seconds", "cycles", "warp instructions",
           "a second");
    if (wf_config_load(&config, argc > 1 ? argv[1] : "v100", &error) &&
        measure(&config.params, "vector_add", vector_add, 1 << 20, &error) &&
        measure(&config.params, "matrix_product", matrix_product, 256, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
