/* Fits parameters to curves, with the simulator in the loop. docs/fitting.md has the method. */
#ifndef CALIBRATE_FIT_FIT_H
#define CALIBRATE_FIT_FIT_H

#include "calibrate/fit/finding.h"
#include "calibrate/simulation.h"
#include "calibrate/tables/measurements.h"

typedef struct {
    finding of[WF_PARAM_COUNT];
} findings;

enum { STAGE_PARAM_LIMIT = 8 };

typedef WF_ARRAY(wf_param) param_list;

typedef struct {
    const measurements *data;
    param_list for_kernels; /* the parameters that users' kernels may move */
} fit_request;

/* Marks the samples that a fit may not see, and the wild ones among the rest. */
bool split_samples(const fit_request *request, unsigned long seed);

/* The points that fit_config expects to simulate. */
double fit_planned_points(const fit_request *request);

/* Changes the values of `config` from the base's to the fit's. `found` comes with the fixed parameters
 * marked. */
bool fit_config(wf_config *config, const fit_request *request, simulation *runner, progress *shown,
                findings *found, wf_error *error);

/* verdict.c. Both need the tuned config's result in every sample. */

/* How far a curve is from its simulation, and how far it may be to count as matched. */
typedef struct {
    double error_percent, allowed_percent;
    bool is_matched;
} curve_match;
curve_match match_of(const curve *source);

/* Withdraws the findings that the curves do not bear out, and gives each value of `tuned` its origin. */
void judge_fit(wf_config *tuned, const wf_config *base, const measurements *data, findings *found);

/* A capacity or limit that a curve shows. */
typedef struct {
    const char *name;
    double bytes;
} landmark;

enum { LANDMARK_LIMIT = 3 };

/* landmarks.c; returns how many it wrote. */
size_t landmarks_of(const curve *source, const wf_params *params, landmark *found);

#endif
