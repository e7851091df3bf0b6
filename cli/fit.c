#include "cli/study.h"

#include <stdlib.h>
#include <string.h>

static bool apply_fixes(wf_config *config, const arguments *given, findings *found, wf_error *error) {
    for (size_t i = 0; i < given->fixes.count; i++) {
        const char *fix = given->fixes.items[i];
        char key[128];
        snprintf(key, sizeof key, "%.*s", (int)strcspn(fix, "="), fix);
        wf_param param = 0;
        if (!wf_param_find(wf_trim(key), &param, error) ||
            (strchr(fix, '=') && !wf_config_set(config, fix, "stated with --fix", error)))
            return wf_fail_at(error, "--fix: ");
        found->of[param].status = FINDING_FIXED;
    }
    return true;
}

static bool read_frees(fit_request *request, const arguments *given, const findings *found, wf_error *error) {
    if (given->frees.count && request->data->programs.count == 0)
        return wf_fail(
            error, WF_BAD_INPUT,
            "--free is for a table of your own kernels (command, kernel, cycles), and none was given");
    if (given->frees.count > STAGE_PARAM_LIMIT)
        return wf_fail(error, WF_BAD_INPUT, "--free names %zu parameters, but the limit is %d",
                       given->frees.count, STAGE_PARAM_LIMIT);
    bool is_named[WF_PARAM_COUNT] = {0};
    for (size_t i = 0; i < given->frees.count; i++) {
        wf_param param = 0;
        if (!wf_param_find(given->frees.items[i], &param, error))
            return wf_fail_at(error, "--free: ");
        if (found->of[param].status == FINDING_FIXED || wf_param_table[param].type == WF_TYPE_LIST)
            return wf_fail(error, WF_BAD_INPUT, "--free: %s %s", wf_param_table[param].key,
                           wf_param_table[param].type == WF_TYPE_LIST ? "is a list, which cannot be fitted"
                                                                      : "is also given with --fix");
        if (!is_named[param] && !WF_PUSH(request->for_kernels, param))
            return wf_fail_memory(error);
        is_named[param] = true;
    }
    return true;
}

/* Every reported figure comes from the values as gpu.ini holds them. */
static bool reload(wf_config *config, wf_error *error) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return wf_fail_memory(error);
    wf_config_write_ini(config, out);
    bool ok = (fclose(out) == 0 || wf_fail_memory(error)) && wf_config_parse(config, text, "gpu.ini", error);
    free(text);
    return ok;
}

/* A value's origin depends on whether its curve is matched, so the configs are written last. */
static bool judge_and_write(study *self, findings *found, wf_error *error) {
    judge_fit(&self->tuned, &self->base, &self->data, found);
    return outputs_write(&self->files, "gpu.ini", write_ini, &self->tuned, error) &&
           outputs_write(&self->files, "gpgpusim.config", write_export, &self->tuned, error);
}

static bool fit(study *self, fit_request *request, const arguments *given, wf_error *error) {
    findings found = {0};
    if (!load_base(&self->base, given->base, &self->data.device, false, error) ||
        !apply_fixes(&self->base, given, &found, error) || !apply_sets(&self->base, given, error) ||
        !read_frees(request, given, &found, error) ||
        !measurements_check_peaks(&self->data, &self->base, error) ||
        !measurements_check_clock(&self->data, &self->base, true, error))
        return false;
    measurements_use_cycles(&self->data, self->base.params.gpu_core_clock_mhz);
    if (!split_samples(request, given->seed))
        return wf_fail_memory(error);
    self->shown.planned += fit_planned_points(request);
    self->tuned = self->base;
    return study_simulate(self, false, error) &&
           fit_config(&self->tuned, request, self->runner, &self->shown, &found, error) &&
           reload(&self->tuned, error) && study_simulate(self, true, error) &&
           judge_and_write(self, &found, error) && study_report(self, given, &found, error);
}

static bool run(const arguments *given, wf_error *error) {
    if (given->words.count == 0 || !given->output)
        return fail_usage(&fit_command, "give the measurements and -o", error);
    study state;
    fit_request request = {.data = &state.data};
    bool ok = study_open(&state, given, true, error) && fit(&state, &request, given, error);
    free(request.for_kernels.items);
    study_close(&state);
    return ok;
}

const command fit_command = {
    "fit",
    "DIR_OR_CSV... -o OUT [--base GPU] [--fix KEY[=VALUE]] [--free KEY] [--seed N] [--jobs N]",
    "Fits a config to measurement tables. Writes gpu.ini, gpgpusim.config, parameters.csv, errors.csv, "
    "report.html,\n"
    "and a CSV and an SVG for each curve.",
    "obsfFrj",
    .run = run,
    .shares_simulations = true,
};
