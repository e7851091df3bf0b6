/* A line that says what is being done and how long is left. On a terminal it is redrawn; elsewhere one is
 * added for each stage and every few seconds. Every function takes NULL for no progress. */
#ifndef CALIBRATE_PROGRESS_H
#define CALIBRATE_PROGRESS_H

#include <stdbool.h>
#include <stdio.h>

/* Work is counted in points simulated. */
typedef struct {
    FILE *out;
    bool redraws;
    double start_seconds, drawn_seconds;
    double planned, done, stage_end;
    char stage[96];
} progress;

progress progress_start(FILE *out, double planned_points);

/* Starts a stage that was planned to take so many points. */
void progress_stage(progress *self, double planned_points, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void progress_tick(progress *self);

/* Takes a stage that is not needed out of the plan. */
void progress_drop(progress *self, double planned_points);

/* Clears the line, and returns the seconds since the start. */
double progress_finish(progress *self);

#endif
