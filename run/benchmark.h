/* Simulates a benchmark on one config, and writes its table. */
#ifndef RUN_BENCHMARK_H
#define RUN_BENCHMARK_H

#include "calibrate/tables/table.h"
#include "run/observe/files.h"
#include "warpfit/config.h"

typedef struct {
    const wf_config *config;
    unsigned threads;           /* 0 for all cores */
    const char *output;         /* NULL for standard output */
    word_list inputs;           /* which no output may replace */
    observation_plan *observed; /* or NULL */
} benchmark_request;

/* `rows` holds the benchmark and its points, and gets their results. */
bool run_benchmark(const benchmark_request *request, table *rows, wf_error *error);

/* Writes the counts of the loads that `warpfit measure power` runs. */
bool run_power_benchmarks(const benchmark_request *request, wf_error *error);

#endif
