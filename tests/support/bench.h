#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include "check.h"
#include "ubench/benchmark.h"

/* One point of a benchmark, with space-separated SETTING=VALUE pairs. */
bench_point point_of(const benchmark *owner, double x, const char *settings);
double simulated(const benchmark *owner, const wf_config *config, double x, const char *settings);

/* The same with every load and iteration run, on stored memory. */
double simulated_in_full(const benchmark *owner, const wf_config *config, double x, const char *settings);

/* Checks one point of a benchmark on the V100, changed by `sets`. */
#define EXPECT(name, sets, x, settings, expected, percent)                                                   \
    CHECK_WITHIN_PERCENT(simulated_on_v100(&name##_benchmark, sets, x, settings), expected, percent)
double simulated_on_v100(const benchmark *owner, const char *sets, double x, const char *settings);

#endif
