#include "calibrate/program_run.h"

#include "warpfit/config.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORD_LIMIT = 256, SHOWN_BYTES = 600 };

typedef struct {
    char folder[PATH_MAX - 32], config[PATH_MAX], statistics[PATH_MAX], messages[PATH_MAX];
} scratch;

bool same_command(const program_row *a, const program_row *b) {
    return a->path == b->path && strcmp(a->command, b->command) == 0;
}

/* Splits in place at spaces outside quotes. No shell sees the text, so nothing in it is expanded. */
static bool split_words(char *text, char **words, wf_error *error) {
    size_t count = 0;
    for (char *end = text; *(text += strspn(text, " \t")); *end++ = '\0') {
        if (count == WORD_LIMIT)
            return wf_fail(error, WF_BAD_INPUT, "the command has more than %d words", WORD_LIMIT);
        words[count++] = end;
        char quote = 0;
        for (; *text && (quote || !strchr(" \t", *text)); text++) {
            if (quote ? *text == quote : strchr("'\"", *text) != NULL)
                quote = (char)(quote ^ *text);
            else if (!quote && strchr("|;<>&`", *text))
                return wf_fail(error, WF_BAD_INPUT,
                               "the command has %c, but no shell runs it; put it in a script", *text);
            else
                *end++ = *text;
        }
        if (quote)
            return wf_fail(error, WF_BAD_INPUT, "the command lacks a closing %c", quote);
        text += *text != '\0';
    }
    return true;
}

static bool scratch_open(scratch *self, const wf_params *params, wf_error *error) {
    const char *parent = getenv("TMPDIR");
    snprintf(self->folder, sizeof self->folder, "%s/warpfit-XXXXXX",
             parent && *parent == '/' ? parent : P_tmpdir);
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

static bool spawn(char **words, const char *table_path, const scratch *files, wf_error *error) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", table_path);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, files->messages, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addchdir_np(&actions, dirname(folder));
    pid_t child = 0;
    int status = 0, failure = posix_spawn(&child, "/proc/self/exe", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return wf_fail(error, WF_SYSTEM, "the command could not be started: %s", strerror(failure));
    return (waitpid(child, &status, 0) == child && status == 0) || fail_with_messages(files, error);
}

static bool is_cycles(const char *name) {
    return strcmp(name, "cycles") == 0;
}

bool program_run(const program_row *row, const wf_params *params, sheet *launches, wf_error *error) {
    enum { OWN_WORDS = 8 };
    scratch files = {0};
    char *text = strdup(row->command),
         *words[OWN_WORDS + WORD_LIMIT + 1] = {"warpfit",    "run",     "--jobs=1",       "--config",
                                               files.config, "--stats", files.statistics, "--"};
    *launches = (sheet){0};
    bool ok = (text || wf_fail_memory(error)) && split_words(text, words + OWN_WORDS, error) &&
              scratch_open(&files, params, error) && spawn(words, row->path, &files, error) &&
              sheet_read(launches, files.statistics, is_cycles, error);
    launches->path = NULL;
    scratch_close(&files);
    free(text);
    return ok || wf_fail_at(error, "%s:%u: ", row->path, row->line);
}

/* A name may leave out the return type, the template's arguments and the parameters. */
static bool is_named(const char *wanted, const char *ptx_name, const char *readable_name) {
    readable_name += strncmp(readable_name, "void ", 5) == 0 && strncmp(wanted, "void ", 5) != 0 ? 5 : 0;
    size_t length = strlen(wanted);
    return length == 0 || strcmp(wanted, ptx_name) == 0 ||
           (strncmp(wanted, readable_name, length) == 0 && strchr("(<", readable_name[length]));
}

bool program_cycles(const program_row *row, const sheet *launches, double *cycles, wf_error *error) {
    size_t ptx_names = sheet_column(launches, "kernel"),
           readable_names = sheet_column(launches, "readable_name");
    wf_suggestion suggestion = {.typed = row->kernel};
    unsigned count = 0;
    *cycles = 0;
    for (const sheet_row *next = launches->rows.items; next < launches->rows.items + launches->rows.count;
         next++) {
        if (!is_named(row->kernel, sheet_cell(next, ptx_names), sheet_cell(next, readable_names)))
            wf_suggestion_offer(&suggestion, sheet_cell(next, readable_names));
        else if (++count == row->launch || row->launch == 0)
            *cycles += strtod(sheet_cell(next, sheet_column(launches, "cycles")), NULL);
    }
    if (count == 0 && suggestion.nearest)
        return wf_fail(error, WF_BAD_INPUT,
                       "%s:%u: the command launched no kernel \"%s\"; did you mean \"%s\"?", row->path,
                       row->line, row->kernel, suggestion.nearest);
    if (count < WF_MAX(row->launch, 1))
        return wf_fail(error, WF_BAD_INPUT,
                       "%s:%u: the command made %u such launches, so there is no launch %u", row->path,
                       row->line, count, WF_MAX(row->launch, 1));
    *cycles /= *row->kernel && row->launch == 0 ? count : 1;
    return *cycles > 0 ||
           wf_fail(error, WF_BAD_INPUT, "%s:%u: the launch took no cycles; is PTX_SIM_MODE_FUNC set?",
                   row->path, row->line);
}
