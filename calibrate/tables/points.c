#include "calibrate/tables/points.h"

#include <stdlib.h>
#include <strings.h>

static bool apply_settings(const benchmark *bench, bench_point *point, const point_choice *choice,
                           wf_error *error) {
    for (size_t i = 0; i < choice->settings.count; i++)
        if (!point_set(bench, point, choice->settings.items[i], error))
            return wf_fail_at(error, "--with: ");
    return true;
}

static bool rows_of_sweep(table *rows, const wf_params *params, const point_choice *choice, wf_error *error) {
    const benchmark *bench = rows->benchmark;
    const sweep *wanted = bench->sweeps, *end = wanted + bench->sweep_count;
    while (choice->sweep_name && wanted < end && strcasecmp(wanted->name, choice->sweep_name) != 0)
        wanted++;
    if (wanted == end)
        return wf_fail(error, WF_BAD_INPUT, "%s has no sweep \"%s\"; `warpfit bench list` shows its sweeps",
                       bench->name, choice->sweep_name);
    bench_point settings = benchmark_defaults(bench);
    gpu_scale gpu = scale_of_config(params);
    return point_set_all(bench, &settings, wanted->settings, error) &&
           apply_settings(bench, &settings, choice, error) &&
           table_add_sweep(rows, wanted, &settings, &gpu, error);
}

static bool rows_of_table(table *rows, const char *path, wf_error *error) {
    table read = {0};
    bool ok =
        table_read_points(&read, path, rows->benchmark, error) &&
        (read.benchmark == rows->benchmark || wf_fail(error, WF_BAD_INPUT, "%s is a table of %s, not of %s",
                                                      path, read.benchmark->name, rows->benchmark->name));
    for (size_t i = 0; ok && i < read.rows.count; i++)
        ok = WF_PUSH(rows->rows, read.rows.items[i]) || wf_fail_memory(error);
    free(read.rows.items);
    return ok;
}

bool add_chosen_points(table *rows, const wf_params *params, const point_choice *choice, wf_error *error) {
    const benchmark *bench = rows->benchmark;
    size_t first = rows->rows.count;
    if (choice->table_path && choice->sweep_name)
        return wf_fail(error, WF_BAD_INPUT, "give --at or --sweep, not both");
    if (!(choice->table_path ? rows_of_table(rows, choice->table_path, error)
                             : rows_of_sweep(rows, params, choice, error)))
        return false;
    for (size_t i = first; i < rows->rows.count; i++) {
        bench_point *point = &rows->rows.items[i].point;
        if (!apply_settings(bench, point, choice, error) || (bench->check && !bench->check(point, error)))
            return false;
    }
    return true;
}
