/* Runs benchmark points on the simulator, in parallel, and remembers the results. They do not depend on the
 * number of threads or ranks. */
#ifndef CALIBRATE_SIMULATION_H
#define CALIBRATE_SIMULATION_H

#include "calibrate/progress.h"
#include "calibrate/tables/programs.h"
#include "run/tasks/ranks.h"

typedef struct {
    const benchmark *benchmark;
    const bench_point *point;
    const wf_params *params;
    double result;
} job;

typedef struct simulation simulation;

/* `programs` is for jobs of kernels_benchmark; it and `shown` may be NULL. NULL
 * when memory runs out. */
simulation *simulation_create(const ranks *team, const program_list *programs, progress *shown);
void simulation_free(simulation *self);

/* For a search, which comes back to the same points: remembers results and decoded kernels. */
bool simulation_search(simulation *self, job *jobs, size_t count, wf_error *error);

/* For figures that are reported: runs every job anew. */
bool simulation_run(simulation *self, job *jobs, size_t count, wf_error *error);

/* Points simulated so far. */
size_t simulation_count(const simulation *self);

#endif
