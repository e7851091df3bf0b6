#include "calibrate/fit/base.h"
#include "cli/study.h"

static bool check_errors(const measurements *data, double max_error_percent, wf_error *error) {
    FOR_EACH_CURVE (source, data) {
        double mean = accuracy_of(source, true).mape_percent;
        if (mean > max_error_percent)
            return wf_fail(error, WF_WRONG_RESULT,
                           "%s is off by %.3g%%, which is more than --max-error, %g%%", source->name, mean,
                           max_error_percent);
    }
    return true;
}

/* Peaks come from the tables' own facts alone, since the config is what is in question. */
static bool check_peaks(const measurements *data, wf_error *error) {
    wf_config card;
    wf_config_init(&card);
    device_facts_apply(&data->device, &card);
    return measurements_check_peaks(data, &card, error);
}

/* The config's clock will do only if the config is of the tables' card. */
static bool check_clock(const study *self, const arguments *given, wf_error *error) {
    wf_config card = self->tuned;
    base_adopt(&card, given->config, &self->data.device, true);
    for (size_t i = 0; i < given->sets.count; i++)
        if (!wf_config_set(&card, given->sets.items[i], "stated with --set", error))
            return wf_fail_at(error, "--set: ");
    return measurements_check_clock(&self->data, &card, false, error);
}

static bool validate(study *self, const arguments *given, wf_error *error) {
    if (!load_gpu(&self->tuned, given->config, error) || !check_peaks(&self->data, error) ||
        !check_clock(self, given, error) || !apply_sets(&self->tuned, given, error))
        return false;
    /* The baseline is what a fit would have started from. */
    const device_facts *device = &self->data.device;
    const wf_params *stating =
        device->is_stated[WF_P_gpu_compute_capability] ? &device->values : &self->tuned.params;
    if (!wf_config_load(&self->base, wf_builtin_for(stating->gpu_compute_capability), error))
        return false;
    device_facts_apply(device, &self->base);
    measurements_use_cycles(&self->data, self->tuned.params.gpu_core_clock_mhz);
    FOR_EACH_CURVE (source, &self->data)
        for (size_t i = 0; i < source->samples.count; i++)
            source->samples.items[i].is_held_out = true;
    return study_simulate(self, true, error) && study_simulate(self, false, error) &&
           study_report(self, given, NULL, error) &&
           check_errors(&self->data, given->max_error_percent, error);
}

static bool run(const arguments *given, wf_error *error) {
    if (given->words.count == 0 || !given->config)
        return fail_usage(&validate_command, "give the measurements and --config", error);
    study state;
    bool ok = study_open(&state, given, false, error) && validate(&state, given, error);
    study_close(&state);
    return ok;
}

const command validate_command = {
    "validate",
    "DIR_OR_CSV... --config GPU [-o OUT] [--max-error PERCENT]",
    "Simulates the points of measurement tables on a config and reports the errors, without fitting.",
    "ocsmj",
    .run = run,
    .shares_simulations = true,
};
