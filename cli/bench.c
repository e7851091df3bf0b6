#include "calibrate/measure/power_survey.h"
#include "calibrate/outputs.h"
#include "calibrate/signals.h"
#include "calibrate/simulation.h"
#include "calibrate/tables/table.h"
#include "cli/gpgpusim.h"
#include "cli/observing.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static bool simulate(table *rows, const wf_config *config, unsigned threads, wf_error *error) {
    progress shown = progress_start(stderr, (double)rows->rows.count);
    ranks alone = ranks_alone(threads);
    simulation *runner = simulation_create(&alone, NULL, &shown);
    job *jobs = calloc(rows->rows.count + 1, sizeof *jobs);
    bool ok = (runner && jobs) || wf_fail_memory(error);
    progress_stage(&shown, (double)rows->rows.count, "%zu points of %s", rows->rows.count,
                   rows->benchmark->name);
    for (size_t i = 0; ok && i < rows->rows.count; i++)
        jobs[i] = (job){rows->benchmark, &rows->rows.items[i].point, &config->params, 0};
    ok = ok && simulation_run(runner, jobs, rows->rows.count, error);
    for (size_t i = 0; ok && i < rows->rows.count; i++)
        rows->rows.items[i].result = jobs[i].result;
    progress_finish(&shown);
    free(jobs);
    simulation_free(runner);
    return ok;
}

/* An observed sweep runs one point after another. */
static bool observe_rows(table *rows, const wf_params *params, recording *wanted, wf_error *error) {
    recorder *watching = recorder_open(wanted);
    if (!watching)
        return wf_fail_memory(error);
    recorder_stop_on(watching, signals_held());
    bool ok = true;
    size_t done = 0;
    while (ok && done < rows->rows.count) {
        table_row *row = &rows->rows.items[done];
        target *where = observed_target(params, NULL, recorder_observer(watching), error);
        ok = where && benchmark_run(rows->benchmark, where, &row->point, &row->result, error);
        done += ok;
        if (where)
            where->close(where);
    }
    rows->rows.count = done;
    recorder_close(watching);
    return ok || wanted->has_stopped;
}

/* Ctrl-C stops the simulation, but ends this process only once the traces are closed. */
static bool record_rows(table *rows, const wf_params *params, recording *wanted, wf_error *error) {
    signal_hold hold = signals_hold();
    recording_begin(wanted);
    bool ok = observe_rows(rows, params, wanted, error);
    if (!ok || *signals_held())
        recording_end(wanted);
    signals_release(&hold);
    return ok;
}

static bool claim_outputs(recording *wanted, const arguments *given, const word_list *inputs,
                          wf_error *error) {
    output_claims claims = {.inputs = inputs->items, .input_count = inputs->count};
    bool ok = claim_file(&claims, given->output ? given->output : "-", FILE_SIMULATED_TABLE, error) &&
              (!is_observing(given) || observing_plan(wanted, given, &claims, error));
    free(claims.places.items);
    return ok;
}

static bool run_rows(table *rows, const wf_config *config, const arguments *given, wf_error *error) {
    const word_list inputs = {(char *[]){given->at, given->config}, 2, 2};
    recording wanted = {0};
    table_mark_simulated(rows, config->name);
    return claim_outputs(&wanted, given, &inputs, error) &&
           (is_observing(given) ? record_rows(rows, &config->params, &wanted, error)
                                : simulate(rows, config, given->jobs, error)) &&
           output_file_as(given->output, FILE_SIMULATED_TABLE, NULL, 0, write_table, rows, error) &&
           (!is_observing(given) || observing_finish(&wanted, given, config->name, &inputs, error));
}

static bool write_list(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    for (const benchmark *const *next = all_benchmarks; *next; next++) {
        fprintf(out,
                "%s## %s\n\n%s. The result is `%s`.\n\n| Column or setting | Default | Meaning "
                "|\n|---|---|---|\n",
                next == all_benchmarks ? "" : "\n", (*next)->name, (*next)->help, (*next)->result);
        for (const field *own = (*next)->fields; own < (*next)->fields + (*next)->field_count; own++) {
            fprintf(out, "| `%s` | %s | %s", own->name,
                    own == (*next)->fields ? "" : field_format(own, own->initial).text, own->help);
            for (unsigned i = 0; own->choices && i <= (unsigned)own->max; i++)
                fprintf(out, "%s`%s`", i ? ", " : ": ", field_format(own, i).text);
            fputs(" |\n", out);
        }
        fputc('\n', out);
        for (const sweep *own = (*next)->sweeps; own < (*next)->sweeps + (*next)->sweep_count; own++)
            fprintf(out, "- `--sweep %s`: %s%s\n", own->name, own->help,
                    own->is_measured ? "" : " (`measure` leaves it out)");
    }
    return true;
}

static bool run_power_loads(const arguments *given, wf_error *error) {
    if (given->at || given->sweep || given->withs.count || is_observing(given))
        return fail_usage(&bench_command, "power has no sweeps, settings or traces", error);
    wf_config config;
    power_survey survey = {0};
    bool ok =
        load_gpu(&config, given->config, error) && apply_sets(&config, given, error) &&
        claim_outputs(NULL, given, &(word_list){(char *[]){given->config}, 1, 1}, error) &&
        survey_simulated_power(&survey, &config, given->jobs, stderr, error) &&
        output_file_as(given->output, FILE_SIMULATED_TABLE, NULL, 0, write_power_survey, &survey, error);
    free(survey.loads.items);
    return ok;
}

static bool run(const arguments *given, wf_error *error) {
    if (given->words.count == 1 && strcasecmp(given->words.items[0], "list") == 0)
        return output_file(given->output, NULL, 0, write_list, NULL, error);
    if (given->words.count != 1 || !given->config)
        return fail_usage(&bench_command, "give one benchmark and --config", error);
    note_gpgpusim_variables(bench_command.name, stderr);
    if (strcasecmp(given->words.items[0], "power") == 0)
        return run_power_loads(given, error);
    const benchmark *chosen = benchmark_find(given->words.items[0], error);
    wf_config config;
    table rows = {.benchmark = chosen};
    bool ok = chosen && load_gpu(&config, given->config, error) && apply_sets(&config, given, error) &&
              add_chosen_points(&rows, &config.params, given, error);
    /* A fit needs the clock to turn these results into cycles. */
    if (ok && is_in_real_time(chosen))
        rows.clock_mhz = config.params.gpu_core_clock_mhz;
    ok = ok && run_rows(&rows, &config, given, error);
    free(rows.rows.items);
    return ok;
}

const command bench_command = {
    "bench",
    "NAME --config GPU [--at CSV] [--set KEY=VALUE] [-o CSV]",
    "Simulates a sweep of a benchmark, and prints a measurement table.\n"
    "`warpfit bench list` describes the benchmarks, their settings and their sweeps.\n"
    "The name power gives the counts of the power benchmarks.",
    "ocsapwj" OBSERVING_OPTIONS,
    .run = run,
    .first_words = "list power",
    .takes_benchmarks = true,
};
