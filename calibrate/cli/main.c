#include "calibrate/cli/cli.h"

#include <gsl/gsl_errno.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {&measure_command, &fit_command, &validate_command, &bench_command,
                                          &config_command,  &run_command, &power_command,    &import_command};

static void print_help(FILE *out) {
    fputs("WarpFit fits a GPU simulator to measurements of a real card.\n\n", out);
    for (size_t i = 0; i < WF_COUNT(commands); i++)
        fprintf(out, "  warpfit %s %s\n", commands[i]->name, commands[i]->usage);
    fputs("\n`warpfit COMMAND --help` says more. GPU is a built-in name, a gpu.ini or a gpgpusim.config.\n",
          out);
}

static bool carry_out(const command *chosen, int argc, char **argv, wf_error *error) {
    arguments given;
    bool ok = arguments_parse(&given, chosen, argc, argv, error);
    if (ok && given.wants_help)
        print_command_help(chosen, stdout);
    else if (ok)
        ok = chosen->run(&given, error);
    arguments_release(&given);
    return ok;
}

static bool dispatch(int argc, char **argv, wf_error *error) {
    wf_suggestion suggestion = {.typed = argv[0]};
    for (size_t i = 0; i < WF_COUNT(commands); i++) {
        if (strcmp(argv[0], commands[i]->name) == 0)
            return carry_out(commands[i], argc, argv, error);
        wf_suggestion_offer(&suggestion, commands[i]->name);
    }
    if (wf_choice_index("--help|-h|help", argv[0]) >= 0)
        print_help(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("warpfit " WARPFIT_VERSION);
    else
        return wf_fail(error, WF_BAD_INPUT, "unknown command \"%s\"; did you mean \"%s\"?", argv[0],
                       suggestion.nearest);
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    gsl_set_error_handler_off();
    wf_error error = {0};
    if (dispatch(argc - 1, argv + 1, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "warpfit: %s\n", error.message);
    return error.status == WF_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FAILED;
}
