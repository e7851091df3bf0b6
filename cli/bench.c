/* warpfit bench: simulates a benchmark. */
#include "calibrate/report/listings.h"
#include "calibrate/tables/points.h"
#include "cli/command.h"
#include "cli/options/gpgpusim.h"
#include "cli/options/gpu.h"
#include "cli/options/shared.h"
#include "run/benchmark.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    char *output, *config;
    word_list sets;
    point_choice points;
    observe_options observe;
    uint64_t jobs;
} command_options;

static const option_info option_table[] = {
    OUTPUT_OPTION(output),
    CONFIG_OPTION(config),
    SET_OPTION(sets),
    POINT_OPTIONS(points),
    OBSERVE_OPTIONS(observe),
    JOBS_OPTION(jobs),
    {0},
};

static bool run_points(benchmark_request request, const benchmark *bench, const command_options *options,
                       wf_error *error) {
    table rows = {.benchmark = bench};
    observation_plan observed;
    request.observed = wants_observation(&options->observe) ? &observed : NULL;
    bool ok = add_chosen_points(&rows, &request.config->params, &options->points, error) &&
              plan_observation(&observed, &options->observe, false, error) &&
              run_benchmark(&request, &rows, error);
    free(rows.rows.items);
    return ok;
}

static bool run(invocation *call, wf_error *error) {
    const command_options *options = call->options;
    if (call->words.count == 1 && strcasecmp(call->words.items[0], "list") == 0)
        return output_file(options->output, NULL, 0, write_benchmark_reference, NULL, error);
    if (call->words.count != 1 || !options->config)
        return fail_usage(call, "give one benchmark and --config", error);
    note_gpgpusim_variables(call->command->name, stderr);
    bool is_power = strcasecmp(call->words.items[0], "power") == 0;
    if (is_power && (!is_default_choice(&options->points) || wants_observation(&options->observe)))
        return fail_usage(call, "power has no sweeps, settings or traces", error);
    const benchmark *bench = is_power ? NULL : benchmark_find(call->words.items[0], error);
    wf_config config;
    benchmark_request request = {&config, (unsigned)options->jobs, options->output,
                                 .inputs = WORDS(options->points.table_path, options->config)};
    return (is_power || bench) && load_gpu(&config, options->config, error) &&
           apply_sets(&config, &options->sets, error) &&
           (is_power ? run_power_benchmarks(&request, error) : run_points(request, bench, options, error));
}

const command bench_command = {
    "bench",
    "NAME --config GPU [--at CSV] [--set KEY=VALUE] [-o CSV]",
    "Simulates a sweep of a benchmark, and prints a measurement table.\n"
    "`warpfit bench list` describes the benchmarks, their settings and their sweeps.\n"
    "The name power gives the counts of the power benchmarks.",
    .options = option_table,
    .options_bytes = sizeof(command_options),
    .run = run,
    .first_words = "list power",
    .takes_benchmarks = true,
};
