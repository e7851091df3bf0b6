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

static size_t best_curve(const fitting *self, size_t fold) {
    size_t best = 0;
    for (size_t curve = 1; curve < self->design.curve_count; curve++)
        best = self->losses[fold][curve] < self->losses[fold][best] ? curve : best;
    return best;
}

static bool fit_fold(fitting *self, size_t fold, wf_params *model) {
    size_t best = best_curve(self, fold);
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

double power_mean_error_percent(const power_table *table) {
    double sum = 0;
    FOR_EACH_POWER_ROW (row, table)
        sum += fabs(row->estimate.watts / row->watts - 1);
    return 100 * sum / (double)table->rows.count;
}

static finding finding_of_term(const fitting *self, const wf_params *model, unsigned term) {
    size_t feature = self->design.feature_of[term];
    finding found = {.status = FINDING_NOT_DETERMINED,
                     .low = -INFINITY,
                     .high = INFINITY,
                     .curve = basename(self->design.table->path),
                     .other = WF_PARAM_COUNT};
    if (feature == NO_FEATURE)
        return found;
    double value = wf_param_get(model, WF_FIRST_TERM + term), nominal = wf_term_table[term].nominal;
    /* A range that reaches zero does not show that the term draws anything. */
    found.low = self->lows[feature] > 0 ? fmin(rounded(self->lows[feature] * nominal), value) : -INFINITY;
    found.high = fmax(rounded(self->highs[feature] * nominal), value);
    for (unsigned other = WF_TERM_COUNT; other-- > 0;)
        if (other != term && self->design.feature_of[other] == feature)
            found.other = WF_FIRST_TERM + other;
    found.status = found.other != WF_PARAM_COUNT
                       ? FINDING_INSEPARABLE
                       : status_of_range(&found, WF_FIRST_TERM + term, value, false);
    return found;
}

/* The range is that of the grid's curves whose loss is within a tenth of the best. One that reaches the end
 * of the grid is open there. */
static finding finding_of_voltage(const fitting *self, const wf_params *model, wf_param param) {
    const double *losses = self->losses[self->folds];
    double allowed = 1.1 * losses[best_curve(self, self->folds)], least = INFINITY, most = -INFINITY;
    finding found = {.low = INFINITY, .high = -INFINITY, .curve = basename(self->design.table->path)};
    for (size_t curve = 0; curve < self->design.curve_count; curve++) {
        wf_params tried = design_gpu_with(&self->design, curve);
        double value = wf_param_get(&tried, param);
        least = fmin(least, value);
        most = fmax(most, value);
        found.low = losses[curve] <= allowed ? fmin(found.low, value) : found.low;
        found.high = losses[curve] <= allowed ? fmax(found.high, value) : found.high;
    }
    found.low = found.low > least ? found.low : -INFINITY;
    found.high = found.high < most ? found.high : INFINITY;
    found.status = status_of_range(&found, param, wf_param_get(model, param), false);
    return found;
}

static wf_origin unseen_origin(const char *reason, const char *table_name) {
    wf_origin origin = wf_origin_make(WF_ASSUMED, "%s %s", table_name, reason);
    origin.remark = WF_REMARK_UNSEEN;
    return origin;
}

static wf_origin origin_of_voltage(const fitting *self, const wf_params *model, wf_param param,
                                   bool is_matched) {
    const power_design *design = &self->design;
    const char *name = basename(design->table->path);
    bool is_of_core = param <= WF_P_power_rise_per_ghz;
    if (!(is_of_core ? design->has_core_curve : design->has_memory_curve))
        return unseen_origin("has too few clocks", name);
    if (is_of_core && design->table->has.volts)
        return wf_origin_make(WF_STATED, "in %s, as a line through its volts", name);
    if (param == WF_P_power_memory_knee_mhz)
        return wf_origin_make(WF_ASSUMED, "any rise starts at the lowest memory clock of %s", name);
    finding found = finding_of_voltage(self, model, param);
    if (!is_matched)
        mark_unmatched(&found);
    return origin_of_finding(&found);
}

/* A clock that the table lacks is the base's, and so is the range of it that the fit saw. */
static wf_origin origin_of_extent(const wf_config *config, const power_table *table, wf_param param) {
    if ((param == WF_P_power_least_mhz || param == WF_P_power_most_mhz) && table->takes_core_clock)
        return wf_origin_make(WF_ASSUMED, "as gpu.core_clock_mhz");
    if ((param == WF_P_power_least_memory_mhz || param == WF_P_power_most_memory_mhz) &&
        table->takes_memory_clock)
        return wf_origin_make(WF_ASSUMED, "as dram.clock_mhz");
    if (wf_param_get(&config->params, param) == wf_param_table[param].initial)
        return wf_origin_make(WF_ASSUMED, WF_DEFAULT_SOURCE);
    return wf_origin_make(WF_STATED, "in %s", basename(table->path));
}

/* What the table does not count itself, the config's size and clocks stand in for. */
static void mark_borrowed_scale(const wf_config *config, const power_table *table, unsigned term,
                                finding *found) {
    wf_component component = wf_term_table[term].component;
    bool is_share = component >= WF_FIRST_EVENT && table->has_utilisations;
    bool is_of_dram = wf_component_table[component].area == WF_AREA_DRAM;
    if (is_share || component == WF_IDLE_SMS || component == WF_SM_CLOCK)
        mark_if_scale_is_borrowed(found, config, is_of_dram ? WF_P_dram_bus_bits : WF_P_gpu_sm_count);
    if (table->takes_core_clock &&
        (is_share ? !is_of_dram : component == WF_CHIP_CLOCK || component == WF_SM_CLOCK))
        mark_if_scale_is_borrowed(found, config, WF_P_gpu_core_clock_mhz);
    if (table->takes_memory_clock && (is_share ? is_of_dram : component == WF_MEMORY_CLOCK))
        mark_if_scale_is_borrowed(found, config, WF_P_dram_clock_mhz);
}

static void judge(const fitting *self, wf_config *config, finding *found) {
    const power_table *table = self->design.table;
    bool is_matched = power_mean_error_percent(table) <= MATCH_PERCENT;
    for (wf_param param = WF_FIRST_POWER_PARAM; param < WF_FIRST_TERM; param++)
        wf_config_put_origin(config, param,
                             param <= WF_P_power_memory_rise_per_ghz
                                 ? origin_of_voltage(self, &config->params, param, is_matched)
                                 : origin_of_extent(config, table, param));
    for (unsigned term = 0; term < WF_TERM_COUNT; term++) {
        found[term] = finding_of_term(self, &config->params, term);
        bool has_twin = found[term].status == FINDING_INSEPARABLE;
        if (!is_matched)
            mark_unmatched(&found[term]);
        mark_borrowed_scale(config, table, term, &found[term]);
        wf_origin origin = found[term].status == FINDING_NOT_DETERMINED
                               ? unseen_origin("never shows it, so it keeps its nominal ratio to the others",
                                               found[term].curve)
                               : origin_of_finding(&found[term]);
        /* An estimate goes by this remark to tell whether the fit split two terms. */
        if (has_twin || origin.remark == WF_REMARK_INSEPARABLE)
            origin.remark = has_twin ? WF_REMARK_INSEPARABLE : WF_NO_REMARK;
        wf_config_put_origin(config, WF_FIRST_TERM + term, origin);
    }
}

bool power_fit(wf_config *config, power_table *table, finding found[WF_TERM_COUNT], wf_error *error) {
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
    config->params = models[self.folds];
    judge(&self, config, found);
    return true;
}
