/* A sweep as lines: a benchmark's curve for each config, or one figure a config against the first key. */
#include "plots/plot.h"
#include "run/sweep/study.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sweep_study *study;
    const grid_axis *x_axis; /* NULL where x is the benchmark's own */
    bool in_microseconds;
    bool varies[FIELD_LIMIT]; /* of the benchmark's fields */
    WF_ARRAY(line_point) points;
} drawing;

static const grid_axis *first_swept_axis(const grid *configs, wf_param only) {
    for (const grid_axis *axis = configs->axes.items; axis < configs->axes.items + configs->axes.count;
         axis++)
        if (axis->values.count > 1 && (only == WF_PARAM_COUNT || axis->param == only))
            return axis;
    return NULL;
}

static bool sum_cycles(const char *text, double *cycles, wf_error *error) {
    sheet launches;
    bool ok = launches_parse(&launches, text, error);
    for (size_t i = 0, column = sheet_column(&launches, "cycles"); ok && i < launches.rows.count; i++)
        *cycles += strtod(sheet_cell(&launches.rows.items[i], column), NULL);
    sheet_release(&launches);
    return ok;
}

/* A benchmark's other coordinates and shapes make lines of their own. */
static void name_benchmark_series(const drawing *self, size_t row, line_point *named) {
    const table *points = &self->study->points;
    const benchmark *bench = points->benchmark;
    for (size_t i = 1; i < bench->field_count; i++) {
        size_t used = strlen(named->line);
        if (bench->fields[i].role != FIELD_EFFORT && self->varies[i])
            snprintf(named->line + used, sizeof named->line - used, "%s%s=%s", used ? ", " : "",
                     bench->fields[i].name,
                     field_format(&bench->fields[i], points->rows.items[row].point.values[i]).text);
    }
}

static bool add_point(drawing *self, size_t index, wf_error *error) {
    const sweep_run *run = &self->study->runs.items[index];
    const table *points = &self->study->points;
    wf_params params = grid_params(&self->study->configs, run->config);
    line_point point = {.x = self->x_axis ? wf_param_get(&params, self->x_axis->param)
                                          : points->rows.items[index].point.values[0],
                        .y = run->result};
    snprintf(point.line, sizeof point.line, "%.*s", (int)sizeof point.line - 1,
             grid_describe(&self->study->configs, run->config, self->x_axis).text);
    if (points->benchmark)
        name_benchmark_series(self, index, &point);
    else if (!sum_cycles(run->launches, &point.y, error))
        return false;
    point.y /= self->in_microseconds ? params.gpu_core_clock_mhz : 1;
    return WF_PUSH(self->points, point) || wf_fail_memory(error);
}

static void label_axes(const drawing *self, lines_plot *plot) {
    const benchmark *bench = self->study->points.benchmark;
    plot->y_label = bench                   ? bench->result
                    : self->in_microseconds ? "microseconds of all launches"
                                            : "cycles of all launches";
    if (self->x_axis) {
        const wf_param_info *info = &wf_param_table[self->x_axis->param];
        plot->x_label = info->key;
        plot->x_is_bytes = wf_param_is_size(info);
        plot->x_choices = info->type == WF_TYPE_CHOICE ? info->unit : NULL;
    } else if (bench) {
        plot->x_label = bench->fields[0].name;
        plot->x_is_bytes = strstr(plot->x_label, "_bytes");
    }
}

bool write_sweep_plot(FILE *out, const void *study, wf_error *error) {
    const sweep_study *whole = study;
    const benchmark *bench = whole->points.benchmark;
    drawing self = {.study = whole,
                    .in_microseconds = !bench && first_swept_axis(&whole->configs, WF_P_gpu_core_clock_mhz)};
    for (size_t i = 0; bench && i < bench->field_count; i++)
        self.varies[i] = field_varies(&whole->points, i);
    if (!self.varies[0])
        self.x_axis = first_swept_axis(&whole->configs, WF_PARAM_COUNT);
    bool ok = true;
    for (size_t i = 0; ok && i < whole->runs.count; i++)
        ok = !whole->runs.items[i].is_done || add_point(&self, i, error);
    lines_plot plot = {.title = whole->title, .points = self.points.items, .point_count = self.points.count};
    label_axes(&self, &plot);
    ok = ok && plot_lines(&plot, out, error);
    free(self.points.items);
    return ok;
}
