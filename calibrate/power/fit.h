/* Fits the power model to a table of measured watts. */
#ifndef CALIBRATE_POWER_FIT_H
#define CALIBRATE_POWER_FIT_H

#include "calibrate/power/table.h"

/* Up to this many workloads are left out one at a time, and more in this many folds. */
enum { FOLD_LIMIT = 40 };

typedef struct {
    const char *status;
    double low, high;
    wf_param inseparable_from; /* or WF_PARAM_COUNT */
} term_finding;

/* Gives the config the model of all rows, and each row the estimate of a fit that did not see its workload.
 */
bool power_fit(wf_config *config, power_table *table, term_finding found[WF_TERM_COUNT], wf_error *error);

#endif
