#include "calibrate/fit/staircase.h"

#include "calibrate/fit/fitter.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

enum { POINT_LIMIT = 400, TERM_LIMIT = STEP_LIMIT + 2, ROUNDS = 2, LONG_CURVE = 16 };
static const double LEAST_RISE = 1.08, LEAST_DISTANCE = 1.3;

const double way_choices[WAY_CHOICES] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 64};

typedef struct {
    size_t count;
    double x[POINT_LIMIT], y[POINT_LIMIT], weight[POINT_LIMIT];
    bool has_overhead;
} profile;

/* Each line past the capacity overflows one set, all of whose lines then miss. */
static double missing_fraction(stair step, double bytes) {
    return fmin(fmax((step.ways + 1) * (bytes - step.start_bytes) / bytes, 0), 1);
}

static size_t terms_at(const profile *data, const staircase *model, size_t point, double *terms) {
    size_t count = 0;
    terms[count++] = 1;
    for (size_t k = 0; k < model->count; k++)
        terms[count++] = missing_fraction(model->steps[k], data->x[point]);
    if (data->has_overhead)
        terms[count++] = data->x[0] / data->x[point];
    return count;
}

static bool has_sound_steps(const profile *data, const staircase *model) {
    /* On a long curve one point is not a step. */
    double last_supported = data->x[data->count - (data->count >= LONG_CURVE ? 2 : 1)];
    for (size_t k = 0; k < model->count; k++) {
        stair step = model->steps[k];
        if (stair_end_bytes(step) <= data->x[0] || step.start_bytes >= last_supported ||
            step.start_bytes < data->x[0] / 1.1)
            return false;
        if (k > 0 && step.start_bytes < fmax(model->steps[k - 1].start_bytes * LEAST_DISTANCE,
                                             stair_end_bytes(model->steps[k - 1])))
            return false;
    }
    return true;
}

/* Sets the plateaus by least squares on relative errors, and returns the robust loss. */
static double fit_heights(const profile *data, staircase *model) {
    if (!has_sound_steps(data, model))
        return INFINITY;
    double terms[POINT_LIMIT][TERM_LIMIT], normal[TERM_LIMIT][TERM_LIMIT] = {{0}}, heights[TERM_LIMIT] = {0};
    size_t count = 1;
    for (size_t i = 0; i < data->count; i++) {
        count = terms_at(data, model, i, terms[i]);
        double scale = data->weight[i] / (data->y[i] * data->y[i]);
        for (size_t a = 0; a < count; a++) {
            heights[a] += scale * terms[i][a] * data->y[i];
            for (size_t b = 0; b <= a; b++)
                normal[a][b] += scale * terms[i][a] * terms[i][b];
        }
    }
    gsl_matrix_view matrix = gsl_matrix_view_array_with_tda(&normal[0][0], count, count, TERM_LIMIT);
    gsl_vector_view solution = gsl_vector_view_array(heights, count);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS ||
        gsl_linalg_cholesky_svx(&matrix.matrix, &solution.vector) != GSL_SUCCESS)
        return INFINITY;

    model->plateaus[0] = heights[0];
    for (size_t k = 0; k < model->count; k++) {
        model->plateaus[k + 1] = model->plateaus[k] + heights[k + 1];
        if (!(heights[0] > 0 && model->plateaus[k + 1] >= model->plateaus[k] * LEAST_RISE))
            return INFINITY;
    }
    double loss = 0;
    for (size_t i = 0; i < data->count; i++) {
        double predicted = 0;
        for (size_t a = 0; a < count; a++)
            predicted += heights[a] * terms[i][a];
        loss += data->weight[i] * robust_loss(predicted / data->y[i] - 1);
    }
    return loss;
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
    double loss = fit_heights(data, &others);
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

static void take_profile(profile *data, const curve *source) {
    size_t stride = wf_divide_up(source->samples.count, POINT_LIMIT), seen = 0;
    for (const sample *next = source->samples.items; next < source->samples.items + source->samples.count;
         next++) {
        if (!is_training(next) || seen++ % stride != 0)
            continue;
        data->x[data->count] = sample_x(next);
        data->y[data->count] = next->measured;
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
    kept.loss = fit_heights(&data, &kept.model);
    while (kept.model.count < STEP_LIMIT) {
        scored taller = {.loss = INFINITY};
        place_step(&data, &kept.model, &taller);
        for (unsigned round = 0; round < ROUNDS && taller.model.count > 1; round++)
            replace_each_step(&data, &taller);
        /* A step has three parameters to pay for. */
        if (!(kept.loss - taller.loss > 6 * fmax(taller.loss / (double)data.count, 0.005)))
            break;
        kept = taller;
    }
    return kept.model;
}
