/* Turns the jobs of a fit, a validation or a benchmark into tasks. No result depends on the number of threads
 * or ranks. */
#ifndef RUN_TASKS_JOBS_H
#define RUN_TASKS_JOBS_H

#include "calibrate/simulation.h"
#include "run/tasks/ranks.h"

/* `team` must outlive the runner. */
job_runner job_runner_of(const ranks *team);

#endif
