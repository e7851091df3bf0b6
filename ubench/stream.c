/* The bandwidth of DRAM against the threads that are resident to ask for it. */
#include "ubench/streaming.h"

#include <math.h>

static const field fields[] = {
    [STREAM_THREADS] = {"threads_per_block", FIELD_POINT, NULL, NAN, 1, 1024, false, "threads in a block"},
    [STREAM_BLOCKS] = {"blocks_per_sm", FIELD_POINT, NULL, 2, 1, 64, false,
                       "blocks that an SM is allowed to hold"},
    [STREAM_KERNEL] = {"kernel", FIELD_SHAPE, STREAMING_KERNELS, STREAMING_SCALE, 0, STREAMING_5PT, false,
                       "a = constant, a load of b, a = constant x b, a = b x d + c, or a stencil of b"},
    [STREAM_ELEMENTS] = {"elements", FIELD_EFFORT, NULL, 1 << 28, 1024, INT32_MAX, false,
                         "doubles in each array; a thread has one"},
};

static bool run(target *where, const bench_point *point, double *result, wf_error *error) {
    const double *values = point->values;
    streaming wanted = {.kernel = (streaming_kernel)values[STREAM_KERNEL],
                        .elements = (uint32_t)values[STREAM_ELEMENTS],
                        .threads = (uint32_t)values[STREAM_THREADS],
                        .blocks_per_sm = (uint32_t)values[STREAM_BLOCKS],
                        .launches = 1};
    double seconds = 0;
    if (!streaming_run(&wanted, where, &seconds, error))
        return false;
    *result = values[STREAM_ELEMENTS] * streaming_element_bytes(wanted.kernel) / seconds / 1e9;
    return true;
}

static wf_short_text variant(const bench_point *point) {
    return wf_choice_name(STREAMING_KERNELS, (unsigned)point->values[STREAM_KERNEL]);
}

static bool add_points(const bench_point *settings, const gpu_scale *gpu, point_list *points) {
    bench_point point = *settings;
    point.values[STREAM_ELEMENTS] = fmin(settings->values[STREAM_ELEMENTS], 1.5 * (double)gpu->l2_bytes);
    point.values[STREAM_ELEMENTS] = floor(point.values[STREAM_ELEMENTS]);
    bool ok = true;
    for (unsigned kernel = 0; kernel <= STREAMING_5PT; kernel++) {
        point.values[STREAM_KERNEL] = kernel;
        point.values[STREAM_BLOCKS] = 1;
        ok = ok && add_listed_points(&point, (const unsigned[]){32, 64, 96, 0}, points);
        point.values[STREAM_BLOCKS] = 2;
        for (unsigned threads = 64; threads <= gpu->sm_threads / 2; threads += threads < 512 ? 64 : 128)
            ok = ok && add_listed_points(&point, (const unsigned[]){threads, 0}, points);
    }
    return ok;
}

static const sweep sweeps[] = {
    {"full",
     "every kernel, from one warp an SM to full occupancy, on arrays twelve times the size of L2",
     add_points,
     true,
     {NULL}}};

const benchmark stream_benchmark = {
    .name = "stream",
    .help = "Bandwidth of DRAM against occupancy",
    .result = "gb_per_s",
    FIELDS_AND_SWEEPS(fields, sweeps),
    .length = &fields[STREAM_ELEMENTS],
    .variant = variant,
    .run = run,
};
