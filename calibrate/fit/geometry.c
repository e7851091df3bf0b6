/* A cache's size and ways move a curve in jumps: a simplex finds the region, and steps along the grid finish.
 */
#include "calibrate/fit/ladder.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_multimin.h>
#include <math.h>

enum { SIMPLEX_ITERATIONS = 30, DATA_LINE_BYTES = 128 };

axis size_axis(const wf_params *params, const level *own) {
    double line_bytes = own->line_bytes == NO_PARAM ? DATA_LINE_BYTES : wf_param_get(params, own->line_bytes);
    return (axis){own->size, line_bytes * wf_param_get(params, own->ways)};
}

static size_t nearest_way_choice(double ways) {
    size_t nearest = 0;
    for (size_t i = 1; i < WAY_CHOICES; i++)
        nearest = fabs(log(way_choices[i] / ways)) < fabs(log(way_choices[nearest] / ways)) ? i : nearest;
    return nearest;
}

void set_geometry(const fitter *self, wf_params *params, const level *own, stair step) {
    assign(self, params, own->ways, step.ways);
    double set_bytes = size_axis(params, own).grain;
    assign(self, params, own->size, fmax(round(step.start_bytes / set_bytes), 1) * set_bytes);
}

typedef struct {
    fitter *owner;
    const level *level;
    const evidence *points;
} search;

static wf_params params_at(const search *self, const gsl_vector *position) {
    wf_params params = self->owner->params;
    stair step = {exp(gsl_vector_get(position, 0)),
                  way_choices[nearest_way_choice(exp(gsl_vector_get(position, 1)))]};
    set_geometry(self->owner, &params, self->level, step);
    return params;
}

static double loss_at(const gsl_vector *position, void *context) {
    const search *self = context;
    wf_params params = params_at(self, position);
    return fmin(loss_of(self->owner, &params, self->points), 1e6);
}

static void run_simplex(search *self) {
    fitter *owner = self->owner;
    gsl_multimin_fminimizer *simplex = gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, 2);
    if (!simplex) {
        owner->failed = !wf_fail_memory(owner->error);
        return;
    }
    stair start = stair_of(owner, self->level);
    gsl_multimin_function objective = {loss_at, 2, self};
    gsl_vector_view position = gsl_vector_view_array((double[]){log(start.start_bytes), log(start.ways)}, 2);
    gsl_vector_view steps = gsl_vector_view_array((double[]){-0.04, 0.3}, 2);
    int status = gsl_multimin_fminimizer_set(simplex, &objective, &position.vector, &steps.vector);
    for (unsigned i = 0;
         i < SIMPLEX_ITERATIONS && status == GSL_SUCCESS && gsl_multimin_fminimizer_size(simplex) > 0.08; i++)
        status = gsl_multimin_fminimizer_iterate(simplex);
    wf_params reached = params_at(self, gsl_multimin_fminimizer_x(simplex));
    double before = loss_of(owner, &owner->params, self->points);
    if (loss_of(owner, &reached, self->points) < before - loss_tolerance(before, self->points) / 20)
        owner->params = reached;
    gsl_multimin_fminimizer_free(simplex);
}

typedef struct {
    wf_params params;
    double loss;
} trial;

/* The best size for a number of ways, from one that puts the ramp's middle where `near` has it. */
static trial best_with_ways(const search *self, const wf_params *near, double ways) {
    const level *own = self->level;
    stair from = {wf_param_get(near, own->size), wf_param_get(near, own->ways)};
    trial result = {*near, INFINITY};
    set_geometry(self->owner, &result.params, own,
                 (stair){from.start_bytes * sqrt((1 + 1 / from.ways) / (1 + 1 / ways)), ways});
    result.loss = descend(self->owner, &result.params, size_axis(&result.params, own), 0.015, self->points);
    return result;
}

/* Goes outwards from the present ways until the loss is clearly worse, in longer strides where it only stays
 * level. Returns the best. */
static size_t try_ways(const search *self, trial *trials) {
    fitter *owner = self->owner;
    bool is_open = is_free(owner, self->level->ways);
    size_t start = nearest_way_choice(value_of(owner, self->level->ways)), best = start;
    for (size_t i = 0; i < WAY_CHOICES; i++)
        trials[i].loss = INFINITY;
    trials[start] = best_with_ways(self, &owner->params,
                                   is_open ? way_choices[start] : value_of(owner, self->level->ways));
    for (int direction = -1; is_open && direction <= 1; direction += 2) {
        size_t last = direction < 0 ? 0 : WAY_CHOICES - 1;
        for (size_t from = start, stride = 1; from != last;) {
            size_t to = direction < 0 ? from - WF_MIN(stride, from) : WF_MIN(from + stride, last);
            trials[to] = best_with_ways(self, &trials[from].params, way_choices[to]);
            best = trials[to].loss < trials[best].loss ? to : best;
            if (!(trials[to].loss <= trials[best].loss + loss_tolerance(trials[best].loss, self->points)))
                break;
            stride = best == to ? 1 : 2;
            from = to;
        }
    }
    return best;
}

/* The nearest choice on one side that was tried, and so ruled out; or `otherwise`. */
static double next_tried(const trial *trials, size_t from, int direction, double otherwise) {
    for (size_t i = from + (size_t)direction; i < WAY_CHOICES; i += (size_t)direction)
        if (isfinite(trials[i].loss))
            return way_choices[i];
    return otherwise;
}

void fit_geometry(fitter *self, const level *own, const evidence *points, finding *size, finding *ways) {
    search state = {self, own, points};
    trial trials[WAY_CHOICES];
    run_simplex(&state);
    size_t best = try_ways(&state, trials), of_base = nearest_way_choice(wf_param_get(self->base, own->ways));
    if (isinf(trials[best].loss))
        return;
    double tolerance = loss_tolerance(trials[best].loss, points);
    self->params = trials[trials[of_base].loss <= trials[best].loss + tolerance / 2 ? of_base : best].params;

    /* Where no point lies on the ramp, the base is as good a guess as any. */
    wf_params as_base = self->params;
    set_geometry(self, &as_base, own,
                 (stair){wf_param_get(self->base, own->size), wf_param_get(self->base, own->ways)});
    if (loss_of(self, &as_base, points) <= trials[best].loss + tolerance / 2)
        self->params = as_base;

    *size = (finding){.low = INFINITY, .high = -INFINITY};
    *ways = (finding){.low = value_of(self, own->ways), .high = value_of(self, own->ways)};
    for (size_t i = 0; i < WAY_CHOICES; i++) {
        if (!(trials[i].loss <= trials[best].loss + tolerance))
            continue;
        size->low = fmin(size->low, wf_param_get(&trials[i].params, own->size));
        size->high = fmax(size->high, wf_param_get(&trials[i].params, own->size));
        ways->low = fmin(ways->low, next_tried(trials, i, -1, 0) + 1);
        ways->high = fmax(ways->high, next_tried(trials, i, 1, INFINITY) - 1);
    }
}
