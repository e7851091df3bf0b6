#include "calibrate/power/regression.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { EQUATION_LIMIT = FEATURE_LIMIT * (FEATURE_LIMIT + 1), INNER_FOLDS = 12, ROBUST_ROUNDS = 2 };

static const double PULLS[] = {1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1};
static const double RIDGE = 1e-9;       /* keeps a singular system solvable */
static const double LEAST_ERROR = 0.02; /* a workload that fits better than this gains no weight by it */
static const double RANGE_DEVIATIONS = 3;

/* The root mean square of a workload's relative errors. */
static double error_of(const double *equation, size_t features, const double *scales) {
    double square = 1;
    for (size_t i = 0; i < features; i++) {
        double product = -2 * equation[features * features + i];
        for (size_t k = 0; k < features; k++)
            product += equation[i * features + k] * scales[k];
        square += product * scales[i];
    }
    return sqrt(fmax(square, 1e-8));
}

static void sum_equations(const training_set *self, const double *weights, double pull, double *sum) {
    size_t features = self->features;
    memset(sum, 0, equation_size(features) * sizeof *sum);
    for (size_t w = 0; w < self->count; w++)
        for (size_t i = 0; i < equation_size(features); i++)
            sum[i] += (weights ? weights[w] : 1) * self->equations[w][i];
    for (size_t i = 0; i < features; i++) {
        size_t first = i < self->fixed ? 0 : self->fixed, end = i < self->fixed ? self->fixed : features;
        for (size_t k = first; k < end; k++)
            sum[i * features + k] -= pull / (double)(end - first);
        sum[i * features + i] += pull + RIDGE * (1 + sum[i * features + i] + pull);
    }
}

static void solve_holding(const double *equation, size_t features, const bool *is_held, double *scales) {
    double system[EQUATION_LIMIT];
    for (size_t i = 0; i < features; i++) {
        for (size_t k = 0; k < features; k++)
            system[i * features + k] = is_held[i] || is_held[k] ? i == k : equation[i * features + k];
        scales[i] = is_held[i] ? 0 : equation[features * features + i];
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(system, features, features);
    gsl_vector_view vector = gsl_vector_view_array(scales, features);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) ||
        gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector))
        memset(scales, 0, features * sizeof *scales);
}

static bool is_on_wrong_side(const double *equation, size_t features, const double *scales, size_t i,
                             bool is_held) {
    double slope = -equation[features * features + i];
    for (size_t k = 0; is_held && k < features; k++)
        slope += equation[i * features + k] * scales[k];
    return is_held ? slope < -1e-10 : scales[i] < 0;
}

/* Principal pivoting: all offenders change sides at first, and then only the last, which cannot cycle. */
static void solve_non_negative(const double *equation, size_t features, double *scales) {
    enum { BLOCK_ROUNDS = 8, ROUNDS = 500 };
    bool is_held[FEATURE_LIMIT] = {0}, has_changed = true;
    for (unsigned round = 0; has_changed && round < ROUNDS; round++) {
        solve_holding(equation, features, is_held, scales);
        has_changed = false;
        for (size_t i = features; i-- > 0 && !(has_changed && round >= BLOCK_ROUNDS);) {
            bool changes = is_on_wrong_side(equation, features, scales, i, is_held[i]);
            is_held[i] ^= changes;
            has_changed |= changes;
        }
    }
    for (size_t i = 0; i < features; i++)
        scales[i] = fmax(scales[i], 0);
}

/* Each round weighs down the workloads that fit worse than the median, which nears the least absolute error.
 */
static void fit_with(const training_set *self, double pull, unsigned rounds, double *scales) {
    double sum[EQUATION_LIMIT], weights[TRAINING_LIMIT], sorted[TRAINING_LIMIT];
    for (unsigned round = 0;; round++) {
        sum_equations(self, round ? weights : NULL, pull, sum);
        solve_non_negative(sum, self->features, scales);
        if (round == rounds)
            return;
        for (size_t w = 0; w < self->count; w++)
            sorted[w] = weights[w] = fmax(error_of(self->equations[w], self->features, scales), LEAST_ERROR);
        double median = gsl_stats_median(sorted, 1, self->count);
        for (size_t w = 0; w < self->count; w++)
            weights[w] = median / fmax(weights[w], median);
    }
}

double regression_loss(const training_set *self) {
    double scales[FEATURE_LIMIT], loss = 0;
    fit_with(self, PULLS[0], 0, scales);
    for (size_t w = 0; w < self->count; w++)
        loss += error_of(self->equations[w], self->features, scales);
    return loss;
}

/* Workloads that stress the same unit are left out together, or their twins would hide an overfit. */
static void assign_folds(const training_set *self, unsigned *folds) {
    size_t means = self->features * self->features;
    double most[TRAINING_LIMIT] = {0};
    memset(folds, 0, self->count * sizeof *folds);
    for (size_t i = self->fixed; i < self->features; i++) {
        double norm = 1e-300;
        for (size_t w = 0; w < self->count; w++)
            norm = hypot(norm, self->equations[w][means + i]);
        for (size_t w = 0; w < self->count; w++) {
            double stress = self->equations[w][means + i] / norm;
            folds[w] = stress > most[w] ? (unsigned)(i % INNER_FOLDS) : folds[w];
            most[w] = fmax(most[w], stress);
        }
    }
    size_t alike = 0;
    for (size_t w = 0; w < self->count; w++)
        alike += folds[w] == folds[0];
    for (size_t w = 0; alike == self->count && w < self->count; w++)
        folds[w] = (unsigned)(w % INNER_FOLDS);
}

static void cross_validate(const training_set *self, const unsigned *folds, double pull, double *errors) {
    for (unsigned fold = 0; fold < INNER_FOLDS; fold++) {
        training_set rest = {.features = self->features, .fixed = self->fixed};
        for (size_t w = 0; w < self->count; w++)
            if (folds[w] != fold)
                rest.equations[rest.count++] = self->equations[w];
        if (rest.count == self->count)
            continue;
        double scales[FEATURE_LIMIT];
        fit_with(&rest, pull, ROBUST_ROUNDS, scales);
        for (size_t w = 0; w < self->count; w++)
            if (folds[w] == fold)
                errors[w] = error_of(self->equations[w], self->features, scales);
    }
}

/* Few workloads cannot tell close pulls apart, so all within a standard error of the best are averaged. */
void regression_fit(const training_set *self, double *scales) {
    unsigned folds[TRAINING_LIMIT], taken = 0;
    double means[WF_COUNT(PULLS)], least = INFINITY, allowed = INFINITY;
    assign_folds(self, folds);
    for (size_t p = 0; p < WF_COUNT(PULLS); p++) {
        double errors[TRAINING_LIMIT];
        cross_validate(self, folds, PULLS[p], errors);
        means[p] = gsl_stats_mean(errors, 1, self->count);
        if (means[p] < least)
            allowed = means[p] + gsl_stats_sd(errors, 1, self->count) / sqrt((double)self->count);
        least = fmin(least, means[p]);
    }
    memset(scales, 0, self->features * sizeof *scales);
    for (size_t p = 0; p < WF_COUNT(PULLS); p++) {
        double own[FEATURE_LIMIT];
        if (means[p] > allowed)
            continue;
        fit_with(self, PULLS[p], ROBUST_ROUNDS, own);
        taken++;
        for (size_t i = 0; i < self->features; i++)
            scales[i] += (own[i] - scales[i]) / taken;
    }
}

/* A workload counts as one observation, since its rows err alike. */
void regression_ranges(const training_set *self, double *lows, double *highs) {
    size_t features = self->features;
    double sum[EQUATION_LIMIT], scales[FEATURE_LIMIT], squares = 0;
    sum_equations(self, NULL, 0, sum);
    solve_holding(sum, features, (const bool[FEATURE_LIMIT]){0}, scales);
    for (size_t w = 0; w < self->count; w++)
        squares += pow(error_of(self->equations[w], features, scales), 2);
    gsl_matrix_view inverse = gsl_matrix_view_array(sum, features, features);
    bool is_bounded = self->count > features && !gsl_linalg_cholesky_decomp1(&inverse.matrix) &&
                      !gsl_linalg_cholesky_invert(&inverse.matrix);
    for (size_t i = 0; i < features; i++) {
        double reach =
            is_bounded
                ? RANGE_DEVIATIONS * sqrt(sum[i * features + i] * squares / (double)(self->count - features))
                : INFINITY;
        lows[i] = fmax(scales[i] - reach, 0);
        highs[i] = scales[i] + reach;
    }
}
