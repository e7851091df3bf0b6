/* A table of users' own kernels: the commands that launch them, and their measured cycles. */
#ifndef CALIBRATE_TABLES_PROGRAMS_H
#define CALIBRATE_TABLES_PROGRAMS_H

#include "calibrate/tables/table.h"

typedef struct {
    const char *path; /* of the table; the command runs in its folder */
    unsigned line;
    char *command;
    char *kernel;    /* empty for the sum of all launches */
    unsigned launch; /* of that kernel, from 1; 0 for the mean */
} program_row;

typedef WF_ARRAY(program_row) program_list;

/* Stands where a benchmark would, but has no kernel of its own: a point is a row of a program_list. */
extern const benchmark kernels_benchmark;

bool is_program_column(const char *name);
bool lists_programs(const sheet *cells);

/* Adds the sheet's rows to `self`, and makes `rows` a table of kernels_benchmark that points to them. */
bool programs_from_sheet(program_list *self, table *rows, const sheet *cells, wf_error *error);
void programs_release(program_list *self);

#endif
