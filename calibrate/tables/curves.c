/* From a table's rows to curves, in an order that does not depend on the rows'. */
#include "calibrate/tables/measurements.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CURVE_LIMIT = 256 };

/* Spread below this is not what limits a fit. */
static const double SPREAD_FLOOR = 0.01;

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_role(const benchmark *owner, const bench_point *a, const bench_point *b, field_role role,
                        size_t first) {
    for (size_t i = owner->field_count; i-- > first;)
        if (owner->fields[i].role == role && a->values[i] != b->values[i])
            return compare(a->values[i], b->values[i]);
    return 0;
}

static int compare_points(const benchmark *owner, const bench_point *a, const bench_point *b) {
    int order = compare_role(owner, a, b, FIELD_SHAPE, 0);
    order = order ? order : compare_role(owner, a, b, FIELD_POINT, 0);
    return order ? order : compare_role(owner, a, b, FIELD_EFFORT, 0);
}

static int compare_rows(const void *first, const void *second, void *context) {
    const table_row *a = first, *b = second;
    int order = compare_points(((const table *)context)->benchmark, &a->point, &b->point);
    return order ? order : a->result != b->result ? compare(a->result, b->result) : compare(a->line, b->line);
}

bool same_series(const sample *a, const sample *b) {
    return compare_role(a->benchmark, &a->point, &b->point, FIELD_POINT, 1) == 0;
}

/* Replicates are sorted by result, and their median stands for them. */
static sample merge(const benchmark *owner, const table_row *rows, size_t count) {
    const table_row *lower = &rows[(count - 1) / 2], *upper = &rows[count / 2];
    double measured = is_count(owner) ? upper->result : (lower->result + upper->result) / 2;
    return (sample){.benchmark = owner,
                    .point = upper->point,
                    .measured = measured,
                    .stddev = upper->stddev,
                    .clock_mhz = upper->clock_mhz,
                    .weight = 1,
                    .line = upper->line,
                    .base = NAN,
                    .tuned = NAN};
}

static bool weigh_by_spread(curve *self) {
    double *spreads = malloc(self->samples.count * sizeof *spreads);
    size_t count = 0;
    if (!spreads)
        return false;
    FOR_EACH_SAMPLE (next, self)
        if (!isnan(next->stddev) && next->measured > 0)
            spreads[count++] = next->stddev / next->measured;
    double typical = count ? gsl_stats_median(spreads, 1, count) : 0;
    FOR_EACH_SAMPLE (next, self)
        if (!isnan(next->stddev) && next->measured > 0)
            next->weight = (typical + SPREAD_FLOOR) / (next->stddev / next->measured + SPREAD_FLOOR);
    free(spreads);
    return true;
}

const curve *curve_named(const measurements *self, const char *name) {
    FOR_EACH_CURVE (source, self)
        if (name && strcmp(source->name, name) == 0)
            return source;
    return NULL;
}

bool curve_is_of(const curve *self, const benchmark *owner, const char *variants) {
    return self->benchmark == owner &&
           (!variants || strcmp(variants, self->variant.text) == 0 ||
            (*self->variant.text && wf_choice_index(variants, self->variant.text) >= 0));
}

bool has_curve(const measurements *self, const benchmark *owner, const char *variants) {
    FOR_EACH_CURVE (source, self)
        if (curve_is_of(source, owner, variants))
            return true;
    return false;
}

static curve *add_curve(measurements *self, const table *rows, const bench_point *first, const char *path) {
    curve next = {.variant = benchmark_variant(rows->benchmark, first),
                  .path = path,
                  .benchmark = rows->benchmark,
                  .in_nanoseconds = rows->in_nanoseconds};
    unsigned number = 1;
    FOR_EACH_CURVE (earlier, self)
        number += curve_is_of(earlier, rows->benchmark, next.variant.text);
    snprintf(next.name, sizeof next.name, number > 1 ? "%s%s%s-%u" : "%s%s%s", rows->benchmark->name,
             *next.variant.text ? "-" : "", next.variant.text, number);
    memcpy(next.source, rows->source, sizeof next.source);
    return WF_PUSH(self->curves, next) ? &self->curves.items[self->curves.count - 1] : NULL;
}

/* Replicates may have been taken at different clocks, so this comes before they are merged. */
static void convert_observed_times(table *rows) {
    for (table_row *row = rows->rows.items; row < rows->rows.items + rows->rows.count; row++) {
        if (rows->in_nanoseconds && row->clock_mhz > 0) {
            row->result *= row->clock_mhz / 1000;
            row->stddev *= row->clock_mhz / 1000;
        }
    }
}

bool measurements_add_table(measurements *self, table *rows, const char *path, wf_error *error) {
    const benchmark *owner = rows->benchmark;
    const table_row *row = rows->rows.items, *end = row + rows->rows.count;
    convert_observed_times(rows);
    qsort_r(rows->rows.items, rows->rows.count, sizeof *row, compare_rows, rows);
    while (row < end) {
        if (self->curves.count == CURVE_LIMIT)
            return wf_fail(error, WF_BAD_INPUT,
                           "%s:%u: its settings start one more curve than the limit of %d", path, row->line,
                           CURVE_LIMIT);
        curve *added = add_curve(self, rows, &row->point, path);
        if (!added)
            return wf_fail_memory(error);
        for (const table_row *first = row;
             row < end && compare_role(owner, &first->point, &row->point, FIELD_SHAPE, 0) == 0;) {
            size_t count = 1;
            while (row + count < end && compare_points(owner, &row->point, &row[count].point) == 0)
                count++;
            if (!WF_PUSH(added->samples, merge(owner, row, count)))
                return wf_fail_memory(error);
            row += count;
        }
        if (!weigh_by_spread(added))
            return wf_fail_memory(error);
    }
    return true;
}
