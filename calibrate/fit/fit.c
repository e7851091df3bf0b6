#include "calibrate/fit/ladder.h"

#include <string.h>

/* The sum of the stages that ladder.c announces. */
enum { LADDER_POINTS = 2120 };

static const ladder *const ladders[] = {&instruction_ladder, &data_ladder};

const char *finding_name(finding_status status) {
    static const char *const names[] = {
        [FINDING_NONE] = "from the base",
        [FINDING_FITTED] = "fitted",
        [FINDING_FIXED] = "fixed",
        [FINDING_NOT_DETERMINED] = "not determined",
        [FINDING_ONE_SIDED] = "bounded on one side",
        [FINDING_AT_BOUND] = "at a bound",
        [FINDING_INSEPARABLE] = "inseparable",
    };
    return names[status];
}

static bool has_curve(const measurements *data, const benchmark *owner) {
    for (size_t i = 0; i < data->curves.count; i++)
        if (data->curves.items[i].benchmark == owner)
            return true;
    return false;
}

double fit_planned_points(const measurements *data) {
    return LADDER_POINTS * (has_curve(data, &icache_benchmark) + has_curve(data, &latency_benchmark));
}

size_t landmarks_of(const benchmark *owner, landmark *found) {
    for (size_t i = 0; i < WF_COUNT(ladders); i++) {
        if (ladders[i]->benchmark != owner)
            continue;
        for (size_t k = 0; k < STEP_LIMIT; k++)
            found[k] = (landmark){ladders[i]->levels[k].name, ladders[i]->levels[k].size};
        return STEP_LIMIT;
    }
    found[0] = (landmark){"a block", WF_P_shmem_per_block_bytes};
    found[1] = (landmark){"with opt-in", WF_P_shmem_per_block_opt_in_bytes};
    return 2;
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
    else if (result->status == FINDING_ONE_SIDED || result->status == FINDING_AT_BOUND)
        wf_config_set_origin(config, param, "fitted to %s, but only %s", curve_name,
                             finding_name(result->status));
    else if (has_changed)
        wf_config_set_origin(config, param, "changed to agree with the fitted values");
}

bool fit_config(wf_config *config, const measurements *data, simulation *runner, progress *shown,
                findings *found, wf_error *error) {
    const wf_params base = config->params;
    fitter self = {
        .params = base, .base = &base, .found = found, .runner = runner, .shown = shown, .error = error};
    /* In the order of dependence: the limits decide L1's carve-out, and a chase is a loop of instructions. */
    if (has_curve(data, &shmem_benchmark))
        fit_limits(&self, data);
    for (size_t i = 0; i < WF_COUNT(ladders) && !self.failed; i++)
        if (has_curve(data, ladders[i]->benchmark))
            fit_ladder(&self, ladders[i], data);
    if (self.failed || !wf_params_check(&self.params, error))
        return false;
    config->params = self.params;
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        note_origin(config, &base, param, &found->of[param]);
    return true;
}
