/* Other tools' output, as our tables. docs/importing.md says what each format gives. */
#ifndef CALIBRATE_IMPORT_IMPORT_H
#define CALIBRATE_IMPORT_IMPORT_H

#include "calibrate/tables/table.h"

typedef struct {
    const char *file_name, *input;
    table rows;
} imported_table;

typedef struct {
    const char *name;
    double value;
} imported_property;

/* Zero it to start, and release it at the end. */
typedef struct import {
    const char *input;  /* that is being read */
    const char *source; /* the credit that its tables get */
    unsigned line;      /* of the input, for messages; 0 if it has none */
    const char *row;    /* that import_rows is at, in lower case */
    FILE *warnings;
    wf_error *error;

    WF_ARRAY(imported_table) tables;
    struct {
        const char *input, *source; /* NULL if nothing is known of the device */
        char name[128];
        WF_ARRAY(imported_property) properties;
    } device;
} import;

typedef struct {
    const char *name, *help;
    /* Adds nothing, and is true, for a text of another format. */
    bool (*read)(import *self, char *text);
} import_format;

extern const import_format gpu_benches_format, cudabmk_format, accel_sim_format, mt4g_format;

const import_format *import_format_find(const char *name, wf_error *error);

bool import_file(import *self, const import_format *format, const char *path);
void import_release(import *self);

/* An output_writer of an import, as device.csv. */
bool write_imported_device(FILE *out, const void *subject, wf_error *error);

/* The rest is for the formats. */

/* Adds a point to a table. The settings are "name=value" pairs with spaces between them. */
bool import_point(import *self, const char *file_name, const benchmark *owner, double x, double result,
                  const char *settings_format, ...) __attribute__((format(printf, 6, 7)));

/* Notes the core clock of a table that has a point already. */
bool import_clock(import *self, const char *file_name, double clock_mhz);

/* A name of device.csv, or a key of gpu.ini. NAN adds nothing. */
bool import_property(import *self, const char *name, double value);

enum { ROW_NUMBERS = 11 };

typedef struct {
    const char *pattern; /* for scanf, in lower case; each conversion goes to a number's place */
    int conversions;
    bool has_more; /* columns that are not read */
    bool (*add)(import *self, const double *numbers);
} row_form;

/* Reads a text whose rows all have the form that the first matches. `is_row` tells a row, sound or
 * not, from a title or a remark. A last row that is cut off gets a warning. */
bool import_rows(import *self, char *text, const row_form *forms, size_t form_count,
                 bool (*is_row)(const char *line));

#endif
