/* The stages of fitting one hierarchy: guess, refine from the innermost level outwards, and find the ranges.
 */
#include "calibrate/fit/ladder.h"

#include <math.h>

const ladder data_ladder = {
    &latency_benchmark,
    WF_P_l1d_latency,
    {
        {"L1", WF_P_l1d_size_bytes, WF_P_l1d_ways, WF_P_l2_latency, NO_PARAM, NO_PARAM, false},
        {"near L2", WF_P_l2_near_bytes, WF_P_l2_near_ways, WF_P_l2_far_latency, NO_PARAM, NO_PARAM, true},
        {"L2", WF_P_l2_size_bytes, WF_P_l2_ways, WF_P_dram_latency, NO_PARAM, NO_PARAM, false},
    },
};

#define ICACHE_LEVEL(name, is_optional)                                                                      \
    {                                                                                                        \
#name, WF_P_##name##_size_bytes, WF_P_##name##_ways, WF_P_##name##_fill_bytes_per_cycle,             \
            WF_P_##name##_line_bytes, WF_P_##name##_prefetch_lines, is_optional                              \
    }

const ladder instruction_ladder = {
    &icache_benchmark,
    WF_P_fetch_branch_cycles,
    {ICACHE_LEVEL(icache0, false), ICACHE_LEVEL(icache1, true), ICACHE_LEVEL(icache2, true)},
};

typedef struct {
    size_t count;
    wf_param items[STEP_LIMIT + 1];
} cost_list;

static cost_list costs_of(const fitter *self, const ladder *shape) {
    cost_list costs = {1, {shape->first_cost}};
    for (size_t k = 0; k < STEP_LIMIT; k++)
        if (value_of(self, shape->levels[k].size) > 0)
            costs.items[costs.count++] = shape->levels[k].cost;
    return costs;
}

/* How much a miss fetches shows only in the ripples past a step, so it changes only on clear evidence. */
static void choose_fill_bytes(fitter *self, const climb *seen, const evidence *points) {
    finding result = {.low = -INFINITY, .high = INFINITY};
    double best = loss_of(self, &self->params, points);
    for (uint32_t bytes = 32; bytes <= 128 && seen->stepped_in[2]; bytes *= 2) {
        wf_params candidate = self->params;
        assign(self, &candidate, WF_P_l2_fill_bytes, bytes);
        double loss = loss_of(self, &candidate, points);
        if (loss < best - loss_tolerance(loss, points)) {
            best = loss;
            self->params = candidate;
            result.low = result.high = bytes;
        }
    }
    conclude(self, WF_P_l2_fill_bytes, result, isinf(result.low) ? NULL : seen->stepped_in[2]->name);
}

/* A plateau that a fill rate explains may as well come from a prefetcher too short to hide the latency
 * behind. Returns whether it may, and takes that reading if the step speaks for it. */
static bool try_short_prefetch(fitter *self, const climb *seen, const level *own, finding *size,
                               finding *ways) {
    evidence plateaus = evidence_on_plateaus(self, seen), past = evidence_for(self, own->cost, &plateaus),
             step = evidence_on_step(self, seen, own);
    const wf_params paced = self->params;
    double paced_loss = loss_of(self, &paced, &past);
    for (unsigned lines = 0; lines < wf_param_get(&paced, own->prefetch) && past.count; lines++) {
        wf_params candidate = paced;
        assign(self, &candidate, own->prefetch, lines);
        assign(self, &candidate, own->cost, 1.25 * wf_param_get(&paced, own->cost));
        if (!is_free(self, own->cost) ||
            !(loss_of(self, &candidate, &past) <= paced_loss + 2 * loss_tolerance(paced_loss, &past)))
            continue;
        finding other_size = *size, other_ways = *ways;
        self->params = candidate;
        fit_geometry(self, own, &step, &other_size, &other_ways);
        if (loss_of(self, &self->params, &step) < loss_of(self, &paced, &step)) {
            *size = other_size;
            *ways = other_ways;
        } else {
            self->params = paced;
        }
        return true;
    }
    return false;
}

static void refine(fitter *self, climb *seen, finding sizes[], finding ways[]) {
    cost_list costs = costs_of(self, seen->shape);
    evidence plateaus = evidence_on_plateaus(self, seen);
    progress_stage(self->shown, 300, "%s: plateaus", seen->shape->benchmark->name);
    fit_continuous(self, costs.items, costs.count, &plateaus);
    for (size_t k = 0; k < STEP_LIMIT; k++) {
        const level *own = &seen->shape->levels[k];
        if (!seen->stepped_in[k]) {
            progress_drop(self->shown, 400);
        } else {
            progress_stage(self->shown, 400, "%s: %s", seen->shape->benchmark->name, own->name);
            evidence step = evidence_on_step(self, seen, own);
            fit_geometry(self, own, &step, &sizes[k], &ways[k]);
            seen->may_lack_prefetch[k] =
                own->prefetch != NO_PARAM && try_short_prefetch(self, seen, own, &sizes[k], &ways[k]);
        }
    }
    progress_stage(self->shown, 300, "%s: plateaus again", seen->shape->benchmark->name);
    plateaus = evidence_on_plateaus(self, seen);
    if (seen->shape == &data_ladder)
        choose_fill_bytes(self, seen, &plateaus);
    fit_continuous(self, costs.items, costs.count, &plateaus);
}

static void conclude_by_scan(fitter *self, const climb *seen, axis along, const evidence *points,
                             finding known) {
    if (!is_free(self, along.param))
        return;
    scan_range(self, along, points, &known);
    conclude(self, along.param, known, curve_of(seen->data, points));
}

static const finding UNSCANNED = {.low = INFINITY, .high = -INFINITY},
                     UNBOUNDED = {.low = -INFINITY, .high = INFINITY};

static void conclude_level(fitter *self, const climb *seen, size_t index, finding size, finding ways,
                           const evidence *plateaus) {
    const level *own = &seen->shape->levels[index];
    bool was_moved = value_of(self, own->size) != wf_param_get(self->base, own->size);
    if (seen->stepped_in[index]) {
        evidence step = evidence_on_step(self, seen, own);
        conclude_by_scan(self, seen, size_axis(&self->params, own), &step, size);
        /* The size was fitted for these ways, so they stay. */
        ways.grain = 1;
        record_range(self, own->ways, ways, seen->stepped_in[index]->name);
    } else if (value_of(self, own->size) == 0) {
        if (was_moved)
            conclude(self, own->size, (finding){0}, curve_of(seen->data, plateaus));
        return;
    } else {
        finding moved = UNBOUNDED;
        if (was_moved)
            *(value_of(self, own->size) > wf_param_get(self->base, own->size) ? &moved.low : &moved.high) =
                value_of(self, own->size);
        conclude(self, own->size, moved, was_moved ? curve_of(seen->data, plateaus) : NULL);
        conclude(self, own->ways, UNBOUNDED, NULL);
    }
    if (own->prefetch != NO_PARAM) {
        double lines = value_of(self, own->prefetch), base_lines = wf_param_get(self->base, own->prefetch);
        finding moved = {.low = lines > base_lines ? lines : -INFINITY,
                         .high = lines < base_lines ? lines : INFINITY};
        conclude(self, own->prefetch, moved, lines != base_lines ? curve_of(seen->data, plateaus) : NULL);
    }
}

/* A curve that ends on a ramp shows how steep it is, but not how high it goes. */
static void mark_unfinished_ramps(fitter *self, const climb *seen) {
    finding *found = self->found->of;
    for (size_t k = 0; k < STEP_LIMIT; k++) {
        const level *own = &seen->shape->levels[k];
        const curve *source = seen->stepped_in[k];
        if (!source || !is_free(self, own->ways) || !is_bounded(&found[own->cost]) ||
            sample_x(&source->samples.items[source->samples.count - 1]) >=
                stair_end_bytes(stair_of(self, own)))
            continue;
        found[own->ways].status = found[own->cost].status = FINDING_INSEPARABLE;
        found[own->ways].other = own->cost;
        found[own->cost].other = own->ways;
    }
}

void fit_ladder(fitter *self, const ladder *shape, const measurements *data) {
    climb seen = {.shape = shape, .data = data};
    progress_stage(self->shown, 20, "%s: first guess", shape->benchmark->name);
    for (size_t i = 0; i < data->curves.count; i++)
        if (curve_is_of(&data->curves.items[i], shape->benchmark, ""))
            guess_from_curve(self, &seen, &data->curves.items[i]);
    if (!self->failed && !wf_params_check(&self->params, self->error))
        self->failed = !wf_fail_at(
            self->error, "the %s curve needs values that the fixed ones rule out: ", shape->benchmark->name);

    finding sizes[STEP_LIMIT] = {UNSCANNED, UNSCANNED, UNSCANNED},
            ways[STEP_LIMIT] = {UNBOUNDED, UNBOUNDED, UNBOUNDED};
    refine(self, &seen, sizes, ways);

    progress_stage(self->shown, 300, "%s: ranges", shape->benchmark->name);
    cost_list costs = costs_of(self, shape);
    evidence plateaus = evidence_on_plateaus(self, &seen);
    for (size_t k = 0; k < costs.count; k++) {
        evidence own = evidence_for(self, costs.items[k], &plateaus);
        /* Without an effect nearby, a value may still be ruled out further off. */
        bool was_moved = value_of(self, costs.items[k]) != wf_param_get(self->base, costs.items[k]);
        conclude_by_scan(self, &seen, axis_of(costs.items[k]), own.count || !was_moved ? &own : &plateaus,
                         UNSCANNED);
    }
    for (size_t k = 0; k < STEP_LIMIT; k++)
        conclude_level(self, &seen, k, sizes[k], ways[k], &plateaus);
    mark_inseparable(self, costs.items, costs.count, &plateaus);
    mark_unfinished_ramps(self, &seen);
    for (size_t k = 0; k < STEP_LIMIT; k++) {
        const level *own = &shape->levels[k];
        finding *cost = &self->found->of[own->cost];
        if (seen.may_lack_prefetch[k] && is_bounded(cost))
            *cost = (finding){.status = FINDING_INSEPARABLE,
                              .low = cost->low,
                              .high = INFINITY,
                              .curve = seen.stepped_in[k]->name,
                              .other = own->prefetch};
    }
}
