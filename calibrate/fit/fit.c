#include "calibrate/fit/ladder.h"
#include "calibrate/fit/stage.h"

#include <string.h>

/* The sum of the stages that ladder.c announces. */
enum { LADDER_POINTS = 2120 };

const char *finding_name(finding_status status) {
    static const char *const names[] = {
        [FINDING_NONE] = "from the base",
        [FINDING_FITTED] = "fitted",
        [FINDING_FIXED] = "fixed",
        [FINDING_NOT_DETERMINED] = "not determined",
        [FINDING_ONE_SIDED] = "bounded on one side",
        [FINDING_AT_BOUND] = "at a bound",
        [FINDING_INSEPARABLE] = "inseparable",
        [FINDING_ROUGH] = "not determined closely",
    };
    return names[status];
}

static bool has_ladder(const measurements *data, const ladder *shape) {
    return has_curve(data, shape->benchmark, "");
}

static stage stage_of_kernels(const fit_request *request) {
    stage own = {.name = "your kernels",
                 .benchmark = &kernels_benchmark,
                 .most_samples = EVIDENCE_LIMIT,
                 .scans = true};
    for (size_t k = 0; k < request->for_kernels.count; k++)
        own.moves[k] = (moved){.param = request->for_kernels.items[k], .is_used = true};
    return own;
}

double fit_planned_points(const fit_request *request) {
    stage of_kernels = stage_of_kernels(request);
    double points = stage_planned_points(&of_kernels, request->data);
    for (const stage *next = early_stages; next->name; next++)
        points += stage_planned_points(next, request->data);
    for (const stage *next = late_stages; next->name; next++)
        points += stage_planned_points(next, request->data);
    return points + LADDER_POINTS * (has_ladder(request->data, &instruction_ladder) +
                                     has_ladder(request->data, &data_ladder));
}

/* In the order of dependence: the limits decide L1's carve-out, a loop of instructions runs at its units'
 * rate, a chase is such a loop and goes through the TLBs, and a bandwidth depends on its latency. */
static void run_stages(fitter *self, const fit_request *request) {
    static const ladder *const ladders[] = {&instruction_ladder, &data_ladder};
    const measurements *data = request->data;
    if (has_curve(data, &shmem_benchmark, NULL))
        fit_limits(self, data);
    for (const stage *next = early_stages; next->name; next++)
        fit_stage(self, next, data);
    for (size_t i = 0; i < WF_COUNT(ladders) && !self->failed; i++)
        if (has_ladder(data, ladders[i]))
            fit_ladder(self, ladders[i], data);
    for (const stage *next = late_stages; next->name; next++)
        fit_stage(self, next, data);
    stage of_kernels = stage_of_kernels(request);
    fit_stage(self, &of_kernels, data);
}

static void note_origin(wf_config *config, const wf_params *base, wf_param param, const finding *result) {
    const char *before = config->origin[param], *curve_name = result->curve ? result->curve : "the curves";
    bool has_changed = wf_param_get(&config->params, param) != wf_param_get(base, param);
    if (result->status == FINDING_FITTED)
        wf_config_set_origin(config, param, "fitted to %s; %.9g to %.9g fit about as well", curve_name,
                             result->low, result->high);
    else if (result->status == FINDING_NOT_DETERMINED && strncmp(before, "not determined", 14) != 0)
        wf_config_set_origin(config, param, "not determined; base value kept (%s)", before);
    else if (result->status == FINDING_INSEPARABLE)
        wf_config_set_origin(config, param, "fitted to %s, but inseparable from %s", curve_name,
                             wf_param_table[result->other].key);
    else if (result->status == FINDING_ROUGH)
        wf_config_set_origin(config, param,
                             "fitted to %s, but not determined closely: %.9g to %.9g fit about as well",
                             curve_name, result->low, result->high);
    else if (result->status == FINDING_ONE_SIDED || result->status == FINDING_AT_BOUND)
        wf_config_set_origin(config, param, "fitted to %s, but only %s", curve_name,
                             finding_name(result->status));
    else if (has_changed)
        wf_config_set_origin(config, param, "changed to agree with the fitted values");
}

bool fit_config(wf_config *config, const fit_request *request, simulation *runner, progress *shown,
                findings *found, wf_error *error) {
    const wf_params base = config->params;
    fitter self = {.params = base,
                   .base = &base,
                   .found = found,
                   .runner = runner,
                   .shown = shown,
                   .error = error,
                   .resolution = FINE_RESOLUTION};
    run_stages(&self, request);
    if (self.failed || !wf_params_check(&self.params, error))
        return false;
    config->params = self.params;
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        note_origin(config, &base, param, &found->of[param]);
    return true;
}
