/* A benchmark or a program, run on every config of a grid. */
#ifndef RUN_SWEEP_STUDY_H
#define RUN_SWEEP_STUDY_H

#include "calibrate/tables/table.h"
#include "run/sweep/grid.h"
#include "run/sweep/journal.h"
#include "run/tasks/ranks.h"

typedef struct {
    size_t config;
    uint64_t key;
    bool is_done;
    double result;  /* of a point */
    char *launches; /* of a program */
} sweep_run;

typedef struct {
    grid configs;
    char title[192];
    table points; /* a row for each run; it has no benchmark where a program is run */
    packed_command command;
    uint64_t inputs_digest;   /* of the files that the runs depend on */
    WF_ARRAY(sweep_run) runs; /* in the order of the configs */
    size_t failed_runs;
} sweep_study;

/* Makes a file's size and time part of `inputs_digest`, if it is a plain file. */
void sweep_depend_on(sweep_study *self, const char *path);

/* Runs what the journal lacks. A run that fails is told of on `messages`, and counted. */
bool sweep_carry_out(sweep_study *self, const ranks *team, journal *kept, FILE *messages, wf_error *error);
void sweep_release(sweep_study *self);

/* table.c and plot.c: output_writers of a study. */
bool write_sweep_table(FILE *out, const void *study, wf_error *error);
bool write_sweep_plot(FILE *out, const void *study, wf_error *error);

#endif
