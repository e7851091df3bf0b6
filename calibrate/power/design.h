/* Which terms of the power model a table can tell apart, and the voltage curves that it could show. */
#ifndef CALIBRATE_POWER_DESIGN_H
#define CALIBRATE_POWER_DESIGN_H

#include "calibrate/power/regression.h"
#include "calibrate/power/table.h"

enum { NO_FEATURE = FEATURE_LIMIT, CURVE_LIMIT = 128 };

typedef struct {
    double knee_mhz, rise_per_ghz, memory_rise_per_ghz;
} voltage_curves;

/* A feature is the nominal watts of a group of terms, which one scale is fitted to. No watts decide any of
 * this. */
typedef struct {
    const power_table *table;
    wf_params gpu; /* with the table's ranges of clocks */
    size_t feature_of[WF_TERM_COUNT], features, fixed;
    voltage_curves curves[CURVE_LIMIT];
    size_t curve_count;
    bool has_core_curve, has_memory_curve;
    size_t units; /* the workloads, or TRAINING_LIMIT sets of them */
} power_design;

power_design design_of(const power_table *table);

static inline size_t unit_of(const power_row *row) {
    return row->workload % TRAINING_LIMIT;
}

wf_params design_gpu_with(const power_design *self, size_t curve);

/* The normal equations of all units, one after another; to be freed. */
double *design_equations(const power_design *self, size_t curve);

#endif
