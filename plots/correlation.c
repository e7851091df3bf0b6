#include "plots/gnuplot.h"

#include <math.h>

static void write_data(const void *subject, FILE *script) {
    const correlation_plot *plot = subject;
    define_text(script, "title_text", plot->title);
    define_text(script, "x_text", plot->x_label);
    define_text(script, "y_text", plot->y_label);
    define_text(script, "given_text", plot->seen_label);
    define_text(script, "held_text", plot->held_out_label);
    double least = INFINITY, most = 0;
    fputs("$points << END\n", script);
    for (const plot_point *next = plot->points; next < plot->points + plot->point_count; next++) {
        fprintf(script, "%.8g %.8g %d\n", next->given, next->tuned, next->is_held_out);
        least = fmin(least, fmin(next->given, next->tuned));
        most = fmax(most, fmax(next->given, next->tuned));
    }
    bool is_log = least > 0 && most > 20 * least;
    fprintf(script, "END\nleast = %g; most = %g; is_log = %d; point_size = %g\n", is_log ? least / 1.5 : 0,
            most * (is_log ? 1.5 : 1.1), is_log, plot->point_count > 200 ? 0.3 : 0.7);
}

bool plot_correlation(const correlation_plot *plot, FILE *svg, wf_error *error) {
    return gnuplot_draw("correlation", write_data, plot, svg, error);
}
