/* Everything that a fit or a validation is given: curves, and what device.csv states. */
#ifndef CALIBRATE_TABLES_MEASUREMENTS_H
#define CALIBRATE_TABLES_MEASUREMENTS_H

#include "calibrate/tables/programs.h"
#include "calibrate/tables/table.h"
#include "warpfit/config.h"

/* A point with its replicates merged. */
typedef struct {
    const benchmark *benchmark;
    bench_point point;
    double measured, stddev;
    double weight; /* about 1; less for a noisy point */
    unsigned line;
    bool is_held_out, is_outlier;
    double base, tuned; /* as simulated */
} sample;

static inline double sample_x(const sample *self) {
    return self->point.values[0];
}

/* The rows of one table that share their shape settings, sorted by their other coordinates and then by x. */
typedef struct {
    char name[64]; /* the benchmark's and its variant, numbered if there are several; the stem of its files */
    wf_short_text variant;
    const char *path;
    char source[256];
    const benchmark *benchmark;
    bool in_nanoseconds;
    double clock_mhz;
    WF_ARRAY(sample) samples;
} curve;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_CURVE(name, data)                                                                           \
    for (curve *name = (data)->curves.items; name < (data)->curves.items + (data)->curves.count; name++)
#define FOR_EACH_SAMPLE(name, source)                                                                        \
    for (sample *name = (source)->samples.items; name < (source)->samples.items + (source)->samples.count;   \
         name++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const char *path; /* NULL if there is no device.csv */
    char name[128];
    wf_params values;
    bool is_stated[WF_PARAM_COUNT];
} device_facts;

typedef struct {
    WF_ARRAY(char *) paths;
    WF_ARRAY(curve) curves;
    program_list programs; /* the x of a sample of kernels_benchmark is a place in it */
    device_facts device;
} measurements;

/* Reads tables, and the .csv files of folders. Release `self` whether or not this succeeds. */
bool measurements_read(measurements *self, char *const *paths, size_t path_count, wf_error *error);
void measurements_release(measurements *self);

/* Converts curves in nanoseconds, by their own clock, else the device's, else this one. */
void measurements_use_cycles(measurements *self, double clock_mhz);

/* device_facts.c */
bool is_device_column(const char *name);
bool device_facts_from_sheet(device_facts *self, const sheet *cells, wf_error *error);
void device_facts_apply(const device_facts *self, wf_config *config);

/* curves.c */
bool measurements_add_table(measurements *self, table *rows, const char *path, wf_error *error);

/* `variants` is a list such as "l1|l2", or NULL for any. */
bool curve_is_of(const curve *self, const benchmark *owner, const char *variants);
bool has_curve(const measurements *self, const benchmark *owner, const char *variants);

/* True where two neighbouring samples of a curve differ only in x. */
bool same_series(const sample *a, const sample *b);

#endif
