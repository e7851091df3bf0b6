#include "calibrate/outputs.h"
#include "calibrate/work/task.h"
#include "warpfit/config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_BYTES = 600 };

typedef struct {
    char folder[PATH_MAX - 32], config[PATH_MAX], statistics[PATH_MAX], messages[PATH_MAX];
} scratch;

static bool scratch_open(scratch *self, const wf_params *params, wf_error *error) {
    snprintf(self->folder, sizeof self->folder, "%s/warpfit-XXXXXX", temporary_folder());
    if (!mkdtemp(self->folder))
        return wf_fail(error, WF_SYSTEM, "%s: %s", self->folder, strerror(errno));
    snprintf(self->config, sizeof self->config, "%s/gpu.ini", self->folder);
    snprintf(self->statistics, sizeof self->statistics, "%s/launches.csv", self->folder);
    snprintf(self->messages, sizeof self->messages, "%s/messages", self->folder);
    wf_config config;
    wf_config_init(&config);
    config.params = *params;
    FILE *out = fopen(self->config, "we");
    if (out)
        wf_config_write_ini(&config, out);
    return (out && fclose(out) == 0) || wf_fail(error, WF_SYSTEM, "%s: %s", self->config, strerror(errno));
}

static void scratch_close(const scratch *self) {
    unlink(self->config);
    unlink(self->statistics);
    unlink(self->messages);
    rmdir(self->folder);
}

static bool fail_with_messages(const scratch *files, wf_error *error) {
    char *text = wf_read_text(files->messages, WF_MIB(64), &(wf_error){0});
    size_t length = text ? strlen(text) : 0;
    wf_error_set(error, WF_WRONG_RESULT, "the command failed:\n%s",
                 text ? wf_trim(text + length - WF_MIN(length, SHOWN_BYTES)) : "");
    free(text);
    return false;
}

/* It ends with this process, however that does. */
static _Noreturn void become_run(char **words, const char *folder, const scratch *files) {
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(open(files->messages, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (chdir(folder) == 0)
        execv("/proc/self/exe", words);
    _exit(EXIT_FAILURE);
}

static bool spawn(const packed_command *command, scratch *files, wf_error *error) {
    char *own[] = {"warpfit", "run", "--jobs=1", "--config", files->config, "--stats", files->statistics};
    char **words = calloc(WF_COUNT(own) + command->bytes, sizeof *words);
    if (!words)
        return wf_fail_memory(error);
    memcpy(words, own, sizeof own);
    for (size_t at = 0, count = WF_COUNT(own); (at += strlen(command->words + at) + 1) < command->bytes;)
        words[count++] = (char *)command->words + at;
    pid_t child = fork();
    if (child == 0)
        become_run(words, command->words, files);
    free(words);
    if (child < 0)
        return wf_fail(error, WF_SYSTEM, "the command could not be started: %s", strerror(errno));
    int status = 0;
    return (waitpid(child, &status, 0) == child && status == 0) || fail_with_messages(files, error);
}

char *command_run(const packed_command *command, const wf_params *params, wf_error *error) {
    scratch files = {0};
    char *launches = scratch_open(&files, params, error) && spawn(command, &files, error)
                         ? wf_read_text(files.statistics, SHEET_LIMIT_BYTES, error)
                         : NULL;
    scratch_close(&files);
    return launches;
}
