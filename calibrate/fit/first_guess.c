#include "calibrate/fit/ladder.h"

#include <math.h>

/* A matching of steps to levels costs the log distances of their sizes, plus these. */
static const double ADDING_A_LEVEL = 1.5, HIDING_A_LEVEL = 1, MOVING_A_LEVEL = 3, IGNORING_A_STEP = 5;

enum { NO_STEP = STEP_LIMIT };

typedef struct {
    fitter *owner;
    const ladder *shape;
    const curve *source;
    staircase stairs;
    size_t step_of[STEP_LIMIT]; /* by level */
} guess;

static bool is_data(const guess *self) {
    return self->shape == &data_ladder;
}

static bool is_bypassed(const guess *self, const level *own) {
    return own->size == WF_P_l1d_size_bytes &&
           (self->owner->params.l1d_bypass ||
            self->source->samples.items[0].point.values[LATENCY_CACHE] != 0);
}

/* True if the curve would have shown this level's step, had it the size that it has now. */
static bool lies_within_curve(const guess *self, const level *own) {
    stair step = stair_of(self->owner, own);
    return step.start_bytes > 0 && !is_bypassed(self, own) &&
           stair_end_bytes(step) > self->stairs.first_bytes && step.start_bytes < self->stairs.last_bytes;
}

static double cost_of_pair(const guess *self, const level *own, size_t step) {
    double size = value_of(self->owner, own->size);
    if (step == NO_STEP)
        return !lies_within_curve(self, own)        ? 0
               : own->is_optional || !is_data(self) ? HIDING_A_LEVEL
                                                    : MOVING_A_LEVEL;
    if (is_bypassed(self, own) || (size == 0 && !is_free(self->owner, own->size)))
        return INFINITY;
    if (size == 0)
        return ADDING_A_LEVEL - IGNORING_A_STEP;
    double plateau_distance =
        is_data(self) ? fabs(log(self->stairs.plateaus[step + 1] / value_of(self->owner, own->cost))) : 0;
    return fabs(log(self->stairs.steps[step].start_bytes / size)) + plateau_distance / 2 - IGNORING_A_STEP;
}

static double cost_of_matching(const guess *self, const size_t *step_of) {
    double cost = 0, sizes[STEP_LIMIT];
    for (size_t k = 0; k < STEP_LIMIT; k++) {
        if (step_of[k] != NO_STEP && step_of[k] >= self->stairs.count)
            return INFINITY;
        cost += cost_of_pair(self, &self->shape->levels[k], step_of[k]);
        sizes[k] = step_of[k] == NO_STEP ? value_of(self->owner, self->shape->levels[k].size)
                                         : self->stairs.steps[step_of[k]].start_bytes;
        for (size_t inner = 0; inner < k; inner++) {
            if (step_of[inner] != NO_STEP && step_of[inner] >= step_of[k])
                return INFINITY;
            bool goes_away =
                self->shape->levels[inner].is_optional && step_of[inner] == NO_STEP && is_data(self);
            cost += sizes[k] > 0 && sizes[inner] >= sizes[k] && !goes_away ? MOVING_A_LEVEL : 0;
        }
    }
    /* A near half is about half. */
    return cost + (is_data(self) && step_of[1] != NO_STEP ? 1.5 * fabs(log(2 * sizes[1] / sizes[2])) : 0);
}

static void match_steps(guess *self) {
    enum { OPTIONS = STEP_LIMIT + 1 };
    double least = INFINITY;
    for (size_t code = 0; code < OPTIONS * OPTIONS * OPTIONS; code++) {
        size_t step_of[STEP_LIMIT] = {code % OPTIONS, code / OPTIONS % OPTIONS, code / OPTIONS / OPTIONS};
        double cost = cost_of_matching(self, step_of);
        for (size_t k = 0; cost < least && k < STEP_LIMIT; k++)
            self->step_of[k] = step_of[k];
        least = fmin(least, cost);
    }
}

/* The closed form's plateau at a size. */
static double plateau_at(const staircase *stairs, double bytes) {
    size_t passed = 0;
    while (passed < stairs->count && stairs->steps[passed].start_bytes <= bytes)
        passed++;
    return stairs->plateaus[passed];
}

/* A level that shows no step where the base has one ends before the curve or after it, as the plateau
 * suggests. */
static void move_out_of_curve(const guess *self, const level *own, wf_param cost_before) {
    fitter *owner = self->owner;
    stair step = stair_of(owner, own);
    double plateau = plateau_at(&self->stairs, step.start_bytes);
    bool ends_before = plateau * plateau > value_of(owner, cost_before) * value_of(owner, own->cost);
    step.start_bytes =
        ends_before ? self->stairs.first_bytes / (1 + 1 / step.ways) / 1.01 : self->stairs.last_bytes * 1.01;
    set_geometry(owner, &owner->params, own, step);
}

static void guess_latencies(const guess *self) {
    fitter *owner = self->owner;
    wf_params *params = &owner->params;
    bool shows_whole_l2 = self->step_of[2] != NO_STEP;
    if (shows_whole_l2 && self->step_of[1] == NO_STEP && params->l2_near_bytes > self->stairs.first_bytes)
        assign(owner, params, WF_P_l2_near_bytes, 0);

    wf_param cost_before = self->shape->first_cost;
    for (size_t k = 0; k < STEP_LIMIT; k++) {
        const level *own = &self->shape->levels[k];
        if (self->step_of[k] != NO_STEP) {
            assign(owner, params, cost_before, self->stairs.plateaus[self->step_of[k]]);
            assign(owner, params, own->cost, self->stairs.plateaus[self->step_of[k] + 1]);
        } else if (lies_within_curve(self, own)) {
            move_out_of_curve(self, own, cost_before);
        }
        cost_before = value_of(owner, own->size) > 0 ? own->cost : cost_before;
    }
    /* What the curve does not reach gives way to what it shows. */
    assign(owner, params, WF_P_l2_size_bytes, WF_MAX(params->l2_size_bytes, params->l2_near_bytes));
    assign(owner, params, WF_P_l1d_latency, WF_MIN(params->l1d_latency, params->l2_latency));
    assign(owner, params, WF_P_l2_latency, WF_MAX(params->l1d_latency, params->l2_latency));
    if (params->l2_near_bytes)
        assign(owner, params, WF_P_l2_far_latency, WF_MAX(params->l2_latency, params->l2_far_latency));
    assign(owner, params, WF_P_dram_latency,
           WF_MAX(params->dram_latency, params->l2_near_bytes ? params->l2_far_latency : params->l2_latency));
}

/* The last training sample between a level's ramp and the next level's size. */
static evidence probe_past(const guess *self, size_t index) {
    double from_bytes = stair_end_bytes(stair_of(self->owner, &self->shape->levels[index])),
           to_bytes = INFINITY;
    for (size_t k = STEP_LIMIT; k-- > index + 1;)
        to_bytes = value_of(self->owner, self->shape->levels[k].size) > 0
                       ? value_of(self->owner, self->shape->levels[k].size)
                       : to_bytes;
    evidence probe = {.weights = {1}};
    FOR_EACH_SAMPLE (next, self->source) {
        if (is_training(next) && sample_x(next) >= from_bytes &&
            sample_x(next) < fmin(to_bytes / 1.08, from_bytes * 2)) {
            probe.samples[0] = next;
            probe.count = 1;
        }
    }
    return probe;
}

/* The log of simulated over closed-form cycles at a probe. */
static double excess_at(const guess *self, const evidence *probe) {
    double residuals[EVIDENCE_LIMIT];
    find_residuals(self->owner, &self->owner->params, 1, probe, residuals);
    return residuals[0];
}

/* Past a level, code runs at its fill rate, provided that its prefetcher reaches far enough to hide the
 * latency. */
static void guess_fill_rate(const guess *self, size_t index) {
    static const double CLOSE = 0.04;
    fitter *owner = self->owner;
    const level *own = &self->shape->levels[index];
    evidence probe = probe_past(self, index);
    bool has_step = self->step_of[index] != NO_STEP, is_passed = !lies_within_curve(self, own);
    double excess = probe.count ? excess_at(self, &probe) : 0;
    if (probe.count ? excess < CLOSE && (excess > -CLOSE || !(has_step || is_passed)) : !has_step)
        return;
    double cycles = plateau_at(&self->stairs, stair_end_bytes(stair_of(owner, own)));
    double rate = owner->params.fetch_instruction_bytes / cycles;
    assign(owner, &owner->params, own->cost,
           has_step || excess < 0 ? rate : fmax(2 * rate, value_of(owner, own->cost)));

    wf_params best = owner->params;
    for (excess = probe.count ? excess_at(self, &probe) : 0;
         excess > CLOSE && value_of(owner, own->prefetch) < wf_param_table[own->prefetch].max;) {
        double before = value_of(owner, own->prefetch);
        assign(owner, &owner->params, own->prefetch, ceil(before * 1.3 + 1));
        double now = excess_at(self, &probe);
        if (!(now < excess - CLOSE / 4))
            break;
        best = owner->params;
        excess = now;
    }
    owner->params = best;
}

/* A level that the base lacks starts with the line, latency and scope that the one before allows. */
static void fit_in_behind(const guess *self, unsigned index) {
    static const wf_param never_shrinking[] = {WF_P_icache0_line_bytes, WF_P_icache0_latency,
                                               WF_P_icache0_scope};
    for (size_t i = 0; i < WF_COUNT(never_shrinking); i++) {
        wf_param own = wf_icache_param(index, never_shrinking[i]),
                 inner = wf_icache_param(index - 1, never_shrinking[i]);
        assign(self->owner, &self->owner->params, own,
               fmax(value_of(self->owner, own), value_of(self->owner, inner)));
    }
}

void guess_from_curve(fitter *self, climb *seen, const curve *source) {
    guess state = {self,
                   seen->shape,
                   source,
                   staircase_of(source, seen->shape != &data_ladder),
                   {NO_STEP, NO_STEP, NO_STEP}};
    if (state.stairs.last_bytes == 0)
        return;
    match_steps(&state);
    for (unsigned k = 0; k < STEP_LIMIT; k++) {
        if (state.step_of[k] == NO_STEP)
            continue;
        const level *own = &seen->shape->levels[k];
        if (!is_data(&state) && value_of(self, own->size) == 0)
            fit_in_behind(&state, k);
        set_geometry(self, &self->params, own, state.stairs.steps[state.step_of[k]]);
        seen->stepped_in[k] = source;
    }
    if (is_data(&state))
        guess_latencies(&state);
    for (size_t k = 0; !is_data(&state) && k < STEP_LIMIT; k++)
        if (value_of(self, seen->shape->levels[k].size) > 0)
            guess_fill_rate(&state, k);
}
