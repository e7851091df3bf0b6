/* Runs a command of a table of kernels on the simulator, as `warpfit run` in a process of its own. */
#ifndef CALIBRATE_PROGRAM_RUN_H
#define CALIBRATE_PROGRAM_RUN_H

#include "calibrate/tables/programs.h"

/* True if one run serves both rows. */
bool same_command(const program_row *a, const program_row *b);

/* `launches` becomes the run's table of statistics. Release it whether or not this succeeds. */
bool program_run(const program_row *row, const wf_params *params, sheet *launches, wf_error *error);

/* The cycles that a row asks about. */
bool program_cycles(const program_row *row, const sheet *launches, double *cycles, wf_error *error);

#endif
