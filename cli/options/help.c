/* --help, the man page and the shell's completion, all from the tables of commands and options. */
#include "cli/command.h"
#include "warpfit/config.h"
#include "warpfit/embedded.h"

#include <string.h>

extern const wf_embedded_file help_files[];

enum { HELP_COLUMN = 22 }; /* the width of an option's name and argument in --help */

/* The help of an option, with what its row implies. */
typedef struct {
    char text[256];
} option_help;

static option_help help_of(const option_info *option) {
    option_help help;
    char also[16] = "";
    if (option->short_name)
        snprintf(also, sizeof also, " (also -%c)", option->short_name);
    snprintf(help.text, sizeof help.text, "%s%s%s", option->help,
             option->type == OPTION_LIST ? "; may be repeated" : "", also);
    return help;
}

void print_help(FILE *out) {
    fputs("WarpFit fits a GPU simulator to measurements of a real card.\n\n", out);
    FOR_EACH_COMMAND (listed)
        fprintf(out, "  warpfit %s %s\n", listed->name, listed->usage);
    fputs("\n`warpfit COMMAND --help` says more. GPU is a built-in name, a gpu.ini or a gpgpusim.config.\n",
          out);
}

void print_command_help(const command *chosen, FILE *out) {
    fprintf(out, "usage: warpfit %s %s\n\n%s\n\n", chosen->name, chosen->usage, chosen->help);
    FOR_EACH_OPTION (option, chosen)
        fprintf(out, "  --%s %-*s %s\n", option->name, HELP_COLUMN - (int)strlen(option->name),
                option->argument, help_of(option).text);
}

static void print_roff(FILE *out, const char *before, const char *text) {
    fputs(before, out);
    for (; *text; text++)
        fprintf(out, *text == '-' ? "\\-" : *text == '`' ? "\"" : "%c", *text);
}

void print_man_page(FILE *out) {
    fprintf(out, ".TH WARPFIT 1 \"\" \"WarpFit " WARPFIT_VERSION "\"\n%s",
            wf_embedded_find(help_files, "man_start"));
    FOR_EACH_COMMAND (listed) {
        fprintf(out, ".SS %s\n.B warpfit %s", listed->name, listed->name);
        print_roff(out, "\n", listed->usage);
        print_roff(out, "\n.PP\n", listed->help);
        FOR_EACH_OPTION (option, listed) {
            print_roff(out, "\n.TP\n\\fB\\-\\-", option->name);
            print_roff(out, "\\fR ", option->argument);
            print_roff(out, "\n", help_of(option).text);
        }
        fputc('\n', out);
    }
    fputs(wf_embedded_find(help_files, "man_end"), out);
}

/* The cases of _warpfit_words for a command: its first words, its options, and for each option that has one
 * the list of its arguments. */
static void print_words_of(FILE *out, const command *chosen) {
    fprintf(out, "    %s) echo %s", chosen->name, chosen->first_words ? chosen->first_words : "");
    for (const benchmark *const *bench = all_benchmarks; chosen->takes_benchmarks && *bench; bench++)
        fprintf(out, " %s", (*bench)->name);
    fprintf(out, " ;;\n    %s-options) echo --help", chosen->name);
    FOR_EACH_OPTION (option, chosen)
        fprintf(out, " --%s", option->name);
    fputs(" ;;\n", out);
    FOR_EACH_OPTION (option, chosen)
        if (option->names != NAMES_OTHER)
            fprintf(out, "    %s--%s) echo %s ;;\n", chosen->name, option->name,
                    option->names == NAMES_GPU ? "gpus" : "keys");
}

void print_bash_completion(FILE *out) {
    fputs("_warpfit_words() {\n    case $1 in\n", out);
    FOR_EACH_COMMAND (listed)
        print_words_of(out, listed);
    fputs("    commands) echo", out);
    FOR_EACH_COMMAND (listed)
        fprintf(out, " %s", listed->name);
    fputs(" ;;\n    gpus) echo", out);
    for (size_t i = 0; wf_builtin_name(i); i++)
        fprintf(out, " %s", wf_builtin_name(i));
    fputs(" ;;\n    keys) echo", out);
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        fprintf(out, " %s", wf_param_table[param].key);
    fprintf(out, " ;;\n    esac\n}\n\n%s", wf_embedded_find(help_files, "completion"));
}
