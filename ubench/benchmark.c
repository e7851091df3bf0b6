#include "ubench/search_cache.h"

#include <math.h>
#include <strings.h>

const benchmark *const all_benchmarks[] = {
    &latency_benchmark,   &icache_benchmark, &shmem_benchmark,  &line_benchmark,
    &units_benchmark,     &sync_benchmark,   &banks_benchmark,  &rows_benchmark,
    &bandwidth_benchmark, &stream_benchmark, &launch_benchmark, &rewrite_benchmark,
    &wgmma_benchmark,     &tma_benchmark,    &peer_benchmark,   NULL};

const benchmark *benchmark_find(const char *name, wf_error *error) {
    wf_suggestion suggestion = {.typed = name};
    for (const benchmark *const *next = all_benchmarks; *next; next++) {
        if (strcasecmp(name, (*next)->name) == 0)
            return *next;
        wf_suggestion_offer(&suggestion, (*next)->name);
    }
    wf_error_set(error, WF_BAD_INPUT, "unknown benchmark \"%s\"; did you mean \"%s\"?", name,
                 suggestion.nearest);
    return NULL;
}

bench_point benchmark_defaults(const benchmark *self) {
    bench_point point = {0};
    for (size_t i = 0; i < self->field_count; i++)
        point.values[i] = self->fields[i].initial;
    return point;
}

wf_short_text benchmark_variant(const benchmark *self, const bench_point *point) {
    return self->variant ? self->variant(point) : (wf_short_text){""};
}

bool benchmark_run(const benchmark *self, target *where, const bench_point *point, double *result,
                   wf_error *error) {
    return self->run(where, point, result, error) ||
           wf_fail_at(error, "%s at %s %.0f: ", self->name, self->fields[0].name, point->values[0]);
}

bool benchmark_lengthen(const benchmark *self, bench_point *point, double timed_seconds) {
    const double least_seconds = 1e-3, margin = 1.25;
    if (!self->length || timed_seconds >= least_seconds)
        return false;
    double *length = &point->values[self->length - self->fields], before = *length;
    *length = fmin(ceil(before * margin * least_seconds / timed_seconds), self->length->max);
    return *length > before;
}

static bool run_and_close(const benchmark *self, target *where, const bench_point *point, double *result,
                          wf_error *error) {
    if (!where)
        return false;
    bool ok = benchmark_run(self, where, point, result, error);
    where->close(where);
    return ok;
}

bool benchmark_simulate(const benchmark *self, const bench_point *point, const wf_params *params,
                        search_cache *cache, double *result, wf_error *error) {
    if (!cache)
        return run_and_close(self, simulated_target(params, error), point, result, error);
    warm_start warming = warm_start_of(self, point, params);
    search_cache_take_warm_start(cache, &warming);
    bool ok = run_and_close(self, searching_target(params, cache, &warming, error), point, result, error);
    if (ok && warm_start_finish(&warming))
        search_cache_keep_warm_start(cache, &warming);
    else
        warm_start_release(&warming);
    return ok;
}

bool add_geometric_points(const bench_point *settings, double first, double last, unsigned per_doubling,
                          double grain, point_list *points) {
    bench_point point = *settings;
    size_t earlier = points->count;
    long steps = lround(log2(last / first) * per_doubling);
    for (long step = 0; step <= steps; step++) {
        point.values[0] = round(first * exp2((double)step / per_doubling) / grain) * grain;
        bool is_new =
            points->count == earlier || point.values[0] > points->items[points->count - 1].values[0];
        if (is_new && point.values[0] > 0 && !WF_PUSH(*points, point))
            return false;
    }
    return true;
}

bool add_listed_points(const bench_point *settings, const unsigned *list, point_list *points) {
    for (bench_point point = *settings; *list; list++) {
        point.values[0] = *list;
        if (!WF_PUSH(*points, point))
            return false;
    }
    return true;
}
