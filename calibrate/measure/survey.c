/* A timed curve is measured at a few of its sweep's points, and then between any two that differ. */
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

static bool measure_row(survey *self, table_row *row) {
    double results[REPEATS] = {0};
    size_t count = self->rows->repeats;
    for (size_t i = 0; i < count; i++)
        if (!with_target(self, &row->point, &results[i]))
            return false;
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

static bool measure_rows(survey *self) {
    table_row *first = self->rows->rows.items, *last = first + self->rows->rows.count - 1, *before = NULL;
    for (table_row *row = first; row <= last; row++) {
        if (before && row < last && !self->rows->benchmark->is_exact &&
            row->point.values[0] < before->point.values[0] * FIRST_SPACING)
            continue;
        if (!measure_row(self, row) || (before && !measure_between(self, before, row)))
            return false;
        before = row;
    }
    return true;
}

static bool list_rows(table *rows, const card_facts *facts, wf_error *error) {
    const benchmark *chosen = rows->benchmark;
    bench_point settings = benchmark_defaults(chosen);
    if (chosen->on_card.setting && !point_set(chosen, &settings, chosen->on_card.setting, error))
        return false;
    double largest_x = chosen->on_card.l2_sizes > 0 ? chosen->on_card.l2_sizes * facts->l2_bytes : INFINITY;
    if (!table_add_sweep(rows, chosen->sweeps, &settings, error))
        return false;
    while (rows->rows.count > 1 && rows->rows.items[rows->rows.count - 1].point.values[0] > largest_x)
        rows->rows.count--;
    return true;
}

static void drop_skipped_rows(table *rows) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->rows.count; i++)
        if (!isnan(rows->rows.items[i].result))
            rows->rows.items[kept++] = rows->rows.items[i];
    rows->rows.count = kept;
}

bool survey_card(table *rows, const benchmark *chosen, card *measured, FILE *progress_out, wf_error *error) {
    const card_facts *facts = &measured->facts;
    *rows = (table){.benchmark = chosen, .has_results = true, .repeats = chosen->is_exact ? 1 : REPEATS};
    snprintf(rows->source, sizeof rows->source, "warpfit measure on %s with a driver for CUDA %d.%d",
             facts->name, facts->driver_version / 1000, facts->driver_version % 1000 / 10);
    if (!list_rows(rows, facts, error))
        return false;
    survey self = {measured, rows, progress_start(progress_out, (double)rows->rows.count), error};
    progress_stage(&self.shown, (double)rows->rows.count, "measuring %s", chosen->name);
    /* The first look at the clock only finds a busy card early. */
    bool ok = with_target(&self, NULL, &rows->clock_mhz) && measure_rows(&self) &&
              with_target(&self, NULL, &rows->clock_mhz);
    progress_finish(&self.shown);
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
