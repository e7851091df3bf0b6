/* Where a sweep's table, plot and journal go. */
#include "run/sweep/study.h"

#include <libgen.h>
#include <string.h>
#include <strings.h>

typedef struct {
    outputs files;
    char table[NAME_MAX + 1], plot[NAME_MAX + 1];
    journal saved;
} destination;

/* NAME.csv gets NAME.svg beside it, and any other output is a folder for sweep.csv and sweep.svg. */
static bool open_destination(destination *self, const char *output, const word_list *inputs,
                             wf_error *error) {
    path_text folder, file, journal_path;
    snprintf(folder.text, sizeof folder.text, "%s", output);
    file = folder;
    const char *extension = strrchr(output, '.');
    bool names_file = extension && strcasecmp(extension, ".csv") == 0;
    snprintf(self->table, sizeof self->table, "%s", names_file ? basename(file.text) : "sweep.csv");
    snprintf(self->plot, sizeof self->plot, "%.*s.svg", (int)(strlen(self->table) - strlen(".csv")),
             self->table);
    bool ok = outputs_open(&self->files, names_file ? dirname(folder.text) : folder.text, error) &&
              outputs_plan_as(&self->files, self->table, FILE_SWEEP, inputs->items, inputs->count, error) &&
              outputs_plan_as(&self->files, self->plot, FILE_PLOT, inputs->items, inputs->count, error) &&
              outputs_make_folder(&self->files, error);
    snprintf(journal_path.text, sizeof journal_path.text, "%.3800s/.%s.progress", self->files.folder.text,
             self->table);
    return ok && journal_open(&self->saved, journal_path.text, error);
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

static bool run_and_write(sweep_study *study, destination *place, const char *output, const word_list *inputs,
                          const ranks *team, wf_error *error) {
    bool has_files = !is_standard_output(output) && !output_place_of(output).is_stream;
    if ((has_files && !open_destination(place, output, inputs, error)) ||
        !sweep_carry_out(study, team, &place->saved, stderr, error))
        return false;
    if (study->failed_runs == study->runs.count)
        return wf_fail(error, WF_WRONG_RESULT, "every run failed, so nothing was written");
    return (has_files ? write_files(place, study, error)
                      : output_file_as(output, FILE_SWEEP, NULL, 0, write_sweep_table, study, error)) &&
           (!study->failed_runs || wf_fail(error, WF_WRONG_RESULT, "%zu of %zu runs failed, and have no rows",
                                           study->failed_runs, study->runs.count));
}

bool sweep_run_into(sweep_study *self, const char *output, const word_list *inputs, const ranks *team,
                    wf_error *error) {
    destination place = {0};
    bool ok = run_and_write(self, &place, output, inputs, team, error);
    journal_close(&place.saved, ok);
    outputs_close(&place.files);
    return ok;
}
