#include "calibrate/fit/staircase.h"

#include "calibrate/fit/fitter.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { POINT_LIMIT = 300, TERM_LIMIT = STEP_LIMIT + 2, ROUNDS = 2, LONG_CURVE = 16 };
static const double LEAST_RISE = 1.08, LEAST_DISTANCE = 1.3, FAR_ERROR = 0.02;

const double way_choices[WAY_CHOICES] = {1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64};

/* A chase's warm-up ends part-way round its ring, so the timed launch starts on lines read only that part
 * ago. That share of its loads behaves as a smaller footprint would, which puts ripples on the outer
 * plateaus. */
typedef struct {
    double share, bytes;
} recent_part;

static recent_part recent_part_of(const sample *own) {
    const double *values = own->point.values;
    if (own->benchmark != &latency_benchmark || values[LATENCY_WARMUPS] == 0 || values[LATENCY_LOADS] == 0)
        return (recent_part){0, 0};
    double nodes = floor(values[LATENCY_FOOTPRINT] / values[LATENCY_STRIDE]),
           loads = fmax(values[LATENCY_LOADS], nodes);
    return (recent_part){fmod(loads, nodes) / loads, fmod(loads, nodes) * values[LATENCY_STRIDE]};
}

typedef struct {
    size_t count;
    double x[POINT_LIMIT], y[POINT_LIMIT], weight[POINT_LIMIT];
    recent_part recent[POINT_LIMIT];
    bool has_overhead;
} profile;

/* Each line past the capacity overflows one set, all of whose lines then miss. */
static double missing_fraction(stair step, double bytes) {
    if (bytes <= step.start_bytes)
        return 0;
    double fraction = (step.ways + 1) * (bytes - step.start_bytes) / bytes;
    return WF_MIN(fraction, 1);
}

static size_t terms_at(const profile *data, const staircase *model, size_t point, double *terms) {
    recent_part recent = data->recent[point];
    size_t count = 0;
    terms[count++] = 1;
    for (size_t k = 0; k < model->count; k++)
        terms[count++] = (1 - recent.share) * missing_fraction(model->steps[k], data->x[point]) +
                         recent.share * missing_fraction(model->steps[k], recent.bytes);
    if (data->has_overhead)
        terms[count++] = data->x[0] / data->x[point];
    return count;
}

/* On a long curve one raised point is not a step. */
static bool is_shown(const profile *data, stair step, double level_before) {
    size_t raised = 0;
    for (size_t i = data->count; i-- > 0 && data->x[i] > step.start_bytes && raised < 2;)
        raised += data->y[i] >= level_before * sqrt(LEAST_RISE);
    return raised >= (data->count >= LONG_CURVE ? 2 : 1);
}

static bool has_sound_steps(const profile *data, const staircase *model) {
    for (size_t k = 0; k < model->count; k++) {
        stair step = model->steps[k];
        if (step.start_bytes >= data->x[data->count - 1] || step.start_bytes < data->x[0] / 1.1)
            return false;
        if (k > 0 && step.start_bytes < fmax(model->steps[k - 1].start_bytes * LEAST_DISTANCE,
                                             stair_end_bytes(model->steps[k - 1])))
            return false;
    }
    return true;
}

typedef struct {
    size_t count;
    double terms[POINT_LIMIT][TERM_LIMIT], heights[TERM_LIMIT];
    double errors[POINT_LIMIT]; /* relative, under the last solution */
} regression;

/* Least squares on relative errors. A point that the last solution missed by far counts for less. */
static bool solve(const profile *data, regression *self) {
    double normal[TERM_LIMIT][TERM_LIMIT] = {{0}};
    memset(self->heights, 0, sizeof self->heights);
    for (size_t i = 0; i < data->count; i++) {
        double scale = data->weight[i] / (data->y[i] * data->y[i] * WF_MAX(fabs(self->errors[i]), FAR_ERROR));
        for (size_t a = 0; a < self->count; a++) {
            self->heights[a] += scale * self->terms[i][a] * data->y[i];
            for (size_t b = 0; b <= a; b++)
                normal[a][b] += scale * self->terms[i][a] * self->terms[i][b];
        }
    }
    gsl_matrix_view matrix =
        gsl_matrix_view_array_with_tda(&normal[0][0], self->count, self->count, TERM_LIMIT);
    gsl_vector_view solution = gsl_vector_view_array(self->heights, self->count);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS ||
        gsl_linalg_cholesky_svx(&matrix.matrix, &solution.vector) != GSL_SUCCESS)
        return false;
    for (size_t i = 0; i < data->count; i++) {
        double predicted = 0;
        for (size_t a = 0; a < self->count; a++)
            predicted += self->heights[a] * self->terms[i][a];
        self->errors[i] = predicted / data->y[i] - 1;
    }
    return true;
}

/* Sets the plateaus, and returns the robust loss. */
static double fit_heights(const profile *data, staircase *model, regression *fitted) {
    if (!has_sound_steps(data, model))
        return INFINITY;
    for (size_t i = 0; i < data->count; i++) {
        fitted->count = terms_at(data, model, i, fitted->terms[i]);
        fitted->errors[i] = 0;
    }
    for (unsigned round = 0; round < ROUNDS; round++)
        if (!solve(data, fitted))
            return INFINITY;
    model->plateaus[0] = fitted->heights[0];
    for (size_t k = 0; k < model->count; k++) {
        stair step = model->steps[k];
        model->plateaus[k + 1] = model->plateaus[k] + fitted->heights[k + 1];
        /* A step that only makes up for a falling overhead is none. */
        double overhead = data->has_overhead ? fitted->heights[model->count + 1] * data->x[0] : 0;
        double before = model->plateaus[k] + overhead / step.start_bytes,
               after = model->plateaus[k + 1] + overhead / stair_end_bytes(step);
        if (!(model->plateaus[0] > 0 && after >= before * LEAST_RISE && is_shown(data, step, before)))
            return INFINITY;
    }
    double loss = 0;
    for (size_t i = 0; i < data->count; i++)
        loss += data->weight[i] * robust_loss(fitted->errors[i]);
    return loss;
}

/* A step has three parameters to pay for, in units of the typical error that is left. */
static double price_of_step(const profile *data, staircase model) {
    regression fitted = {0};
    fit_heights(data, &model, &fitted);
    for (size_t i = 0; i < data->count; i++)
        fitted.errors[i] = fabs(fitted.errors[i]);
    return 8 * fmax(gsl_stats_median(fitted.errors, 1, data->count), 0.005);
}

typedef struct {
    staircase model;
    double loss;
} scored;

/* Tries `others` with one more step, and keeps it in `best` if it is better. */
static bool try_step(const profile *data, staircase others, stair step, scored *best) {
    size_t place = others.count++;
    for (; place > 0 && others.steps[place - 1].start_bytes > step.start_bytes; place--)
        others.steps[place] = others.steps[place - 1];
    others.steps[place] = step;
    regression fitted;
    fitted.count = 1;
    double loss = fit_heights(data, &others, &fitted);
    if (!(loss < best->loss - 1e-6))
        return false;
    *best = (scored){others, loss};
    return true;
}

/* Ramps are first centred between samples, which is where one stays if no sample lies on it. */
static void place_step(const profile *data, const staircase *others, scored *best) {
    for (size_t choice = 0; choice < WAY_CHOICES; choice++) {
        scored own = {.loss = INFINITY};
        stair kept = {0, way_choices[choice]};
        for (size_t i = 1; i < data->count; i++) {
            stair step = {sqrt(data->x[i - 1] * data->x[i] / (1 + 1 / kept.ways)), kept.ways};
            kept = try_step(data, *others, step, &own) ? step : kept;
        }
        for (unsigned halvings = 0; halvings < 8 && isfinite(own.loss);) {
            double factor = 1 + ldexp(0.1, -(int)halvings);
            stair up = {kept.start_bytes * factor, kept.ways}, down = {kept.start_bytes / factor, kept.ways};
            if (try_step(data, *others, up, &own))
                kept = up;
            else if (try_step(data, *others, down, &own))
                kept = down;
            else
                halvings++;
        }
        *best = own.loss < best->loss - 1e-6 ? own : *best;
    }
}

static void replace_each_step(const profile *data, scored *best) {
    for (size_t k = 0; k < best->model.count; k++) {
        staircase others = best->model;
        for (size_t later = k + 1; later < others.count; later++)
            others.steps[later - 1] = others.steps[later];
        others.count--;
        place_step(data, &others, best);
    }
}

static scored with_another_step(const profile *data, const staircase *others) {
    scored taller = {.loss = INFINITY};
    place_step(data, others, &taller);
    for (unsigned round = 0; round < ROUNDS && taller.model.count > 1; round++)
        replace_each_step(data, &taller);
    return taller;
}

static void take_profile(profile *data, const curve *source) {
    size_t stride = wf_divide_up(source->samples.count, POINT_LIMIT), seen = 0;
    FOR_EACH_SAMPLE (next, source) {
        if (!is_training(next) || seen++ % stride != 0)
            continue;
        data->x[data->count] = sample_x(next);
        data->y[data->count] = next->measured;
        data->recent[data->count] = recent_part_of(next);
        data->weight[data->count++] = next->weight;
    }
}

staircase staircase_of(const curve *source, bool has_overhead) {
    profile data = {0};
    take_profile(&data, source);
    if (data.count == 0)
        return (staircase){0};
    data.has_overhead = has_overhead && data.count > TERM_LIMIT;
    scored kept = {
        .model = {.plateaus = {data.y[0]}, .first_bytes = data.x[0], .last_bytes = data.x[data.count - 1]}};
    kept.loss = fit_heights(&data, &kept.model, &(regression){0});
    while (kept.model.count < STEP_LIMIT) {
        /* One long ramp may be standing in for two steps, so there is also a try with the ramps cut short. */
        staircase narrowed = kept.model;
        for (size_t k = 0; k < narrowed.count; k++)
            narrowed.steps[k].ways = fmax(narrowed.steps[k].ways, 8);
        scored taller = with_another_step(&data, &kept.model), split = with_another_step(&data, &narrowed);
        taller = split.loss < taller.loss ? split : taller;
        if (!(kept.loss - taller.loss > price_of_step(&data, taller.model)))
            break;
        kept = taller;
    }
    return kept.model;
}
