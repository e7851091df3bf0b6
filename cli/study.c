#include "cli/study.h"

#include <stdlib.h>

static bool plan_outputs(study *self, const arguments *given, bool is_fit, wf_error *error) {
    word_list inputs = {0};
    bool ok = WF_PUSH(inputs, given->base) && WF_PUSH(inputs, given->config);
    for (size_t i = 0; ok && i < self->data.paths.count; i++)
        ok = WF_PUSH(inputs, self->data.paths.items[i]);
    ok = (ok || wf_fail_memory(error)) && outputs_open(&self->files, given->output, error) &&
         report_plan(&self->files, &self->data, is_fit, inputs.items, inputs.count, error);
    free(inputs.items);
    return ok;
}

bool study_open(study *self, const arguments *given, bool is_fit, wf_error *error) {
    *self = (study){0};
    if (!measurements_read(&self->data, given->words.items, given->words.count, error) ||
        (given->output && !plan_outputs(self, given, is_fit, error)))
        return false;
    self->shown = progress_start(stderr, 2 * sample_count(&self->data));
    self->runner = simulation_create(given->team, &self->data.programs, &self->shown);
    return self->runner || wf_fail_memory(error);
}

void study_close(study *self) {
    progress_finish(&self->shown);
    simulation_free(self->runner);
    outputs_close(&self->files);
    measurements_release(&self->data);
}

bool study_simulate(study *self, bool is_tuned, wf_error *error) {
    progress_stage(&self->shown, sample_count(&self->data), "every point, on the %s",
                   is_tuned ? "config" : "base");
    return simulate_samples(&self->data, is_tuned ? &self->tuned.params : &self->base.params, is_tuned,
                            self->runner, error);
}

bool study_report(study *self, const arguments *given, const findings *found, wf_error *error) {
    report result = {.data = &self->data,
                     .base = &self->base,
                     .tuned = &self->tuned,
                     .found = found,
                     .files = &self->files};
    if (given->output && !(report_write(&result, error) && outputs_commit(&self->files, error)))
        return false;
    double seconds = progress_finish(&self->shown);
    report_print_summary(&result, stdout);
    fflush(stdout);
    if (result.plot_failure.status != WF_OK)
        fprintf(stderr, "warpfit: %s, so there are no plots; everything else was written\n",
                result.plot_failure.message);
    fprintf(stderr, "%zu points simulated in %.1f s", simulation_count(self->runner), seconds);
    fprintf(stderr, given->output ? "; see %s/report.html\n" : "\n", given->output);
    return true;
}
