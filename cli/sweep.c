#include "run/program/results.h"
#include "run/sweep/study.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    outputs files;
    char table[NAME_MAX + 1], plot[NAME_MAX + 1];
    journal kept;
} destination;

static bool read_grid(grid *configs, wf_config *config, const arguments *given, wf_error *error) {
    arguments unchanged = *given;
    unchanged.sets.count = 0;
    if (!load_gpu(config, given->config, error) ||
        (given->wants_power && !find_energies(config, &unchanged, error)))
        return false;
    configs->base = config->params;
    for (size_t i = 0; i < given->sets.count; i++)
        if (!grid_add(configs, given->sets.items[i], error))
            return wf_fail_at(error, "--set: ");
    if (grid_size(configs) < 2)
        return fail_usage(&sweep_command,
                          "give a --set with several values, such as l1d.latency=20,30 or 20:40:5", error);
    return grid_check(configs, error) || wf_fail_at(error, "in one config of the grid, ");
}

/* A table's points are the same for every config, so it is read once. */
static bool add_points_of(sweep_study *self, size_t config, const arguments *given, wf_error *error) {
    table *points = &self->points;
    if (!given->at || config == 0) {
        wf_params params = grid_params(&self->configs, config);
        return add_chosen_points(points, &params, given, error);
    }
    for (size_t i = 0, count = points->rows.count / config; i < count; i++) {
        table_row row = points->rows.items[i];
        if (!WF_PUSH(points->rows, row))
            return wf_fail_memory(error);
    }
    return true;
}

static bool plan_benchmark(sweep_study *self, const arguments *given, wf_error *error) {
    if (given->wants_power)
        return fail_usage(&sweep_command, "--power is for a program", error);
    if (!(self->points.benchmark = benchmark_find(given->words.items[0], error)))
        return wf_fail_at(error, "%s", strchr(given->words.items[0], '/') ? "put -- before a program; " : "");
    for (size_t config = 0; config < grid_size(&self->configs); config++) {
        if (!add_points_of(self, config, given, error))
            return false;
        if (self->points.rows.count / (config + 1) * grid_size(&self->configs) > SWEEP_RUN_LIMIT)
            return wf_fail(
                error, WF_BAD_INPUT, "%zu configs of %zu points each are more than the limit of %d runs",
                grid_size(&self->configs), self->points.rows.count / (config + 1), SWEEP_RUN_LIMIT);
        while (self->runs.count < self->points.rows.count)
            if (!WF_PUSH(self->runs, (sweep_run){.config = config}))
                return wf_fail_memory(error);
    }
    return true;
}

static bool plan_program(sweep_study *self, const arguments *given, wf_error *error) {
    if (given->at || given->sweep || given->withs.count)
        return fail_usage(&sweep_command, "--at, --sweep and --with are for a benchmark", error);
    path_text program, folder;
    linkage linked;
    bool ok = find_program(given->words.items[0], &program, error) &&
              linkage_read(&linked, program.text, error) &&
              command_add(&self->command, realpath(".", folder.text) ? folder.text : ".", error) &&
              (!given->wants_power || command_add(&self->command, "--power", error)) &&
              command_add(&self->command, "--", error);
    for (size_t i = 0; ok && i < given->words.count; i++) {
        sweep_depend_on(self, i ? given->words.items[i] : program.text);
        ok = command_add(&self->command, given->words.items[i], error);
    }
    for (size_t config = 0; ok && config < grid_size(&self->configs); config++)
        ok = WF_PUSH(self->runs, (sweep_run){.config = config}) || wf_fail_memory(error);
    return ok;
}

/* NAME.csv gets NAME.svg beside it, and any other output is a folder for sweep.csv and sweep.svg. */
static bool open_destination(destination *self, const arguments *given, wf_error *error) {
    path_text folder, file, kept;
    snprintf(folder.text, sizeof folder.text, "%s", given->output);
    file = folder;
    const char *extension = strrchr(given->output, '.');
    bool names_file = extension && strcasecmp(extension, ".csv") == 0;
    snprintf(self->table, sizeof self->table, "%s", names_file ? basename(file.text) : "sweep.csv");
    snprintf(self->plot, sizeof self->plot, "%.*s.svg", (int)(strlen(self->table) - strlen(".csv")),
             self->table);
    word_list inputs = {0};
    bool ok =
        WF_PUSH(inputs, given->config) && WF_PUSH(inputs, given->at) && WF_PUSH(inputs, given->energies);
    for (size_t i = 0; ok && i < given->words.count; i++)
        ok = WF_PUSH(inputs, given->words.items[i]);
    ok = (ok || wf_fail_memory(error)) &&
         outputs_open(&self->files, names_file ? dirname(folder.text) : folder.text, error) &&
         outputs_plan_as(&self->files, self->table, FILE_SWEEP, inputs.items, inputs.count, error) &&
         outputs_plan_as(&self->files, self->plot, FILE_PLOT, inputs.items, inputs.count, error) &&
         outputs_make_folder(&self->files, error);
    free(inputs.items);
    snprintf(kept.text, sizeof kept.text, "%.3800s/.%s.progress", self->files.folder.text, self->table);
    return ok && journal_open(&self->kept, kept.text, error);
}

static bool write_files(destination *self, const sweep_study *study, wf_error *error) {
    wf_error not_drawn = {0};
    if (!outputs_write(&self->files, self->table, write_sweep_table, study, error) ||
        !outputs_draw(&self->files, self->plot, write_sweep_plot, study, &not_drawn, error) ||
        !outputs_commit(&self->files, error))
        return false;
    if (not_drawn.status != WF_OK)
        fprintf(stderr, "warpfit: there is no %s: %s\n", self->plot, not_drawn.message);
    fprintf(stderr, "warpfit: wrote %s/%s, %zu runs\n", self->files.folder.text, self->table,
            study->runs.count - study->failed_runs);
    return true;
}

static bool carry_out(sweep_study *study, destination *place, const arguments *given, wf_error *error) {
    bool has_files = !is_standard_output(given->output) && !output_place_of(given->output).is_stream;
    if ((has_files && !open_destination(place, given, error)) ||
        !sweep_carry_out(study, given->team, &place->kept, stderr, error))
        return false;
    if (study->failed_runs == study->runs.count)
        return wf_fail(error, WF_WRONG_RESULT, "every run failed, so nothing was written");
    return (has_files
                ? write_files(place, study, error)
                : output_file_as(given->output, FILE_SWEEP, NULL, 0, write_sweep_table, study, error)) &&
           (!study->failed_runs || wf_fail(error, WF_WRONG_RESULT, "%zu of %zu runs failed, and have no rows",
                                           study->failed_runs, study->runs.count));
}

static bool run(const arguments *given, wf_error *error) {
    bool is_program = given->own_words == 0;
    if (!given->config || given->words.count == 0 || (!is_program && given->words.count > 1))
        return fail_usage(&sweep_command, "give --config, and one benchmark or else -- and a program", error);
    wf_config config;
    sweep_study study = {0};
    destination place = {0};
    sweep_depend_on(&study, "/proc/self/exe");
    bool ok = read_grid(&study.configs, &config, given, error) &&
              (is_program ? plan_program : plan_benchmark)(&study, given, error);
    if (ok) {
        snprintf(study.title, sizeof study.title, "%.64s, simulated on %s", given->words.items[0],
                 config.name);
        table_mark_simulated(&study.points, config.name);
    }
    ok = ok && carry_out(&study, &place, given, error);
    journal_close(&place.kept, ok);
    outputs_close(&place.files);
    sweep_release(&study);
    return ok;
}

const command sweep_command = {
    "sweep",
    "[NAME] --config GPU --set KEY=A,B,C... [-o OUT] [-- PROGRAM ARGS...]",
    "Runs a benchmark or a CUDA program on every combination of the --set values, into one table and a "
    "plot.\n"
    "A value may be a range: 10:40, 10:40:5 or 16KiB:1MiB:x2. OUT is a folder, or a name that ends in .csv.\n"
    "After a kill, the same command goes on where it was.",
    "ocsapwPej",
    .run = run,
    .takes_benchmarks = true,
    .shares_simulations = true,
};
