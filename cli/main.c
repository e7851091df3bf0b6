#include "cli/gpgpusim.h"
#include "run/tasks/digest.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool find_own_folder(path_text *folder, wf_error *error) {
    if (!realpath("/proc/self/exe", folder->text))
        return wf_fail(error, WF_SYSTEM, "/proc/self/exe: %s", strerror(errno));
    *strrchr(folder->text, '/') = '\0';
    return true;
}

/* Ranks work together only on one command, in one folder, with one version of the program. */
static uint64_t digest_of_command(int argc, char **argv) {
    path_text folder = {""};
    uint64_t digest = digest_text(sizeof(task), WARPFIT_VERSION);
    digest = digest_text(digest, getcwd(folder.text, sizeof folder.text) ? folder.text : "");
    for (int i = 0; i < argc; i++)
        digest = digest_text(digest, argv[i]);
    return digest;
}

static bool run_with_ranks(const command *chosen, arguments given, uint64_t digest, wf_error *error) {
    ranks team = {0};
    path_text folder;
    given.team = &team;
    bool ok = find_own_folder(&folder, error) && ranks_join(&team, folder.text, digest, given.jobs, error);
    note_gpgpusim_variables(chosen->name, team.is_helper ? NULL : stderr);
    if (ok && team.is_helper)
        ranks_help(&team);
    else if (ok)
        ok = chosen->run(&given, error);
    ranks_leave(&team);
    return ok;
}

static bool carry_out(const command *chosen, int argc, char **argv, wf_error *error) {
    arguments given;
    bool ok = arguments_parse(&given, chosen, argc, argv, error);
    if (ok && given.wants_help)
        print_command_help(chosen, stdout);
    else if (ok && chosen->shares_simulations)
        ok = run_with_ranks(chosen, given, digest_of_command(argc, argv), error);
    else if (ok)
        ok = chosen->run(&given, error);
    arguments_release(&given);
    return ok;
}

static bool dispatch(int argc, char **argv, wf_error *error) {
    wf_suggestion suggestion = {.typed = argv[0]};
    for (const command *const *next = all_commands; *next; next++) {
        if (strcmp(argv[0], (*next)->name) == 0)
            return carry_out(*next, argc, argv, error);
        wf_suggestion_offer(&suggestion, (*next)->name);
    }
    if (wf_choice_index("--help|-h|help", argv[0]) >= 0)
        print_help(stdout);
    else if (strcmp(argv[0], "--man-page") == 0)
        print_man_page(stdout);
    else if (strcmp(argv[0], "--bash-completion") == 0)
        print_bash_completion(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("warpfit " WARPFIT_VERSION);
    else
        return wf_fail(error, WF_BAD_INPUT, "unknown command \"%s\"; did you mean \"%s\"?", argv[0],
                       suggestion.nearest);
    return true;
}

/* The write then fails, as on a full disk. Unlike SIG_IGN, a handler is not passed on to a user's program. */
static void survive_file_limit(int number) {
    (void)number;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    gsl_set_error_handler_off();
    signal(SIGXFSZ, survive_file_limit);
    wf_error error = {0};
    if (dispatch(argc - 1, argv + 1, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "warpfit: %s\n", error.message);
    return error.status == WF_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FAILED;
}
