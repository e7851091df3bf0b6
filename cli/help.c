/* --help, the man page and the shell's completion, all from the tables of commands and options. */
#include "cli/cli.h"
#include "warpfit/embedded.h"

#include <string.h>

extern const wf_embedded_file help_files[];

const command *const all_commands[] = {&measure_command, &fit_command, &validate_command, &bench_command,
                                       &config_command,  &run_command, &sweep_command,    &power_command,
                                       &import_command,  NULL};

void print_help(FILE *out) {
    fputs("WarpFit fits a GPU simulator to measurements of a real card.\n\n", out);
    for (const command *const *next = all_commands; *next; next++)
        fprintf(out, "  warpfit %s %s\n", (*next)->name, (*next)->usage);
    fputs("\n`warpfit COMMAND --help` says more. GPU is a built-in name, a gpu.ini or a gpgpusim.config.\n",
          out);
}

void print_command_help(const command *chosen, FILE *out) {
    fprintf(out, "usage: warpfit %s %s\n\n%s\n\n", chosen->name, chosen->usage, chosen->help);
    FOR_EACH_OPTION (own, chosen)
        fprintf(out, "  --%s %-*s %s\n", own->name, 22 - (int)strlen(own->name), own->value, own->help);
}

static void print_roff(FILE *out, const char *before, const char *text) {
    fputs(before, out);
    for (; *text; text++)
        fprintf(out, *text == '-' ? "\\-" : *text == '`' ? "\"" : "%c", *text);
}

void print_man_page(FILE *out) {
    fprintf(out, ".TH WARPFIT 1 \"\" \"WarpFit " WARPFIT_VERSION "\"\n%s",
            wf_embedded_find(help_files, "man_start"));
    for (const command *const *next = all_commands; *next; next++) {
        fprintf(out, ".SS %s\n.B warpfit %s", (*next)->name, (*next)->name);
        print_roff(out, "\n", (*next)->usage);
        print_roff(out, "\n.PP\n", (*next)->help);
        FOR_EACH_OPTION (own, *next) {
            print_roff(out, "\n.TP\n\\fB\\-\\-", own->name);
            print_roff(out, "\\fR ", own->value);
            print_roff(out, "\n", own->help);
        }
        fputc('\n', out);
    }
    fputs(wf_embedded_find(help_files, "man_end"), out);
}

static void print_words_of(FILE *out, const command *chosen) {
    fprintf(out, "    %s) echo %s", chosen->name, chosen->first_words ? chosen->first_words : "");
    for (const benchmark *const *next = all_benchmarks; chosen->takes_benchmarks && *next; next++)
        fprintf(out, " %s", (*next)->name);
    fprintf(out, " ;;\n    %s-options) echo --help", chosen->name);
    FOR_EACH_OPTION (own, chosen)
        fprintf(out, " --%s", own->name);
    fputs(" ;;\n", out);
}

void print_bash_completion(FILE *out) {
    fputs("_warpfit_words() {\n    case $1 in\n", out);
    for (const command *const *next = all_commands; *next; next++)
        print_words_of(out, *next);
    fputs("    commands) echo", out);
    for (const command *const *next = all_commands; *next; next++)
        fprintf(out, " %s", (*next)->name);
    fputs(" ;;\n    gpus) echo", out);
    for (size_t i = 0; wf_builtin_name(i); i++)
        fprintf(out, " %s", wf_builtin_name(i));
    fputs(" ;;\n    keys) echo", out);
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        fprintf(out, " %s", wf_param_table[param].key);
    fprintf(out, " ;;\n    esac\n}\n\n%s", wf_embedded_find(help_files, "completion"));
}
