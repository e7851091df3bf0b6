/* A sweep as one table: a column for each key, and then the rows of `bench` or of `run --stats`. A run that
 * failed has no row. */
#include "run/sweep/study.h"

#include <string.h>

static void write_keys(FILE *out, const grid *configs) {
    for (size_t i = 0; i < configs->axes.count; i++)
        fprintf(out, "%s,", wf_param_table[configs->axes.items[i].param].key);
}

static void write_values(FILE *out, const grid *configs, size_t config) {
    wf_params params = grid_params(configs, config);
    for (size_t i = 0; i < configs->axes.count; i++)
        fprintf(out, "%s,", wf_param_format(&params, configs->axes.items[i].param).text);
}

static void write_points(FILE *out, const sweep_study *self) {
    const benchmark *bench = self->points.benchmark;
    write_source_line(self->points.source, out);
    write_keys(out, &self->configs);
    for (size_t i = 0; i < bench->field_count; i++)
        fprintf(out, "%s,", bench->fields[i].name);
    fprintf(out, "%s\n", bench->result);
    for (size_t run = 0; run < self->runs.count; run++) {
        if (!self->runs.items[run].is_done)
            continue;
        write_values(out, &self->configs, self->runs.items[run].config);
        for (size_t i = 0; i < bench->field_count; i++)
            fprintf(out, "%s,",
                    field_format(&bench->fields[i], self->points.rows.items[run].point.values[i]).text);
        fprintf(out, "%.6g\n", self->runs.items[run].result);
    }
}

static void write_launches(FILE *out, const sweep_study *self) {
    bool has_header = false;
    for (const sweep_run *run = self->runs.items; run < self->runs.items + self->runs.count; run++) {
        for (const char *line = run->launches, *end = NULL; line && (end = strchr(line, '\n'));
             line = end + 1) {
            bool is_header = line == run->launches;
            if (is_header && has_header)
                continue;
            if (is_header)
                write_keys(out, &self->configs);
            else
                write_values(out, &self->configs, run->config);
            fwrite(line, 1, (size_t)(end + 1 - line), out);
            has_header = true;
        }
    }
}

bool write_sweep_table(FILE *out, const void *study, wf_error *error) {
    (void)error;
    const sweep_study *self = study;
    (self->points.benchmark ? write_points : write_launches)(out, self);
    return true;
}
