#include "calibrate/outputs.h"
#include "calibrate/power/report.h"
#include "calibrate/tables/measurements.h"
#include "cli/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { FIT, ESTIMATE, VALIDATE } action;

typedef struct {
    action wanted;
    word_list tables, device_paths, inputs; /* the first two own their paths */
    device_facts device;
    wf_config config;
    power_table table;
    finding found[WF_TERM_COUNT];
} power_study;

/* Folders may be of other clocks, so the first one's facts are taken, and the others only compared. */
static bool read_device(power_study *self, const char *folder, wf_error *error) {
    char *path = NULL;
    if (asprintf(&path, "%s/device.csv", folder) < 0 || !WF_PUSH(self->device_paths, path))
        return wf_fail_memory(error);
    if (access(path, F_OK) != 0)
        return true;
    sheet cells;
    device_facts facts = {0};
    bool ok = sheet_read(&cells, path, is_device_column, error) &&
              device_facts_from_sheet(&facts, &cells, error) &&
              device_facts_check_same_card(&self->device, &facts, error);
    if (!self->device.path)
        self->device = facts;
    sheet_release(&cells);
    return ok;
}

/* A folder stands for its power.csv, as `measure` and `import` write it. */
static bool find_tables(power_study *self, const arguments *given, wf_error *error) {
    for (size_t i = 1; i < given->words.count; i++) {
        struct stat facts;
        char *word = given->words.items[i], *path = NULL;
        bool is_folder = stat(word, &facts) == 0 && S_ISDIR(facts.st_mode);
        if (asprintf(&path, "%s%s", word, is_folder ? "/power.csv" : "") < 0 ||
            !WF_PUSH(self->tables, path) || !WF_PUSH(self->inputs, path))
            return wf_fail_memory(error);
        if (is_folder && !read_device(self, word, error))
            return false;
    }
    return WF_PUSH(self->inputs, self->wanted == FIT ? given->base : given->config) || wf_fail_memory(error);
}

static bool load_model(power_study *self, const arguments *given, wf_error *error) {
    bool ok = self->wanted == FIT ? load_base(&self->config, given->base, &self->device, true, error)
                                  : load_gpu(&self->config, given->config, error);
    return ok && apply_sets(&self->config, given, error) &&
           (self->wanted == FIT || find_energies(&self->config, given, error));
}

static bool spares_timing_fit(const char *folder, wf_error *error) {
    path_text path;
    snprintf(path.text, sizeof path.text, "%s/parameters.csv", folder);
    return access(path.text, F_OK) != 0 ||
           wf_fail(error, WF_BAD_INPUT,
                   "%s holds the gpu.ini of `warpfit fit`; give that as --base, and choose another folder",
                   folder);
}

static bool estimate(power_study *self, wf_error *error) {
    if (self->wanted == FIT)
        return power_fit(&self->config, &self->table, self->found, error);
    if (!power_table_covers(&self->table, &self->config, error))
        return false;
    FOR_EACH_POWER_ROW (row, &self->table)
        power_row_estimate(row, &self->config.params);
    return true;
}

/* The source of the mean watts is "in TABLE", or "of TABLE" in a file of release 0.1. */
static bool was_fitted_to(const wf_config *config, const char *table_name) {
    wf_origin origin = wf_config_origin(config, WF_P_power_mean_watts);
    const char *space = strchr(origin.source, ' ');
    return space && strcmp(space + 1, table_name) == 0;
}

static void print_cautions(const power_study *self) {
    const power_table *data = &self->table;
    size_t extrapolated = 0;
    FOR_EACH_POWER_ROW (row, data)
        extrapolated += row->is_extrapolated;
    if (extrapolated)
        fprintf(stderr, "warpfit: %zu rows are extrapolated: their clocks are outside those of the fit\n",
                extrapolated);
    if (data->throttled_rows)
        fprintf(stderr, "warpfit: %zu throttled rows were left out\n", data->throttled_rows);
    if (data->needs_watts && !is_measured_source(data->source))
        fprintf(stderr, "warpfit: the watts of %s were not measured on a card\n", data->path);
    if (self->wanted == VALIDATE && was_fitted_to(&self->config, basename(data->path)))
        fprintf(stderr,
                "warpfit: the energies were fitted to a table named %s; if it is this one, these are "
                "training errors\n",
                basename(data->path));
}

/* With no report, it only finds out whether the files could be written. */
static bool write_files(const power_study *self, const power_report *report, const char *folder,
                        wf_error *error) {
    bool has_watts = self->table.has.watts;
    bool has_clocks = false;
    FOR_EACH_POWER_ROW (row, &self->table)
        has_clocks |= row->done.core_mhz != self->table.rows.items[0].done.core_mhz;
    const planned_output files[] = {
        {"gpu.ini", write_ini, &self->config, self->wanted == FIT},
        {"energies.csv", write_energies, report, self->wanted == FIT},
        {"power-errors.csv", write_power_errors, report, self->wanted != ESTIMATE},
        {"estimates.csv", write_estimates, report, true},
        {"estimates.svg", plot_estimates, report, has_watts && self->wanted != ESTIMATE},
        {"breakdown.svg", plot_breakdown, report, true},
        {"clocks.svg", plot_clocks, report, has_clocks},
    };
    return (report ? output_folder : output_folder_check)(folder, files, WF_COUNT(files), self->inputs.items,
                                                          self->inputs.count, error);
}

static bool report_on(const power_study *self, const arguments *given, wf_error *error) {
    power_report report = {&self->table, &self->config, self->wanted == FIT ? self->found : NULL};
    print_cautions(self);
    if (given->output && !write_files(self, &report, given->output, error))
        return false;
    if (self->wanted == ESTIMATE)
        return given->output || output_file(NULL, NULL, 0, write_estimates, &report, error);
    print_power_summary(&report, stdout);
    double mean_percent = power_errors_of(&self->table).mean_percent;
    return !(mean_percent > given->max_error_percent) ||
           wf_fail(error, WF_WRONG_RESULT, "the mean error of %.2f%% is over --max-error %g", mean_percent,
                   given->max_error_percent);
}

static bool run(const arguments *given, wf_error *error) {
    int wanted =
        given->words.count < 2 ? -1 : wf_choice_index("fit|estimate|validate", given->words.items[0]);
    if (wanted < 0)
        return fail_usage(&power_command, "give fit, estimate or validate, and a table", error);
    if (wanted == FIT ? !given->output || given->config || given->energies : !given->config || given->base)
        return fail_usage(&power_command,
                          wanted == FIT ? "fit takes -o, and its GPU as --base" : "give the GPU as --config",
                          error);
    power_study self = {.wanted = (action)wanted,
                        .table = {.gpu = &self.config.params,
                                  .card = &self.config,
                                  .needs_own_clock = wanted == FIT,
                                  .needs_watts = wanted != ESTIMATE}};
    bool ok = (wanted != FIT || spares_timing_fit(given->output, error)) &&
              find_tables(&self, given, error) && load_model(&self, given, error);
    for (size_t i = 0; ok && i < self.tables.count; i++)
        ok = power_table_read(&self.table, self.tables.items[i], error);
    ok = ok && (!given->output || write_files(&self, NULL, given->output, error)) && estimate(&self, error) &&
         report_on(&self, given, error);
    power_table_release(&self.table);
    for (size_t i = 0; i < self.tables.count; i++)
        free(self.tables.items[i]);
    free(self.tables.items);
    free(self.inputs.items);
    for (size_t i = 0; i < self.device_paths.count; i++)
        free(self.device_paths.items[i]);
    free(self.device_paths.items);
    return ok;
}

const command power_command = {
    "power",
    "fit TABLE... -o OUT [--base GPU] | estimate TABLE... --config GPU | validate TABLE... --config GPU",
    "fit gives the base GPU energies that match a table's watts, and reports its error on workloads held "
    "out.\n"
    "estimate prints the watts of each row, by component. validate compares them with the table's.\n"
    "With -o each writes its tables and plots there. A folder stands for its power.csv and device.csv.",
    "obcsem",
    .run = run,
    .first_words = "fit estimate validate",
};
