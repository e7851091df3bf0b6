/* From a row of a table of kernels to a command, and from that command's launches to the row's cycles. */
#ifndef RUN_TASKS_PROGRAM_ROWS_H
#define RUN_TASKS_PROGRAM_ROWS_H

#include "calibrate/tables/programs.h"
#include "run/tasks/task.h"

/* True if one run serves both rows. */
bool same_command(const program_row *first, const program_row *second);

bool command_of_row(packed_command *command, const program_row *row, wf_error *error);

/* The cycles that a row asks about. */
bool program_cycles(const program_row *row, const sheet *launches, double *cycles, wf_error *error);

#endif
