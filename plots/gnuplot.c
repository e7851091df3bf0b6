#include "plots/gnuplot.h"

#include "warpfit/embedded.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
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

bool gnuplot_draw(const char *script_name, void (*write_data)(const void *plot, FILE *script),
                  const void *plot, FILE *svg, wf_error *error) {
    FILE *script = tmpfile();
    if (!script)
        return wf_fail(error, WF_SYSTEM, "no temporary file could be made for gnuplot");
    fputs(wf_embedded_find(gnuplot_scripts, "style"), script);
    write_data(plot, script);
    fputs(wf_embedded_find(gnuplot_scripts, script_name), script);
    rewind(script);
    bool ok = run_gnuplot(script, svg, error);
    fclose(script);
    return ok;
}
