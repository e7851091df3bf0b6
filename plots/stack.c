#include "plots/gnuplot.h"

#include <math.h>
#include <string.h>

enum { MOST_LABELS = 120 };

void stack_add(stack_column *self, const wf_power *drawn, double weight) {
    for (size_t i = 0; i < WF_COMPONENT_COUNT; i++)
        self->watts[wf_component_table[i].area] += weight * drawn->by_component[i];
}

/* As labels, since gnuplot reads a tic's text as a format. */
static void write_labels(const stack_plot *plot, FILE *script) {
    for (size_t i = 0; i < plot->column_count && plot->column_count <= MOST_LABELS; i++) {
        char label[25];
        snprintf(label, sizeof label, "%s", plot->columns[i].label);
        for (size_t end = sizeof label - 1; strlen(label) == end && end > 0 && label[end - 1] & 0x80;)
            label[--end] = '\0'; /* what was cut may be part of a character */
        fputs("set label ", script);
        write_string(script, label);
        fprintf(script, " at first %zu.5, graph -0.02 right rotate by 60 font 'sans-serif,%d'\n", i,
                plot->column_count > 50 ? 6 : 11);
    }
}

static void write_data(const void *subject, FILE *script) {
    const stack_plot *plot = subject;
    define_text(script, "title_text", plot->title);
    define_text(script, "x_text", plot->x_label ? plot->x_label : "");
    define_text(script, "mark_text", plot->mark_label);
    fprintf(script, "layers = %d; array names[layers]\n", WF_AREA_COUNT);
    for (int area = 0; area < WF_AREA_COUNT; area++)
        fprintf(script, "names[%d] = '%s'\n", area + 1, wf_area_names[area]);
    if (!plot->x_label)
        write_labels(plot, script);
    double left = 0, gap = plot->x_label ? 0 : 0.12, most = 0;
    fputs("$columns << END\n", script);
    for (const stack_column *next = plot->columns; next < plot->columns + plot->column_count; next++) {
        double width = plot->x_label ? next->width : 1, top = 0;
        fprintf(script, "%.8g %.8g %.6g 0", left + gap, left + width - gap,
                *plot->mark_label ? next->mark : -1);
        for (int area = 0; area < WF_AREA_COUNT; area++)
            fprintf(script, " %.5g", top += next->watts[area]);
        fputc('\n', script);
        left += width;
        most = fmax(most, fmax(top, next->mark));
    }
    fprintf(script, "END\nright = %.8g; most = %.6g\n", left, most > 0 ? most : 1);
}

bool plot_stack(const stack_plot *plot, FILE *svg, wf_error *error) {
    return gnuplot_draw("stack", write_data, plot, svg, error);
}
