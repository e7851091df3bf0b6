/* A stage of the fit: some curves, and the few parameters that they may move. stages.c lists them. */
#ifndef CALIBRATE_FIT_STAGE_H
#define CALIBRATE_FIT_STAGE_H

#include "calibrate/fit/fitter.h"

typedef struct {
    wf_param param;
    bool is_used;
    bool yields;  /* to an earlier stage that has set it */
    double grain; /* of a size; 0 for the parameter's own */
    double start; /* also tried first, for one whose base may be switched off; or 0 */
} moved;

typedef struct stage {
    const char *name;
    const benchmark *benchmark;
    const char *variants; /* NULL for all */
    moved moves[STAGE_PARAM_LIMIT];
    size_t most_samples;
    double noise;  /* of a simulated point, relative; where it is beyond what any table is taken to have */
    bool scans;    /* first tries values far from the base's */
    bool is_noisy; /* its points fill the GPU, so they are slow, and any change moves them a little */
    bool takes_any_variant; /* if there is no curve of its own */
    /* These may be NULL. The first picks the samples that show the parameters; the second proposes values. */
    bool (*takes)(const wf_params *params, const sample *own);
    void (*guess)(fitter *self, const curve *source, const evidence *points);
    void (*polish)(fitter *self, const evidence *points); /* after the search */
} stage;

/* Those before the ladders and those after. A stage with no name ends each. */
extern const stage early_stages[], late_stages[];

/* Neither does anything without a curve for the stage. */
double stage_planned_points(const stage *self, const measurements *data);
void fit_stage(fitter *self, const stage *listed, const measurements *data);

/* Takes a candidate over if it fits clearly better. */
bool keep_if_clearly_better(fitter *self, const wf_params *candidate, const evidence *points);

#endif
