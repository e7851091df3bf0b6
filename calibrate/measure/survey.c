/* A curve of steps is measured at a few of its sweep's points, and then between any two that differ. */
#include "calibrate/measure/survey.h"

#include "calibrate/progress.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

enum { REPEATS = 3 };
static const double FIRST_SPACING = 1.18, STEP_RATIO = 1.02;

typedef struct {
    card *measured;
    table *rows;
    FILE *progress_out;
    progress shown;
    wf_error *error;
} survey;

static bool with_target(const survey *self, const bench_point *point, double *result) {
    target *where = card_target(self->measured, self->error);
    if (!where)
        return false;
    bool ok = point ? benchmark_run(self->rows->benchmark, where, point, result, self->error)
                    : observe_clock(where, result, self->error);
    where->close(where);
    return ok;
}

/* The repeats start over whenever one turns out too short. On the simulator, submitting a launch takes no
 * time. */
static bool measure_row(survey *self, table_row *row) {
    double results[REPEATS] = {0};
    size_t count = self->rows->repeats;
    for (size_t done = 0; done < count;) {
        if (!with_target(self, &row->point, &results[done]))
            return false;
        bool was_short =
            is_measured_source(self->rows->source) &&
            benchmark_lengthen(self->rows->benchmark, &row->point, self->measured->timed_seconds);
        done = was_short ? 0 : done + 1;
    }
    row->result = gsl_stats_mean(results, 1, count);
    row->stddev = count > 1 ? gsl_stats_sd(results, 1, count) : NAN;
    gsl_stats_minmax(&row->least, &row->most, results, 1, count);
    progress_tick(&self->shown);
    return true;
}

static bool measure_between(survey *self, table_row *left, table_row *right) {
    table_row *middle = left + (right - left) / 2;
    if (middle == left || fmax(left->least / right->least, right->least / left->least) < STEP_RATIO) {
        progress_drop(&self->shown, (double)(right - left - 1));
        return true;
    }
    return measure_row(self, middle) && measure_between(self, left, middle) &&
           measure_between(self, middle, right);
}

static bool measure_rows(survey *self, table_row *first, table_row *last) {
    table_row *before = NULL;
    for (table_row *row = first; row <= last; row++) {
        if (before && row < last && self->rows->benchmark->kind == CURVE_OF_STEPS &&
            row->point.values[0] < before->point.values[0] * FIRST_SPACING)
            continue;
        if (!measure_row(self, row) || (before && !measure_between(self, before, row)))
            return false;
        before = row;
    }
    return true;
}

static bool measure_sweep(survey *self, const sweep *wanted) {
    table *rows = self->rows;
    bench_point settings = benchmark_defaults(rows->benchmark);
    gpu_scale gpu = scale_of_card(&self->measured->facts);
    size_t earlier = rows->rows.count;
    if (!point_set_all(rows->benchmark, &settings, wanted->settings, self->error) ||
        !table_add_sweep(rows, wanted, &settings, &gpu, self->error))
        return false;
    if (rows->rows.count == earlier)
        return true;
    self->shown = progress_start(self->progress_out, (double)(rows->rows.count - earlier));
    progress_stage(&self->shown, self->shown.planned, "measuring %s, %s", rows->benchmark->name,
                   wanted->help);
    bool ok = measure_rows(self, &rows->rows.items[earlier], &rows->rows.items[rows->rows.count - 1]);
    progress_finish(&self->shown);
    return ok;
}

static void drop_skipped_rows(table *rows) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->rows.count; i++)
        if (!isnan(rows->rows.items[i].result))
            rows->rows.items[kept++] = rows->rows.items[i];
    rows->rows.count = kept;
}

const char *sharing_note(const card_facts *facts) {
    return facts->uses_mps ? " (shared through MPS)" : "";
}

bool survey_card(table *rows, const benchmark *chosen, card *measured, FILE *progress_out, wf_error *error) {
    const card_facts *facts = &measured->facts;
    *rows = (table){.benchmark = chosen, .has_results = true, .repeats = is_count(chosen) ? 1 : REPEATS};
    snprintf(rows->source, sizeof rows->source, "warpfit measure on %s%s with a driver for CUDA %d.%d",
             facts->name, sharing_note(facts), facts->driver_version / 1000,
             facts->driver_version % 1000 / 10);
    survey self = {.measured = measured, .rows = rows, .progress_out = progress_out, .error = error};
    /* The first look at the clock only finds a busy card early. */
    bool ok = with_target(&self, NULL, &rows->clock_mhz);
    for (const sweep *next = chosen->sweeps; ok && next < chosen->sweeps + chosen->sweep_count; next++)
        ok = !next->is_measured || measure_sweep(&self, next);
    ok = ok && with_target(&self, NULL, &rows->clock_mhz);
    drop_skipped_rows(rows);
    return ok;
}

bool write_card_facts(FILE *out, const void *facts, wf_error *error) {
    (void)error;
    const card_facts *own = facts;
    fputs("property,value\nname,", out);
    sheet_write_text(out, own->name);
    fprintf(out,
            "\ncompute_capability,%d.%d\nsm_count,%d\ncore_clock_mhz,%g\nmemory_clock_mhz,%g\nmemory_bus_"
            "bits,%d\nmemory_mib,%zu\n",
            own->capability_major, own->capability_minor, own->sm_count, own->core_clock_khz / 1e3,
            own->memory_clock_khz / 1e3, own->memory_bus_bits, own->memory_bytes >> 20);
    return true;
}
