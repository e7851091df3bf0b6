#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include "check.h"
#include "ubench/benchmark.h"

/* One point of a benchmark, with space-separated SETTING=VALUE pairs. */
bench_point point_of(const benchmark *owner, double x, const char *settings);
double simulated(const benchmark *owner, const wf_config *config, double x, const char *settings);

/* The same with every load and iteration run, on stored memory. */
double simulated_in_full(const benchmark *owner, const wf_config *config, double x, const char *settings);

#endif
