/* Fits non-negative scales to a few dozen features. Each workload is summed up in its normal equations, in
 * which every row's target is 1, so that a fit on any set of workloads costs nothing for each row. */
#ifndef CALIBRATE_POWER_REGRESSION_H
#define CALIBRATE_POWER_REGRESSION_H

#include "warpfit/power.h"

enum { FEATURE_LIMIT = WF_COMPONENT_COUNT + 1, TRAINING_LIMIT = 256 };

typedef struct {
    size_t features;
    size_t fixed; /* the first features, which are drawn to one common scale, and the rest to another */
    /* For each workload, the mean over its rows of every product of two features and then of each feature. */
    const double *equations[TRAINING_LIMIT];
    size_t count;
} training_set;

static inline size_t equation_size(size_t features) {
    return features * (features + 1);
}

/* The summed errors of a fit that is hardly drawn together, to compare voltage curves by. */
double regression_loss(const training_set *self);

/* How hard the scales are drawn together is chosen by cross-validation within the set. */
void regression_fit(const training_set *self, double *scales);

/* What the data allow each scale with nothing drawing them together. */
void regression_ranges(const training_set *self, double *lows, double *highs);

#endif
