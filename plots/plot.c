#include "plots/plot.h"

#include "warpfit/embedded.h"

#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern const wf_embedded_file gnuplot_scripts[];

/* gnuplot runs what is between backquotes even inside a string, so all but letters go in octal. A plain digit
 * would join the escape before it. */
static void write_string(FILE *script, const char *text) {
    fputc('"', script);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isalpha(*at) || *at == ' ')
            fputc(*at, script);
        else
            fprintf(script, "\\%03o", iscntrl(*at) ? ' ' : *at);
        /* Its SVG driver would pass "&#" through as the start of a character reference. */
        if (at[0] == '&' && at[1] == '#')
            fputc(' ', script);
    }
    fputc('"', script);
}

static void define_text(FILE *script, const char *name, const char *text) {
    fprintf(script, "%s = ", name);
    write_string(script, text);
    fputc('\n', script);
}

typedef struct {
    double x_min, x_max, y_max, error_max;
} extent;

static extent write_points(const curve_plot *plot, FILE *script) {
    extent seen = {INFINITY, 1, 0, 0};
    fputs("$points << END\n", script);
    for (const plot_point *next = plot->points; next < plot->points + plot->point_count; next++) {
        fputs(next->starts_series ? "\n" : "", script);
        double bytes = next->bytes;
        if (bytes <= 0) /* a log axis has no place for it */
            continue;
        fprintf(script, "%.12g %.6g %.6g %.6g %.4g %d\n", bytes, next->given, next->base, next->tuned,
                next->error_percent, next->is_held_out);
        seen = (extent){fmin(seen.x_min, bytes), fmax(seen.x_max, bytes),
                        fmax(seen.y_max, fmax(next->given, fmax(next->base, next->tuned))),
                        fmax(seen.error_max, fabs(next->error_percent))};
    }
    fputs("END\n", script);
    seen.x_min = fmin(seen.x_min, seen.x_max) / 1.05;
    seen.x_max *= 1.05;
    return seen;
}

/* Powers of two, or finer steps where the range is under a few doublings. */
static void write_tics(FILE *script, extent seen) {
    double doublings = log2(seen.x_max / seen.x_min);
    double step = exp2(floor(log2((seen.x_max - seen.x_min) / 5))), factor = exp2(ceil(doublings / 11));
    double bytes = doublings < 3 ? ceil(seen.x_min / step) * step
                                 : pow(factor, ceil(log(seen.x_min / 1024) / log(factor))) * 1024;
    fputs("set xtics (", script);
    for (const char *comma = ""; bytes <= seen.x_max; comma = ", ") {
        fprintf(script, "%s\"%s\" %.12g", comma, wf_format_bytes(bytes).text, bytes);
        bytes = doublings < 3 ? bytes + step : bytes * factor;
    }
    fputs(")\n", script);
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

void plot_write_script(const curve_plot *plot, FILE *script) {
    define_text(script, "title_text", plot->title);
    define_text(script, "x_text", plot->x_label);
    define_text(script, "y_text", plot->y_label);
    define_text(script, "given_text", plot->given_label);
    define_text(script, "held_text", plot->held_out_label);
    define_text(script, "base_text", plot->base_label);
    define_text(script, "tuned_text", plot->tuned_label);
    extent seen = write_points(plot, script);
    fprintf(script, "x_min = %.12g; x_max = %.12g; y_max = %g; error_max = %g; point_size = %g\n", seen.x_min,
            seen.x_max, fmax(seen.y_max, 1) * 1.12, 5 * floor(seen.error_max / 5 + 1),
            plot->point_count > 60 ? 0.35 : 0.7);
    write_tics(script, seen);
    write_marks(plot, script, seen);
    fputs(wf_embedded_find(gnuplot_scripts, "curve"), script);
}

static bool run_gnuplot(FILE *script, FILE *svg, wf_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(svg), STDOUT_FILENO);
    /* It warns of every series without points, and its exit status tells what matters. */
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = 0, failure = posix_spawnp(&child, "gnuplot", &actions, NULL,
                                           (char *[]){"gnuplot", "--default-settings", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return wf_fail(error, WF_SYSTEM, "gnuplot could not be started (%s)", strerror(failure));
    return (waitpid(child, &status, 0) == child && status == 0) ||
           wf_fail(error, WF_SYSTEM, "gnuplot failed");
}

bool plot_write_svg(const curve_plot *plot, FILE *svg, wf_error *error) {
    FILE *script = tmpfile();
    if (!script)
        return wf_fail(error, WF_SYSTEM, "no temporary file could be made for gnuplot");
    plot_write_script(plot, script);
    rewind(script);
    bool ok = run_gnuplot(script, svg, error);
    fclose(script);
    return ok;
}
