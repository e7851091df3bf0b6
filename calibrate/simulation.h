/* Runs benchmark points on the simulator, and remembers the results. */
#ifndef CALIBRATE_SIMULATION_H
#define CALIBRATE_SIMULATION_H

#include "calibrate/progress.h"
#include "calibrate/tables/programs.h"
#include "ubench/benchmark.h"

typedef struct {
    const benchmark *benchmark;
    const bench_point *point;
    const wf_params *params;
    double result;
} job;

/* What becomes of a row of users' kernels that cannot be simulated. Unless that is fatal, its result stays
 * NAN. */
typedef enum { FAILURE_IS_FATAL, FAILURE_IS_NOTED, FAILURE_IS_IGNORED } failure_handling;

/* Is asked just before a benchmark's point starts, and may look at the results so far. A point that is no
 * longer needed keeps its NAN. All zeros needs every one. */
typedef struct {
    bool (*is_needed)(const void *context, const job *next);
    const void *context;
} job_filter;

/* The jobs whose result is NAN are to be simulated, from the last to the first. */
typedef struct {
    job *jobs;
    size_t count;
    const program_list *programs; /* that the jobs of kernels_benchmark stand for */
    search_cache *cache;          /* for later batches, or NULL */
    progress *shown;
    failure_handling on_failure;
    job_filter filter;
    size_t simulated; /* counted by the runner */
} job_batch;

/* Whatever carries batches out, such as this process's threads and other ranks. */
typedef struct {
    bool (*run)(const void *context, job_batch *batch, wf_error *error);
    const void *context;
} job_runner;

typedef struct simulation simulation;

/* `programs` is for jobs of kernels_benchmark; it and `shown` may be NULL. NULL
 * when memory runs out. */
simulation *simulation_create(job_runner runner, const program_list *programs, progress *shown);
void simulation_free(simulation *self);

/* Holds for later jobs. At first a failure is fatal. */
void simulation_handle_failures(simulation *self, failure_handling on_failure);

/* For a search, which comes back to the same points: remembers results, decoded kernels and warmed caches. */
bool simulation_search(simulation *self, job *jobs, size_t count, job_filter filter, wf_error *error);

/* What a search has found for a job, or NAN. */
double simulation_recall(const simulation *self, const job *wanted);

/* Frees the remembered results and caches, which makes room for the devices of later jobs. */
void simulation_forget(simulation *self);

/* For figures that are reported: runs every job anew. */
bool simulation_run(simulation *self, job *jobs, size_t count, wf_error *error);

/* Points simulated so far. */
size_t simulation_count(const simulation *self);

#endif
