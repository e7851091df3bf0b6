#include "plots/gnuplot.h"

#include "warpfit/embedded.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

extern const wf_embedded_file gnuplot_scripts[];

/* gnuplot runs what is between backquotes even inside a string, so all but letters go in octal. A plain digit
 * would join the escape before it. */
void write_string(FILE *script, const char *text) {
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

void define_text(FILE *script, const char *name, const char *text) {
    fprintf(script, "%s = ", name);
    write_string(script, text);
    fputc('\n', script);
}

/* On a log axis, powers of two, or finer steps where the range is under a few doublings. */
void write_x_tics(FILE *script, double least, double most, bool is_log, bool is_bytes) {
    double doublings = is_log ? log2(most / least) : 0;
    double step = fmax(exp2(floor(log2((most - least) / 5))), 1), factor = exp2(ceil(doublings / 11));
    double x = doublings < 3 ? ceil(least / step) * step + 0.0
                             : pow(factor, ceil(log(least / 1024) / log(factor))) * 1024;
    fputs("set xtics (", script);
    for (const char *comma = ""; x <= most; comma = ", ") {
        wf_short_text label = wf_format_bytes(x);
        if (!is_bytes)
            snprintf(label.text, sizeof label.text, "%.0f", x);
        fprintf(script, "%s\"%s\" %.12g", comma, label.text, x);
        x = doublings < 3 ? x + step : x * factor;
    }
    fputs(")\n", script);
}

/* Its output goes through this process, since it would not tell of a full disk. */
static void copy_output(int from, FILE *svg) {
    char buffer[BUFSIZ];
    for (ssize_t count; (count = read(from, buffer, sizeof buffer)) > 0;)
        fwrite(buffer, 1, (size_t)count, svg);
    close(from);
}

static bool run_gnuplot(FILE *script, FILE *svg, wf_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return wf_fail(error, WF_SYSTEM, "gnuplot could not be started (%s)", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    /* It warns of every series without points, and its exit status tells what matters. */
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = 0, failure = posix_spawnp(&child, "gnuplot", &actions, NULL,
                                           (char *[]){"gnuplot", "--default-settings", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    copy_output(ends[0], svg);
    if (failure)
        return wf_fail(error, WF_SYSTEM, "gnuplot could not be started (%s)", strerror(failure));
    return (waitpid(child, &status, 0) == child && status == 0) ||
           wf_fail(error, WF_SYSTEM, "gnuplot failed");
}

bool gnuplot_draw(const char *script_name, void (*write_data)(const void *plot, FILE *script),
                  const void *plot, FILE *svg, wf_error *error) {
    FILE *script = fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+");
    if (!script)
        return wf_fail(error, WF_SYSTEM, "no temporary file could be made for gnuplot");
    fputs(wf_embedded_find(gnuplot_scripts, "style"), script);
    write_data(plot, script);
    fputs(wf_embedded_find(gnuplot_scripts, script_name), script);
    bool ok = (fseek(script, 0, SEEK_SET) == 0 ||
               wf_fail(error, WF_SYSTEM, "gnuplot's script: %s", strerror(errno))) &&
              run_gnuplot(script, svg, error);
    fclose(script);
    return ok;
}
