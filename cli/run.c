#include "cli/gpgpusim.h"
#include "cli/observing.h"
#include "run/power/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 126, EXIT_BY_SIGNAL = 128 }; /* as a shell reports them */

/* L2 and DRAM stay on one thread, so more than these gain little. */
enum { DEFAULT_THREAD_LIMIT = 8 };

static char default_config[] = "gpgpusim.config";

/* The environment or the config may add functional mode to `given`. */
static bool load_settings(arguments *given, wf_run_settings *settings, power_options *power,
                          wf_error *error) {
    if (!given->config && access(default_config, F_OK) != 0)
        return fail_usage(&run_command, "give --config, or put a gpgpusim.config in the working directory",
                          error);
    wf_config config;
    const char *name = given->config ? given->config : default_config;
    if (!wf_config_load(&config, name, error) || !apply_sets(&config, given, error))
        return false;
    note_gpgpusim_options(&config, name, NOTES_FOR_RUN);
    recording limits = {0};
    if (!take_run_options(&config, given, &limits, error) ||
        !power_options_read(power, &config, given, error))
        return false;
    *settings = (wf_run_settings){
        .settings_bytes = sizeof *settings,
        .record_bytes = sizeof(wf_launch_record),
        .is_functional = given->is_functional,
        .threads = given->jobs ? given->jobs : WF_MIN((unsigned)omp_get_num_procs(), DEFAULT_THREAD_LIMIT),
        .sample_cycles = power->counted.rows.count ? 0 : (uint64_t)power->sample_cycles,
        .params = config.params,
        .recorded = limits};
    snprintf(settings->gpu_name, sizeof settings->gpu_name, "%s", config.name);
    return true;
}

static bool list_inputs(const arguments *given, const power_options *power, char *program, word_list *inputs,
                        wf_error *error) {
    bool ok = WF_PUSH(*inputs, given->config ? given->config : default_config) && WF_PUSH(*inputs, program) &&
              WF_PUSH(*inputs, (char *)power->counted.path) && WF_PUSH(*inputs, given->energies);
    for (size_t i = 1; ok && i < given->words.count; i++)
        ok = WF_PUSH(*inputs, given->words.items[i]);
    return ok || wf_fail_memory(error);
}

static bool claim_outputs(const arguments *given, const power_options *power, const word_list *inputs,
                          recording *recorded, wf_error *error) {
    output_claims claims = {.inputs = inputs->items, .input_count = inputs->count};
    bool ok = claim_file(&claims, given->stats, FILE_STATISTICS, error) &&
              claim_file(&claims, given->gpgpusim_log, FILE_GPGPUSIM_LOG, error) &&
              claim_folder_of(&claims, power->folder, IN_POWER_REPORT, error) &&
              observing_plan(recorded, given, &claims, error);
    free(claims.places.items);
    return ok;
}

/* It is named through /proc, so that it also reaches a program that a script starts, and nothing is left.
 * Samples can outgrow memory, so they go to a disk. */
static bool open_run_file(const wf_run_settings *settings, int *file, wf_error *error) {
    *file = settings->sample_cycles ? open(temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)
                                    : memfd_create("warpfit-run", MFD_CLOEXEC);
    return (*file >= 0 && write(*file, settings, sizeof *settings) == sizeof *settings &&
            setenv(WF_RUN_FILE_VARIABLE, path_of_descriptor(*file).text, 1) == 0) ||
           wf_fail(error, WF_SYSTEM, "cannot make a file for the results: %s", strerror(errno));
}

static bool share_recording(int run_file, wf_run_settings **shared, wf_error *error) {
    wf_run_settings *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, run_file, 0);
    if (mapped == MAP_FAILED)
        return wf_fail(error, WF_SYSTEM, "cannot share the file of the results: %s", strerror(errno));
    *shared = mapped;
    recording_begin(&mapped->recorded);
    return true;
}

/* A signal that would end this process goes to the child, so that the results so far are still written. */
static int wait_for(pid_t child, const sigset_t *signals, recording *shared) {
    int status = 0;
    for (siginfo_t caught; waitpid(child, &status, WNOHANG) == 0;) {
        int number = sigwaitinfo(signals, &caught);
        if (number == SIGUSR1)
            shared->dumps_asked++;
        else if (number > 0 && number != SIGCHLD &&
                 caught.si_code != SI_KERNEL) /* the terminal sends its own to both */
            kill(child, number);
    }
    return status;
}

static bool run_child(const char *program, const word_list *words, recording *shared, int *exit_status,
                      wf_error *error) {
    char **argv = calloc(words->count + 1, sizeof *argv);
    if (!argv)
        return wf_fail_memory(error);
    memcpy(argv, words->items, words->count * sizeof *argv);
    static const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < WF_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(program, argv);
        fprintf(stderr, "warpfit: %s: %s\n", program, strerror(errno));
        _exit(EXIT_NOT_STARTED);
    }
    free(argv);
    if (child < 0)
        return wf_fail(error, WF_SYSTEM, "cannot start %s: %s", program, strerror(errno));
    int status = wait_for(child, &signals, shared);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        fprintf(stderr, "warpfit: %s was ended by a signal: %s\n", program, strsignal(WTERMSIG(status)));
    *exit_status = WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

static bool write_results(const arguments *given, const run_results *results, wf_error *error) {
    wf_error later;
    bool ok = !given->stats ||
              output_file_as(given->stats, FILE_STATISTICS, NULL, 0, write_statistics, results, error);
    return (!given->gpgpusim_log || output_file_as(given->gpgpusim_log, FILE_GPGPUSIM_LOG, NULL, 0,
                                                   write_gpgpusim_log, results, ok ? error : &later)) &&
           ok;
}

/* A program that checks no errors would hide this. Only --strict lets it change the status. */
static bool check_launches(const wf_launch_failures *failures, bool is_strict, wf_error *error) {
    if (!failures->has_failed && failures->unfinished_launches <= 0)
        return true;
    wf_error_set(error, WF_WRONG_RESULT, "a launch failed, and is not in the figures: %.*s",
                 (int)sizeof failures->first_cause,
                 failures->has_failed ? failures->first_cause : "it did not run to its end");
    if (!is_strict)
        fprintf(stderr, "warpfit: %s\n", error->message);
    return !is_strict;
}

static bool run(const arguments *typed, wf_error *error) {
    arguments effective = *typed, *given = &effective;
    if (given->words.count == 0)
        return fail_usage(&run_command, "give a program", error);
    note_gpgpusim_variables(run_command.name, stderr);
    wf_run_settings settings = {0}, *shared = NULL;
    power_options power = {0};
    path_text program;
    linkage linked;
    word_list inputs = {0};
    run_results results = {.settings = &settings};
    int run_file = -1, exit_status = 0;
    double start_seconds = omp_get_wtime();
    bool ok =
        load_settings(given, &settings, &power, error) &&
        find_program(given->words.items[0], &program, error) && linkage_read(&linked, program.text, error) &&
        list_inputs(given, &power, program.text, &inputs, error) &&
        claim_outputs(given, &power, &inputs, &settings.recorded, error) && linkage_preload(&linked, error) &&
        open_run_file(&settings, &run_file, error) && share_recording(run_file, &shared, error) &&
        run_child(program.text, &given->words, &shared->recorded, &exit_status, error);
    results.wall_seconds = omp_get_wtime() - start_seconds;
    ok = ok && run_results_read(&results, run_file, error);
    if (ok) {
        /* One output that fails does not cost the others. */
        wf_error later;
        print_totals(&results);
        ok = report_power(&power, &results, &inputs, error);
        ok &= write_results(given, &results, ok ? error : &later);
        ok &= observing_finish(&shared->recorded, given, settings.gpu_name, &inputs, ok ? error : &later);
    }
    ok = ok && check_launches(&shared->failures, given->is_strict, error);
    if (ok && results.launches.count == 0 && !linked.major && !shared->failures.has_failed)
        fputs("warpfit: if it should have, check that the program was built with nvcc --cudart=shared\n",
              stderr);
    power_options_release(&power);
    run_results_release(&results);
    free(inputs.items);
    if (run_file >= 0)
        close(run_file);
    if (ok && exit_status != 0)
        exit(exit_status);
    return ok;
}

const command run_command = {
    "run",
    "[--config GPU] [--functional] [--power] [--stats CSV] -- PROGRAM ARGS...",
    "Runs a program built with nvcc --cudart=shared on the simulated GPU, and exits with its status.\n"
    "Without --config it takes the gpgpusim.config of the working directory.",
    "+csjnXtgPRCZYHBSAe" OBSERVING_OPTIONS,
    .run = run,
};
