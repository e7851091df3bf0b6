#include "plots/gnuplot.h"

#include <math.h>

static void write_data(const void *subject, FILE *script) {
    const clock_plot *plot = subject;
    define_text(script, "title_text", plot->title);
    define_text(script, "given_text", plot->given_label);
    define_text(script, "estimate_text", plot->estimate_label);
    double least = INFINITY, most = 0;
    fputs("$points << END\n", script);
    for (const clock_point *next = plot->points, *end = next + plot->point_count; next < end; next++) {
        bool ends_line = next + 1 == end || next[1].memory_mhz != next->memory_mhz;
        fprintf(script, "%.6g %.6g %.6g %.0f\n%s", next->core_mhz, isnan(next->given) ? -1 : next->given,
                next->estimated, ends_line ? next->memory_mhz : 0, ends_line ? "\n" : "");
        least = fmin(least, next->core_mhz);
        most = fmax(most, next->core_mhz);
    }
    fprintf(script, "END\nleast = %g; most = %g\n", least, most);
}

bool plot_against_clock(const clock_plot *plot, FILE *svg, wf_error *error) {
    return gnuplot_draw("clocks", write_data, plot, svg, error);
}
