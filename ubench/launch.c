/* Kernels of every size, queued back to back. Small ones show the cost of a launch, and large ones of small
 * blocks how fast blocks can be started. */
#include "ubench/streaming.h"

#include <math.h>

static const field fields[] = {
    [LAUNCH_ELEMENTS] = {"elements", FIELD_POINT, NULL, NAN, 8, INT32_MAX, false,
                         "doubles that a launch scales"},
    [LAUNCH_THREADS] = {"threads_per_block", FIELD_POINT, NULL, 256, 1, 1024, false,
                        "threads in a block; each has one element"},
    [LAUNCH_COUNT] = {"launches", FIELD_EFFORT, NULL, 200, 1, 1e6, false,
                      "timed together; each reads what the last wrote"},
};

static bool run(target *where, const bench_point *point, double *result, wf_error *error) {
    streaming wanted = {.kernel = STREAMING_SCALE,
                        .elements = (uint32_t)point->values[LAUNCH_ELEMENTS],
                        .threads = (uint32_t)point->values[LAUNCH_THREADS],
                        .launches = (uint32_t)point->values[LAUNCH_COUNT],
                        .swaps_arrays = true};
    bool ok = streaming_run(&wanted, where, result, error);
    *result *= 1e6;
    return ok;
}

/* Both arrays stay within a quarter of L2. Longer launches need fewer of them. */
static bool add_points(const bench_point *settings, const gpu_scale *gpu, point_list *points) {
    bench_point point = *settings;
    for (unsigned threads = 32; threads <= 256; threads *= 8) {
        for (uint64_t elements = 32; elements * 64 <= gpu->l2_bytes; elements *= 2) {
            point.values[LAUNCH_ELEMENTS] = (double)elements;
            point.values[LAUNCH_THREADS] = threads;
            point.values[LAUNCH_COUNT] =
                fmin(settings->values[LAUNCH_COUNT], (double)WF_MAX(gpu->l2_bytes / elements / 2, 32));
            if (!WF_PUSH(*points, point))
                return false;
        }
    }
    return true;
}

static const sweep sweeps[] = {
    {"full", "from one warp to a quarter of L2, in blocks of 32 and 256 threads", add_points, true, {NULL}}};

const benchmark launch_benchmark = {
    .name = "launch",
    .help = "Time of a launch against its size, among others back to back",
    .result = "microseconds_per_launch",
    FIELDS_AND_SWEEPS(fields, sweeps),
    .length = &fields[LAUNCH_COUNT],
    .run = run,
};
