#include "plots/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_DRAWN = 12, LEGEND_CHARACTERS = 105 };

/* The points of one line, in a list that is sorted by line and then by x. */
typedef struct {
    const line_point **first, **end;
    const line_point *earliest; /* in the caller's order, which the legend keeps */
} line;

typedef struct {
    const lines_plot *plot;
    size_t all_lines;
    WF_ARRAY(line) lines; /* that are worth drawing */
} sorted_plot;

static int compare_points(const void *a, const void *b) {
    const line_point *first = *(const line_point *const *)a, *second = *(const line_point *const *)b;
    int order = strcmp(first->line, second->line);
    return order ? order : (first->x > second->x) - (first->x < second->x);
}

static int compare_lines(const void *a, const void *b) {
    const line *first = a, *second = b;
    return (first->earliest > second->earliest) - (first->earliest < second->earliest);
}

static void write_x_axis(const lines_plot *plot, FILE *script) {
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < plot->point_count; i++) {
        least = fmin(least, plot->points[i].x);
        most = fmax(most, plot->points[i].x);
    }
    bool is_log = least >= 1 && most >= 16 * least;
    double margin = plot->x_choices || most == least ? 0.5 : (most - least) / 40;
    least = is_log ? least / 1.1 : least - margin;
    most = is_log ? most * 1.1 : most + margin;
    fprintf(script, "%sset xrange [%.12g:%.12g]\n", is_log ? "set logscale x 2\n" : "", least, most);
    if (plot->x_choices) {
        fputs("set xtics ()\n", script);
        for (unsigned i = 0; i < most; i++)
            fprintf(script, "set xtics add (\"%s\" %u)\n", wf_choice_name(plot->x_choices, i).text, i);
    } else if (plot->x_is_bytes || is_log) {
        write_x_tics(script, fmax(least, 0), most, is_log, plot->x_is_bytes);
    }
}

static const line *drawn_line(const sorted_plot *self, size_t index, size_t drawn) {
    return &self->lines.items[index * (self->lines.count - 1) / WF_MAX(drawn - 1, 1)];
}

static void write_data(const void *subject, FILE *script) {
    const sorted_plot *self = subject;
    size_t drawn = WF_MIN(self->lines.count, LINES_DRAWN), widest = 0;
    char title[256];
    snprintf(title, sizeof title, drawn < self->all_lines ? "%.180s (%zu of %zu lines)" : "%.180s",
             self->plot->title, drawn, self->all_lines);
    define_text(script, "title_text", title);
    define_text(script, "x_text", self->plot->x_label);
    define_text(script, "y_text", self->plot->y_label);
    fprintf(script, "array labels[%zu]\n", drawn);
    for (size_t i = 0; i < drawn; i++) {
        const line *next = drawn_line(self, i, drawn);
        char name[32];
        snprintf(name, sizeof name, "labels[%zu]", i + 1);
        define_text(script, name, next->earliest->line);
        widest = WF_MAX(widest, strlen(next->earliest->line));
    }
    double y_most = 0;
    fputs("$points << END\n", script);
    for (size_t i = 0; i < drawn; i++, fputs("\n\n", script)) {
        const line *next = drawn_line(self, i, drawn);
        for (const line_point **point = next->first; point < next->end; point++) {
            fprintf(script, "%.12g %.9g\n", (*point)->x, (*point)->y);
            y_most = fmax(y_most, (*point)->y);
        }
    }
    size_t columns = WF_MAX(LEGEND_CHARACTERS / (widest + 8), 1);
    fprintf(script, "END\ny_most = %g; legend_rows = %zu; point_size = %g\n", y_most > 0 ? y_most : 1,
            widest ? (drawn + columns - 1) / columns : 0,
            self->plot->point_count > 30 * self->lines.count ? 0.25 : 0.6);
    write_x_axis(self->plot, script);
}

static void drop_single_points(sorted_plot *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->lines.count; i++)
        if (self->lines.items[i].end > self->lines.items[i].first + 1)
            self->lines.items[kept++] = self->lines.items[i];
    self->lines.count = kept ? kept : self->lines.count;
}

static bool find_lines(sorted_plot *self, const line_point **sorted) {
    for (size_t i = 0; i < self->plot->point_count; i++)
        sorted[i] = &self->plot->points[i];
    qsort(sorted, self->plot->point_count, sizeof(line_point *), compare_points);
    for (const line_point **next = sorted; next < sorted + self->plot->point_count; next++) {
        if ((next == sorted || strcmp(next[-1]->line, (*next)->line) != 0) &&
            !WF_PUSH(self->lines, (line){next, next, *next}))
            return false;
        line *last = &self->lines.items[self->lines.count - 1];
        last->end++;
        last->earliest = WF_MIN(last->earliest, *next);
    }
    self->all_lines = self->lines.count;
    if (self->lines.count > LINES_DRAWN)
        drop_single_points(self);
    qsort(self->lines.items, self->lines.count, sizeof(line), compare_lines);
    return true;
}

bool plot_lines(const lines_plot *plot, FILE *svg, wf_error *error) {
    if (plot->point_count == 0)
        return wf_fail(error, WF_BAD_INPUT, "there is nothing to draw");
    sorted_plot self = {.plot = plot};
    const line_point **sorted = calloc(plot->point_count, sizeof(line_point *));
    bool ok = ((sorted && find_lines(&self, sorted)) || wf_fail_memory(error)) &&
              gnuplot_draw("lines", write_data, &self, svg, error);
    free(sorted);
    free(self.lines.items);
    return ok;
}
