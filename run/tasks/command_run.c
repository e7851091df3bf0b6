#include "calibrate/output_places.h"
#include "run/tasks/task.h"
#include "warpfit/config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_BYTES = 600 };

/* Files in memory, which no interruption can leave behind. */
typedef struct {
    int config, statistics, messages;
} scratch;

static bool scratch_open(scratch *self, const wf_params *params, wf_error *error) {
    *self = (scratch){memfd_create("gpu.ini", MFD_CLOEXEC), memfd_create("launches.csv", MFD_CLOEXEC),
                      memfd_create("messages", MFD_CLOEXEC)};
    wf_config config;
    wf_config_init(&config);
    config.params = *params;
    bool are_open = self->config >= 0 && self->statistics >= 0 && self->messages >= 0;
    FILE *out = are_open ? fopen(path_of_descriptor(self->config).text, "we") : NULL;
    if (out)
        wf_config_write_ini(&config, out);
    return (out && fclose(out) == 0) || fail_on_path("a command's temporary files", WF_SYSTEM, error);
}

static void scratch_close(const scratch *self) {
    const int files[] = {self->config, self->statistics, self->messages};
    for (size_t i = 0; i < WF_COUNT(files); i++)
        if (files[i] >= 0)
            close(files[i]);
}

static bool fail_with_messages(const scratch *files, wf_error *error) {
    char *text = wf_read_text(path_of_descriptor(files->messages).text, WF_MIB(64), &(wf_error){0});
    size_t length = text ? strlen(text) : 0;
    wf_error_set(error, WF_WRONG_RESULT, "the command failed:\n%s",
                 text ? wf_trim(text + length - WF_MIN(length, SHOWN_BYTES)) : "");
    free(text);
    return false;
}

/* The child is killed when this process ends, even by a signal. */
static _Noreturn void exec_warpfit_run(char **words, const char *folder, const scratch *files) {
    int null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null_device, STDIN_FILENO);
    dup2(null_device, STDOUT_FILENO);
    dup2(files->messages, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (chdir(folder) == 0)
        execv("/proc/self/exe", words);
    _exit(EXIT_FAILURE);
}

static bool spawn(const packed_command *command, const scratch *files, wf_error *error) {
    path_text config = path_of_descriptor(files->config), statistics = path_of_descriptor(files->statistics);
    char *run_options[] = {"warpfit",  "run",       "--jobs=1", "--strict",
                           "--config", config.text, "--stats",  statistics.text};
    char **words = calloc(WF_COUNT(run_options) + command->bytes, sizeof *words);
    if (!words)
        return wf_fail_memory(error);
    memcpy(words, run_options, sizeof run_options);
    for (size_t at = 0, count = WF_COUNT(run_options);
         (at += strlen(command->words + at) + 1) < command->bytes;)
        words[count++] = (char *)command->words + at;
    pid_t child = fork();
    if (child == 0)
        exec_warpfit_run(words, command->words, files);
    free(words);
    if (child < 0)
        return wf_fail(error, WF_SYSTEM, "the command could not be started: %s", strerror(errno));
    int status = 0;
    return (waitpid(child, &status, 0) == child && status == 0) || fail_with_messages(files, error);
}

char *command_run(const packed_command *command, const wf_params *params, wf_error *error) {
    scratch files;
    char *launches = scratch_open(&files, params, error) && spawn(command, &files, error)
                         ? wf_read_text(path_of_descriptor(files.statistics).text, SHEET_LIMIT_BYTES, error)
                         : NULL;
    scratch_close(&files);
    return launches;
}
