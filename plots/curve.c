#include "plots/gnuplot.h"

#include <math.h>

typedef struct {
    double x_min, x_max, y_min, y_max, error_max;
    bool has_log_x;
} extent;

static extent write_points(const curve_plot *plot, FILE *script) {
    extent seen = {INFINITY, 1, INFINITY, 0, 0, plot->x_is_bytes};
    fputs("$points << END\n", script);
    for (const plot_point *next = plot->points; next < plot->points + plot->point_count; next++) {
        fputs(next->starts_series ? "\n" : "", script);
        if (plot->x_is_bytes && next->x <= 0) /* a log axis has no place for it */
            continue;
        fprintf(script, "%.12g %.6g %.6g %.6g %.4g %d\n", next->x, next->given, next->base, next->tuned,
                next->error_percent, next->is_held_out);
        seen.x_min = fmin(seen.x_min, next->x);
        seen.x_max = fmax(seen.x_max, next->x);
        seen.y_min = fmin(seen.y_min, fmin(next->given, fmin(next->base, next->tuned)));
        seen.y_max = fmax(seen.y_max, fmax(next->given, fmax(next->base, next->tuned)));
        seen.error_max = fmax(seen.error_max, fabs(next->error_percent));
    }
    fputs("END\n", script);
    seen.x_min = fmin(seen.x_min, seen.x_max);
    seen.has_log_x |= seen.x_min > 0 && seen.x_max > 2048;
    seen.x_min = seen.has_log_x ? seen.x_min / 1.05 : -0.01 * seen.x_max;
    seen.x_max *= seen.has_log_x ? 1.05 : 1.02;
    return seen;
}

static void write_marks(const curve_plot *plot, FILE *script, extent seen) {
    for (size_t i = 0; i < plot->mark_count; i++) {
        const plot_mark *mark = &plot->marks[i];
        if (mark->bytes < seen.x_min || mark->bytes > seen.x_max)
            continue;
        char label[96];
        snprintf(label, sizeof label, "%s: %s", mark->name, wf_format_bytes(mark->bytes).text);
        fprintf(script,
                "set arrow from %.12g, graph 0 to %.12g, graph 1 nohead dashtype 3 linecolor "
                "\"#57606a\"\nset label ",
                mark->bytes, mark->bytes);
        write_string(script, label);
        bool is_at_left_edge = log(mark->bytes / seen.x_min) < 0.2 * log(seen.x_max / seen.x_min);
        fprintf(script, " at %.12g, graph %g %s front textcolor \"#57606a\"\n", mark->bytes,
                1.035 + 0.055 * (double)(i % 2),
                is_at_left_edge ? "left offset 0.5, 0" : "right offset -0.5, 0");
    }
}

static void write_data(const void *subject, FILE *script) {
    const curve_plot *plot = subject;
    define_text(script, "title_text", plot->title);
    define_text(script, "x_text", plot->x_label);
    define_text(script, "y_text", plot->y_label);
    define_text(script, "given_text", plot->given_label);
    define_text(script, "held_text", plot->held_out_label);
    define_text(script, "base_text", plot->base_label);
    define_text(script, "tuned_text", plot->tuned_label);
    extent seen = write_points(plot, script);
    bool has_log_y = seen.has_log_x && !plot->x_is_bytes && seen.y_min > 0;
    fprintf(script, "x_min = %.12g; x_max = %.12g; y_min = %g; y_max = %g; log_x = %d; log_y = %d\n",
            seen.x_min, seen.x_max, has_log_y ? seen.y_min / 1.5 : 0,
            fmax(seen.y_max, 1) * (has_log_y ? 1.5 : 1.12), seen.has_log_x, has_log_y);
    fprintf(script, "error_max = %g; point_size = %g\n", 5 * floor(seen.error_max / 5 + 1),
            plot->point_count > 60 ? 0.35 : 0.7);
    write_x_tics(script, seen.x_min, seen.x_max, seen.has_log_x, plot->x_is_bytes);
    write_marks(plot, script, seen);
}

bool plot_curve(const curve_plot *plot, FILE *svg, wf_error *error) {
    return gnuplot_draw("curve", write_data, plot, svg, error);
}
