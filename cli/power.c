/* warpfit power: fits energies to watts, and estimates watts from counts. */
#include "calibrate/power/study.h"
#include "cli/command.h"
#include "cli/options/gpu.h"
#include "cli/options/shared.h"

typedef struct {
    char *output, *config, *base, *energies;
    word_list sets;
    double max_error_percent;
} command_options;

static const option_info option_table[] = {
    OUTPUT_OPTION(output),
    CONFIG_OPTION(config),
    BASE_OPTION(base),
    SET_OPTION(sets),
    MAX_ERROR_OPTION(max_error_percent),
    ENERGIES_OPTION(energies),
    {0},
};

static bool load_model(power_study *self, const command_options *options, wf_error *error) {
    wf_config *config = &self->config;
    if (self->action == POWER_FIT)
        return load_base(config, options->base, &self->device, true, error) &&
               apply_sets(config, &options->sets, error);
    return load_gpu(config, options->config, error) && apply_sets(config, &options->sets, error) &&
           find_energies(config, options->energies, &options->sets, error);
}

static bool run(invocation *call, wf_error *error) {
    const command_options *options = call->options;
    int action = call->words.count < 2 ? -1 : wf_choice_index(POWER_ACTION_NAMES, call->words.items[0]);
    if (action < 0)
        return fail_usage(call, "give fit, estimate or validate, and a table", error);
    if (action == POWER_FIT && (!options->output || options->config || options->energies))
        return fail_usage(call, "fit takes -o, and its GPU as --base", error);
    if (action != POWER_FIT && (!options->config || options->base))
        return fail_usage(call, "give the GPU as --config", error);
    word_list tables = words_after_first(&call->words);
    char *gpu_name = action == POWER_FIT ? options->base : options->config;
    power_study study;
    bool ok = power_study_open(&study, (power_action)action, &tables, gpu_name, options->output, error) &&
              load_model(&study, options, error) &&
              power_study_run(&study, options->max_error_percent, error);
    power_study_close(&study);
    return ok;
}

const command power_command = {
    "power",
    "fit TABLE... -o OUT [--base GPU] | estimate TABLE... --config GPU | validate TABLE... --config GPU",
    "fit gives the base GPU energies that match a table's watts, and reports its error on workloads held "
    "out.\n"
    "estimate prints the watts of each row, by component. validate compares them with the table's.\n"
    "With -o each writes its tables and plots there. A folder stands for its power.csv and device.csv.",
    .options = option_table,
    .options_bytes = sizeof(command_options),
    .run = run,
    .first_words = "fit estimate validate",
};
