#include "calibrate/cli/observing.h"
#include "calibrate/cli/run_power.h"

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

bool add_functional_mode(bool *is_functional, wf_error *error) {
    const char *mode = getenv("PTX_SIM_MODE_FUNC");
    double number = 0;
    if (mode && *mode && !wf_parse_number(mode, &number))
        return wf_fail(error, WF_BAD_INPUT, "PTX_SIM_MODE_FUNC is \"%s\"; use 1 for functional mode, or 0",
                       mode);
    *is_functional |= number != 0;
    return true;
}

/* The environment may add functional mode to `given`. */
static bool load_settings(arguments *given, wf_run_settings *settings, power_options *power,
                          wf_error *error) {
    if (!given->config && access(default_config, F_OK) != 0)
        return fail_usage(&run_command, "give --config, or put a gpgpusim.config in the working directory",
                          error);
    wf_config config;
    if (!load_gpu(&config, given->config ? given->config : default_config, error) ||
        !apply_sets(&config, given, error))
        return false;
    if (!add_functional_mode(&given->is_functional, error))
        return false;
    if (!power_options_read(power, &config, given, error))
        return false;
    *settings = (wf_run_settings){
        .settings_bytes = sizeof *settings,
        .record_bytes = sizeof(wf_launch_record),
        .is_functional = given->is_functional,
        .threads = given->jobs ? given->jobs : WF_MIN((unsigned)omp_get_num_procs(), DEFAULT_THREAD_LIMIT),
        .sample_cycles = power->counted.rows.count ? 0 : (uint64_t)power->sample_cycles,
        .params = config.params};
    snprintf(settings->gpu_name, sizeof settings->gpu_name, "%s", config.name);
    return true;
}

static bool check_outputs(const arguments *given, const power_options *power, char *program,
                          word_list *inputs, wf_error *error) {
    if (given->stats && given->gpgpusim_log && strcmp(given->stats, given->gpgpusim_log) == 0)
        return wf_fail(error, WF_BAD_INPUT, "--stats and --gpgpusim-log are both %s", given->stats);
    bool ok = WF_PUSH(*inputs, given->config ? given->config : default_config) && WF_PUSH(*inputs, program);
    path_text report;
    snprintf(report.text, sizeof report.text, "%s/kernels.csv", power->folder ? power->folder : "");
    ok = ok && WF_PUSH(*inputs, (char *)power->counted.path) && WF_PUSH(*inputs, given->energies);
    for (size_t i = 1; ok && i < given->words.count; i++)
        ok = WF_PUSH(*inputs, given->words.items[i]);
    return (ok || wf_fail_memory(error)) && output_check(given->stats, inputs->items, inputs->count, error) &&
           output_check(given->gpgpusim_log, inputs->items, inputs->count, error) &&
           output_check(power->folder ? report.text : NULL, inputs->items, inputs->count, error);
}

/* It is named through /proc, so that it also reaches a program that a script starts, and nothing is left.
 * Samples can outgrow memory, so they go to a disk. */
static bool open_run_file(const wf_run_settings *settings, int *file, wf_error *error) {
    *file = settings->sample_cycles ? open(temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)
                                    : memfd_create("warpfit-run", MFD_CLOEXEC);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), *file);
    return (*file >= 0 && write(*file, settings, sizeof *settings) == sizeof *settings &&
            setenv(WF_RUN_FILE_VARIABLE, path, 1) == 0) ||
           wf_fail(error, WF_SYSTEM, "cannot make a file for the results: %s", strerror(errno));
}

static bool share_recording(const arguments *given, const word_list *inputs, int run_file,
                            wf_run_settings **shared, wf_error *error) {
    wf_run_settings *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, run_file, 0);
    if (mapped == MAP_FAILED)
        return wf_fail(error, WF_SYSTEM, "cannot share the file of the results: %s", strerror(errno));
    *shared = mapped;
    if (!observing_plan(&mapped->recorded, given, inputs, error))
        return false;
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

static bool write_results(const arguments *given, const word_list *inputs, const run_results *results,
                          wf_error *error) {
    return (!given->stats ||
            output_file(given->stats, inputs->items, inputs->count, write_statistics, results, error)) &&
           (!given->gpgpusim_log || output_file(given->gpgpusim_log, inputs->items, inputs->count,
                                                write_gpgpusim_log, results, error));
}

static bool run(const arguments *typed, wf_error *error) {
    arguments effective = *typed, *given = &effective;
    if (given->words.count == 0)
        return fail_usage(&run_command, "give a program", error);
    wf_run_settings settings = {0}, *shared = NULL;
    power_options power = {0};
    path_text program;
    linkage linked;
    word_list inputs = {0};
    run_results results = {.settings = &settings};
    int run_file = -1, exit_status = 0;
    double start_seconds = omp_get_wtime();
    bool ok = load_settings(given, &settings, &power, error) &&
              find_program(given->words.items[0], &program, error) &&
              linkage_read(&linked, program.text, error) &&
              check_outputs(given, &power, program.text, &inputs, error) && linkage_preload(&linked, error) &&
              open_run_file(&settings, &run_file, error) &&
              share_recording(given, &inputs, run_file, &shared, error) &&
              run_child(program.text, &given->words, &shared->recorded, &exit_status, error);
    results.wall_seconds = omp_get_wtime() - start_seconds;
    ok = ok && run_results_read(&results, run_file, error);
    if (ok) {
        /* One output that fails does not cost the others. */
        wf_error later;
        print_totals(&results);
        ok = report_power(&power, &results, &inputs, error);
        ok &= write_results(given, &inputs, &results, ok ? error : &later);
        ok &= observing_finish(&shared->recorded, given, settings.gpu_name, &inputs, ok ? error : &later);
    }
    if (ok && results.launches.count == 0 && !linked.major)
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
    "+csjntgPRCZYHBSAe" OBSERVING_OPTIONS,
    .run = run,
};
