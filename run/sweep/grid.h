/* The configs of a sweep: every combination of the values that each --set lists. The last key changes
 * fastest. */
#ifndef RUN_SWEEP_GRID_H
#define RUN_SWEEP_GRID_H

#include "warpfit/parameters.h"

enum { SWEEP_RUN_LIMIT = 1000000 };

typedef struct {
    wf_param param;
    WF_ARRAY(double) values;
} grid_axis;

/* Set `base` and zero the rest. Release it at the end. */
typedef struct {
    wf_params base;
    WF_ARRAY(grid_axis) axes;
} grid;

/* Takes "KEY=A,B,C", where an item may be a range: FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR. A key
 * whose value is a list only changes the base. */
bool grid_add(grid *self, const char *assignment, wf_error *error);
void grid_release(grid *self);

size_t grid_size(const grid *self);

wf_params grid_params(const grid *self, size_t config);

typedef struct {
    char text[256];
} grid_text;

/* Such as "l1d.ways=2 l2.size_bytes=4 MiB", of the axes that have several values, but for `left_out`. */
grid_text grid_describe(const grid *self, size_t config, const grid_axis *left_out);

/* Fails on the first config that is not legal. */
bool grid_check(const grid *self, wf_error *error);

#endif
