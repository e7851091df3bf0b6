/* Fits parameters to curves, with the simulator in the loop. docs/fitting.md has the method. */
#ifndef CALIBRATE_FIT_FIT_H
#define CALIBRATE_FIT_FIT_H

#include "calibrate/simulation.h"
#include "calibrate/tables/measurements.h"

typedef enum {
    FINDING_NONE, /* no curve of the input is about it */
    FINDING_FITTED,
    FINDING_FIXED,
    FINDING_NOT_DETERMINED, /* and so has its base value */
    FINDING_ONE_SIDED,      /* the data rule the base value out, but bound it on one side only */
    FINDING_AT_BOUND,
    FINDING_INSEPARABLE,
    FINDING_ROUGH, /* the data rule the base value out, but allow a wide range */
} finding_status;

typedef struct {
    finding_status status;
    double low, high; /* values that fit about as well; infinite where there is no bound */
    const char *curve;
    wf_param other; /* that it is inseparable from */
} finding;

typedef struct {
    finding of[WF_PARAM_COUNT];
} findings;

const char *finding_name(finding_status status);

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

/* Changes `config` from the base to the fit. `found` comes with the fixed parameters marked. */
bool fit_config(wf_config *config, const fit_request *request, simulation *runner, progress *shown,
                findings *found, wf_error *error);

/* A capacity or limit that a curve shows. */
typedef struct {
    const char *name;
    double bytes;
} landmark;

enum { LANDMARK_LIMIT = 3 };

/* landmarks.c; returns how many it wrote. */
size_t landmarks_of(const curve *source, const wf_params *params, landmark *found);

#endif
