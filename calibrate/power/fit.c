#include "calibrate/power/fit.h"

#include "calibrate/power/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_WORKLOADS = 3 };

/* The last fold leaves nothing out. */
typedef struct {
    power_design design;
    size_t folds;
    double losses[FOLD_LIMIT + 1][CURVE_LIMIT];
    double lows[FEATURE_LIMIT], highs[FEATURE_LIMIT];
} fitting;

static bool is_left_out(const fitting *self, size_t unit, size_t fold) {
    return unit % self->folds == fold;
}

static training_set training_for(const fitting *self, const double *equations, size_t fold) {
    training_set rest = {.features = self->design.features, .fixed = self->design.fixed};
    for (size_t unit = 0; unit < self->design.units; unit++)
        if (!is_left_out(self, unit, fold))
            rest.equations[rest.count++] = equations + unit * equation_size(rest.features);
    return rest;
}

static bool try_curve(fitting *self, size_t curve) {
    double *equations = design_equations(&self->design, curve);
    for (size_t fold = 0; equations && fold <= self->folds; fold++) {
        training_set rest = training_for(self, equations, fold);
        self->losses[fold][curve] = regression_loss(&rest);
    }
    bool ok = equations;
    free(equations);
    return ok;
}

static double rounded(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.5g", value);
    return strtod(text, NULL);
}

/* A term that the table says nothing about gets the mean scale of the events that it does count. */
static void put_terms(const power_design *design, double *scales, wf_params *model) {
    size_t first = design->fixed < design->features ? design->fixed : 0;
    scales[NO_FEATURE] = 0;
    for (size_t i = first; i < design->features; i++)
        scales[NO_FEATURE] += scales[i] / (double)(design->features - first);
    for (unsigned term = 0; term < WF_TERM_COUNT; term++)
        wf_param_put(model, WF_FIRST_TERM + term,
                     rounded(scales[design->feature_of[term]] * wf_term_table[term].nominal));
}

static bool fit_fold(fitting *self, size_t fold, wf_params *model) {
    size_t best = 0;
    for (size_t curve = 1; curve < self->design.curve_count; curve++)
        best = self->losses[fold][curve] < self->losses[fold][best] ? curve : best;
    double *equations = design_equations(&self->design, best), scales[NO_FEATURE + 1], rows = 0;
    if (!equations)
        return false;
    training_set rest = training_for(self, equations, fold);
    regression_fit(&rest, scales);
    if (fold == self->folds)
        regression_ranges(&rest, self->lows, self->highs);
    free(equations);
    *model = design_gpu_with(&self->design, best);
    put_terms(&self->design, scales, model);
    FOR_EACH_POWER_ROW (row, self->design.table)
        if (!is_left_out(self, unit_of(row), fold))
            model->power_mean_watts += (row->watts - model->power_mean_watts) / ++rows;
    model->power_mean_watts = rounded(model->power_mean_watts);
    FOR_EACH_POWER_ROW (row, self->design.table)
        if (is_left_out(self, unit_of(row), fold))
            power_row_estimate(row, model);
    return true;
}

static term_finding finding_of(const fitting *self, const wf_params *model, unsigned term) {
    size_t feature = self->design.feature_of[term];
    if (feature == NO_FEATURE)
        return (term_finding){NOT_DETERMINED, 0, INFINITY, WF_PARAM_COUNT};
    double value = wf_param_get(model, WF_FIRST_TERM + term), nominal = wf_term_table[term].nominal;
    term_finding found = {"fitted", fmin(self->lows[feature] * nominal, value),
                          fmax(self->highs[feature] * nominal, value), WF_PARAM_COUNT};
    for (unsigned other = WF_TERM_COUNT; other-- > 0;)
        if (other != term && self->design.feature_of[other] == feature)
            found.inseparable_from = WF_FIRST_TERM + other;
    if (found.inseparable_from != WF_PARAM_COUNT)
        found.status = "inseparable";
    else if (found.high > 3 * found.low)
        found.status = "not determined closely";
    return found;
}

static void note_origins(wf_config *config, const power_design *design, const term_finding *found) {
    const char *name = basename(design->table->path);
    for (wf_param param = WF_FIRST_POWER_PARAM; param < WF_FIRST_TERM; param++) {
        bool is_of_core = param <= WF_P_power_rise_per_ghz,
             is_of_curve = param <= WF_P_power_memory_rise_per_ghz;
        if (is_of_curve && !(is_of_core ? design->has_core_curve : design->has_memory_curve))
            wf_config_set_origin(config, param, NOT_DETERMINED "; %.60s has too few clocks", name);
        else if (is_of_curve)
            wf_config_set_origin(config, param, "fitted to %.60s", name);
        else if (wf_param_get(&config->params, param) != wf_param_table[param].initial)
            wf_config_set_origin(config, param, "of %.60s", name);
    }
    for (wf_param param = WF_FIRST_TERM; param < WF_PARAM_COUNT; param++, found++) {
        if (strcmp(found->status, NOT_DETERMINED) == 0)
            wf_config_set_origin(config, param,
                                 NOT_DETERMINED "; by its nominal ratio to the fitted energies");
        else if (found->inseparable_from != WF_PARAM_COUNT)
            wf_config_set_origin(config, param,
                                 "fitted to %.40s, but inseparable from %s; split by nominal ratios", name,
                                 wf_param_table[found->inseparable_from].key);
        else
            wf_config_set_origin(config, param, "fitted to %.60s; the data allow %.3g to %.3g", name,
                                 found->low, found->high);
    }
}

bool power_fit(wf_config *config, power_table *table, term_finding found[WF_TERM_COUNT], wf_error *error) {
    if (table->workloads.count < LEAST_WORKLOADS)
        return wf_fail(error, WF_BAD_INPUT, "%s: a fit needs at least %d workloads, and there are %zu",
                       table->path, LEAST_WORKLOADS, table->workloads.count);
    fitting self = {.design = design_of(table), .folds = WF_MIN(table->workloads.count, FOLD_LIMIT)};
    wf_params models[FOLD_LIMIT + 1];
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok)
    for (size_t curve = 0; curve < self.design.curve_count; curve++)
        ok = try_curve(&self, curve) && ok;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok)
    for (size_t fold = 0; fold <= self.folds; fold++)
        ok = fit_fold(&self, fold, &models[fold]) && ok;
    if (!ok)
        return wf_fail_memory(error);
    wf_config_copy_power(config, NULL);
    config->params = models[self.folds];
    for (unsigned term = 0; term < WF_TERM_COUNT; term++)
        found[term] = finding_of(&self, &config->params, term);
    note_origins(config, &self.design, found);
    return true;
}
