/* A sequential chase against its stride. Loads miss more often until the stride reaches what a miss fetches,
 * and less often again once it is so far past a line that the nodes fit in the cache. */
#include "ubench/chase.h"

#include <math.h>

enum { STRIDE, LEVEL, BUFFER };
enum { LEVEL_L1, LEVEL_L2, TIMED_LOADS = 4096 };

static const field fields[] = {
    [STRIDE] = {"stride_bytes", FIELD_POINT, NULL, NAN, 8, WF_MIB(1), false, "distance between loads"},
    [LEVEL] = {"level", FIELD_SHAPE, "l1|l2", 0, 0, 1, false,
               "laps of a buffer that L2 holds, or the first 4,096 loads, past L1, of one that it does not"},
    [BUFFER] = {"buffer_bytes", FIELD_SHAPE, NULL, WF_KIB(512), WF_KIB(1), WF_MIB(4096), false,
                "size of the buffer"},
};

static bool run(target *where, const bench_point *point, double *result, wf_error *error) {
    const double *values = point->values;
    chase self = {.where = where,
                  .ring = ring_of((uint64_t)values[BUFFER], (uint64_t)values[STRIDE], 1, false),
                  .skips_l1 = values[LEVEL] == LEVEL_L2,
                  .error = error};
    self.untimed_loads = self.skips_l1 ? 0 : self.ring.nodes;
    self.timed_loads =
        self.skips_l1 ? WF_MIN(TIMED_LOADS, self.ring.nodes) : wf_round_up(TIMED_LOADS, self.ring.nodes);
    return chase_run(&self, result);
}

static bool check(const bench_point *point, wf_error *error) {
    return (fmod(point->values[STRIDE], 8) == 0 && point->values[STRIDE] <= point->values[BUFFER]) ||
           wf_fail(error, WF_BAD_INPUT,
                   "stride_bytes is %.0f; it must be a multiple of 8, and at most buffer_bytes",
                   point->values[STRIDE]);
}

static wf_short_text variant(const bench_point *point) {
    return wf_choice_name(fields[LEVEL].choices, (unsigned)point->values[LEVEL]);
}

static bool add_points(const bench_point *settings, const gpu_scale *gpu, point_list *points) {
    bench_point of_l1 = *settings, of_l2 = *settings;
    of_l1.values[LEVEL] = LEVEL_L1;
    of_l1.values[BUFFER] = fmin(settings->values[BUFFER], (double)(gpu->l2_bytes >> 1));
    of_l2.values[LEVEL] = LEVEL_L2;
    of_l2.values[BUFFER] = (double)(3 * gpu->l2_bytes);
    return add_listed_points(
               &of_l1, (const unsigned[]){8, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 0},
               points) &&
           add_listed_points(&of_l2, (const unsigned[]){8, 16, 24, 32, 48, 64, 96, 128, 256, 0}, points);
}

static const sweep sweeps[] = {{"full", "both levels, from 8 bytes", add_points, true, {NULL}}};

const benchmark line_benchmark = {
    .name = "line",
    .help = "Latency against stride, which shows the size of a sector and of a line",
    .result = "cycles_per_load",
    FIELDS_AND_SWEEPS(fields, sweeps),
    .check = check,
    .variant = variant,
    .run = run,
};
