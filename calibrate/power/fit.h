/* Fits the power model to a table of measured watts. */
#ifndef CALIBRATE_POWER_FIT_H
#define CALIBRATE_POWER_FIT_H

#include "calibrate/fit/finding.h"
#include "calibrate/power/table.h"

/* Up to this many workloads are left out one at a time, and more in this many folds. */
enum { FOLD_LIMIT = 40 };

/* Gives the config the model of all rows, and each row the estimate of a fit that did not see its workload.
 */
bool power_fit(wf_config *config, power_table *table, finding found[WF_TERM_COUNT], wf_error *error);

/* Of the rows' estimates. Above MATCH_PERCENT the table is not matched. */
double power_mean_error_percent(const power_table *table);

#endif
