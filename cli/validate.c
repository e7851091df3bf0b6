/* warpfit validate: reports a config's errors on measurement tables. */
#include "calibrate/fit/base.h"
#include "calibrate/study.h"
#include "cli/command.h"
#include "cli/options/gpu.h"
#include "cli/options/shared.h"
#include "run/tasks/jobs.h"

typedef struct {
    char *output, *config;
    word_list sets;
    double max_error_percent;
    uint64_t jobs;
} command_options;

static const option_info option_table[] = {
    OUTPUT_OPTION(output), CONFIG_OPTION(config),
    SET_OPTION(sets),      MAX_ERROR_OPTION(max_error_percent),
    JOBS_OPTION(jobs),     {0},
};

static bool validate(study *self, const command_options *options, wf_error *error) {
    if (!load_gpu(&self->tuned, options->config, error))
        return false;
    wf_config card = self->tuned;
    base_adopt(&card, options->config, &self->data.device, true);
    return assign_sets(&card, &options->sets, error) && apply_sets(&self->tuned, &options->sets, error) &&
           study_validate(self, &card, options->max_error_percent, error);
}

static bool run(invocation *call, wf_error *error) {
    const command_options *options = call->options;
    if (call->words.count == 0 || !options->config)
        return fail_usage(call, "give the measurements and --config", error);
    study_request tables = {call->words, options->config, options->output,
                            .runner = job_runner_of(&call->team)};
    study validation;
    bool ok = study_open(&validation, &tables, error) && validate(&validation, options, error);
    study_close(&validation);
    return ok;
}

const command validate_command = {
    "validate",
    "DIR_OR_CSV... --config GPU [-o OUT] [--max-error PERCENT]",
    "Simulates the points of measurement tables on a config and reports the errors, without fitting.",
    .options = option_table,
    .options_bytes = sizeof(command_options),
    .run = run,
    .shares_simulations = true,
};
