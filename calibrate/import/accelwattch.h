/* AccelWattch's hw_perf.csv, joined to its file of measured watts, as a power table. */
#ifndef CALIBRATE_IMPORT_ACCELWATTCH_H
#define CALIBRATE_IMPORT_ACCELWATTCH_H

#include "calibrate/tables/sheet.h"

#define ACCELWATTCH_SOURCE "AccelWattch's counters joined to its watts"

typedef struct {
    const sheet_row *labelled, *counted;
    double watts;
} joined_row;

/* Zero it to start, and release it either way. */
typedef struct {
    sheet counters, watts, join;
    WF_ARRAY(joined_row) rows;
} accelwattch_import;

/* The two files may come in either order. `join_path` may be NULL. */
bool accelwattch_read(accelwattch_import *self, char *const paths[2], const char *join_path, FILE *warnings,
                      wf_error *error);
void accelwattch_release(accelwattch_import *self);

/* An output_writer of an accelwattch_import. */
bool write_accelwattch_table(FILE *out, const void *subject, wf_error *error);

#endif
