/* A benchmark writes PTX for one point, launches it on a target, checks what the kernel computed, and turns
 * its readings into one number. */
#ifndef UBENCH_BENCHMARK_H
#define UBENCH_BENCHMARK_H

#include "ubench/target.h"

enum { FIELD_LIMIT = 12 };

typedef enum {
    FIELD_POINT,  /* a coordinate; the first is the curve's x */
    FIELD_SHAPE,  /* a setting that makes another curve */
    FIELD_EFFORT, /* a setting that may change along a curve */
} field_role;

/* A column, or a "# name: value" line, of a measurement table. A name ending in _bytes also has _kib and _mib
 * forms. */
typedef struct {
    const char *name;
    field_role role;
    const char *choices; /* such as "random|sequential", and then the value is an index; or NULL */
    double initial, min, max;
    bool is_fraction; /* the others are whole */
    const char *help;
} field;

/* The value of each of a benchmark's fields. */
typedef struct {
    double values[FIELD_LIMIT];
} bench_point;

typedef WF_ARRAY(bench_point) point_list;

typedef struct {
    const char *name, *help;
    /* `settings` has the sweep's own on entry; false when memory runs out. */
    bool (*add_points)(const bench_point *settings, const gpu_scale *gpu, point_list *points);
    bool is_measured;        /* by `warpfit measure` */
    const char *settings[5]; /* "name=value" */
} sweep;

typedef enum {
    CURVE_OF_ANY_SHAPE,
    CURVE_OF_STEPS,  /* it climbs from one plateau to the next */
    CURVE_OF_COUNTS, /* which are exact */
} curve_kind;

typedef struct {
    const char *name, *help;
    const char *result; /* its column; one that starts with cycles_ also has an ns_ form */
    curve_kind kind;
    uint32_t first_architecture, last_architecture; /* that have its instructions; 0 for no bound */
    const field *fields;
    size_t field_count;
    const field *length; /* of a benchmark that is timed by events, the one that sets its time; or NULL */
    const sweep *sweeps; /* the first is the default */
    size_t sweep_count;
    /* These two may be NULL. The first checks what spans fields. The second tells a point's curve from the
     * benchmark's others, in a word that is empty for the usual one. */
    bool (*check)(const bench_point *point, wf_error *error);
    wf_short_text (*variant)(const bench_point *point);
    bool (*run)(target *where, const bench_point *point, double *result, wf_error *error);
} benchmark;

#define FIELDS_AND_SWEEPS(own_fields, own_sweeps)                                                            \
    .fields = (own_fields), .field_count = WF_COUNT(own_fields), .sweeps = (own_sweeps),                     \
    .sweep_count = WF_COUNT(own_sweeps)

extern const benchmark latency_benchmark, icache_benchmark, shmem_benchmark, line_benchmark, units_benchmark,
    sync_benchmark, banks_benchmark, rows_benchmark, bandwidth_benchmark, stream_benchmark, launch_benchmark,
    rewrite_benchmark, wgmma_benchmark, tma_benchmark, peer_benchmark;
extern const benchmark *const all_benchmarks[]; /* NULL ends it */

static inline bool is_count(const benchmark *self) {
    return self->kind == CURVE_OF_COUNTS;
}

static inline bool benchmark_suits(const benchmark *self, const gpu_scale *gpu) {
    return gpu->architecture >= self->first_architecture &&
           (!self->last_architecture || gpu->architecture <= self->last_architecture);
}

const benchmark *benchmark_find(const char *name, wf_error *error);
bench_point benchmark_defaults(const benchmark *self);
wf_short_text benchmark_variant(const benchmark *self, const bench_point *point);

bool benchmark_run(const benchmark *self, target *where, const bench_point *point, double *result,
                   wf_error *error);

/* Events also time the host's submission of a launch, which takes microseconds. If a point was timed for
 * under a millisecond, this makes it longer and is true. */
bool benchmark_lengthen(const benchmark *self, bench_point *point, double timed_seconds);

/* clock.c: the core clock under a light load. Fails if other programs took turns on the card. */
bool observe_clock(target *where, double *clock_mhz, wf_error *error);

/* Runs one point on a new simulated device. */
bool benchmark_simulate(const benchmark *self, const bench_point *point, const wf_params *params,
                        search_cache *cache, double *result, wf_error *error);

/* Adds points whose x grows by a constant factor, in multiples of `grain`. */
bool add_geometric_points(const bench_point *settings, double first, double last, unsigned per_doubling,
                          double grain, point_list *points);

/* Adds a point for each x of a list that 0 ends. */
bool add_listed_points(const bench_point *settings, const unsigned *list, point_list *points);

/* The fields that code outside the benchmarks reads. */
enum {
    LATENCY_FOOTPRINT,
    LATENCY_STRIDE,
    LATENCY_PATTERN,
    LATENCY_SPACE,
    LATENCY_CACHE,
    LATENCY_WORDS,
    LATENCY_LOADS,
    LATENCY_WARMUPS,
    LATENCY_CARVEOUT
};
enum {
    ICACHE_CODE,
    ICACHE_SHAPE,
    ICACHE_BODY,
    ICACHE_ITERATIONS,
    ICACHE_TIMED_FRACTION,
    ICACHE_THREADS,
    ICACHE_WARMUPS
};
enum { SHMEM_BYTES, SHMEM_THREADS, SHMEM_OPT_IN };
enum { UNITS_THREADS, UNITS_UNIT, UNITS_OPERATIONS, UNITS_WARMUPS, UNITS_AWAITS_LOAD };
enum { BANKS_STRIDE, BANKS_SPACE, BANKS_ELEMENT };
enum { ROWS_THREADS, ROWS_PITCH, ROWS_ELEMENT };
enum { BANDWIDTH_FOOTPRINT, BANDWIDTH_SHARING, BANDWIDTH_ELEMENT, BANDWIDTH_THREADS, BANDWIDTH_READ };
enum { STREAM_THREADS, STREAM_BLOCKS, STREAM_KERNEL, STREAM_ELEMENTS };
enum { LAUNCH_ELEMENTS, LAUNCH_THREADS, LAUNCH_COUNT };

#endif
