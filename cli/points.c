/* The points of a benchmark that a command line asks for. */
#include "cli/cli.h"

#include <stdlib.h>
#include <strings.h>

static bool apply_withs(const benchmark *chosen, bench_point *point, const arguments *given,
                        wf_error *error) {
    for (size_t i = 0; i < given->withs.count; i++)
        if (!point_set(chosen, point, given->withs.items[i], error))
            return wf_fail_at(error, "--with: ");
    return true;
}

static bool rows_of_sweep(table *rows, const wf_params *params, const arguments *given, wf_error *error) {
    const benchmark *chosen = rows->benchmark;
    const sweep *wanted = chosen->sweeps, *end = wanted + chosen->sweep_count;
    while (given->sweep && wanted < end && strcasecmp(wanted->name, given->sweep) != 0)
        wanted++;
    if (wanted == end)
        return wf_fail(error, WF_BAD_INPUT, "%s has no sweep \"%s\"; `warpfit bench list` shows its sweeps",
                       chosen->name, given->sweep);
    bench_point settings = benchmark_defaults(chosen);
    gpu_scale gpu = scale_of_config(params);
    return point_set_all(chosen, &settings, wanted->settings, error) &&
           apply_withs(chosen, &settings, given, error) &&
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

bool add_chosen_points(table *rows, const wf_params *params, const arguments *given, wf_error *error) {
    const benchmark *chosen = rows->benchmark;
    size_t first = rows->rows.count;
    if (given->at && given->sweep)
        return wf_fail(error, WF_BAD_INPUT, "give --at or --sweep, not both");
    if (!(given->at ? rows_of_table(rows, given->at, error) : rows_of_sweep(rows, params, given, error)))
        return false;
    for (size_t i = first; i < rows->rows.count; i++) {
        bench_point *point = &rows->rows.items[i].point;
        if (!apply_withs(chosen, point, given, error) || (chosen->check && !chosen->check(point, error)))
            return false;
    }
    return true;
}
