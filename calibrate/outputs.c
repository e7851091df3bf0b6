#include "calibrate/outputs.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

static path_text joined(const path_text *folder, const char *name) {
    path_text path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder->text, name) >= (int)sizeof path.text)
        path.text[0] = '\0'; /* which nothing can open */
    return path;
}

path_text outputs_scratch_path(const outputs *self, const char *name) {
    return joined(&self->scratch, name);
}

const char *temporary_folder(void) {
    const char *named = getenv("TMPDIR");
    return named && *named == '/' ? named : P_tmpdir;
}

static bool fail_on(const char *path, wf_status status, wf_error *error) {
    return wf_fail(error, status, "%s: %s", path, strerror(errno));
}

bool outputs_open(outputs *self, const char *folder, wf_error *error) {
    *self = (outputs){0};
    snprintf(self->folder.text, sizeof self->folder.text, "%s", folder);
    if (*folder == '\0')
        return wf_fail(error, WF_BAD_INPUT, "the name of the output is empty");
    for (char *slash = self->folder.text; (slash = strchr(slash + 1, '/')) && slash[1];) {
        *slash = '\0';
        mkdir(self->folder.text, 0777); /* a failure shows below */
        *slash = '/';
    }
    self->made_folder = mkdir(folder, 0777) == 0;
    if (!self->made_folder && errno != EEXIST)
        return fail_on(folder, WF_BAD_INPUT, error);
    path_text scratch = joined(&self->folder, ".warpfit-XXXXXX");
    if (!mkdtemp(scratch.text))
        return fail_on(folder, WF_BAD_INPUT, error);
    /* It is made again for the first file, so that a run that is killed before then leaves nothing. */
    rmdir(scratch.text);
    self->scratch = scratch;
    return true;
}

bool is_same_file(const char *first, const char *second) {
    struct stat one, other;
    return first && second &&
           (strcmp(first, second) == 0 ||
            (stat(first, &one) == 0 && stat(second, &other) == 0 && S_ISREG(one.st_mode) &&
             one.st_dev == other.st_dev && one.st_ino == other.st_ino));
}

bool outputs_plan(outputs *self, const char *name, char *const *inputs, size_t input_count, wf_error *error) {
    path_text place = joined(&self->folder, name);
    struct stat there;
    bool exists = stat(place.text, &there) == 0;
    if (exists && !S_ISREG(there.st_mode))
        return wf_fail(error, WF_BAD_INPUT, "%s is in the way, and is not a plain file", place.text);
    for (size_t i = 0; exists && i < input_count; i++)
        if (is_same_file(place.text, inputs[i]))
            return wf_fail(error, WF_BAD_INPUT,
                           "%s is an input, and would be overwritten; choose another output", inputs[i]);
    char *copy = strdup(name);
    if (copy && WF_PUSH(self->names, copy))
        return true;
    free(copy);
    return wf_fail_memory(error);
}

static bool write_file(const outputs *self, const char *name, output_writer write, const void *subject,
                       wf_error *of_writer, wf_error *error) {
    path_text path = outputs_scratch_path(self, name);
    mkdir(self->scratch.text, 0700); /* a failure shows below */
    FILE *out = fopen(path.text, "we");
    if (!out)
        return fail_on(joined(&self->folder, name).text, WF_SYSTEM, error);
    bool ok = write(out, subject, of_writer), written = !ferror(out);
    written &= fclose(out) == 0;
    if (!ok)
        unlink(path.text);
    return ok ? written || fail_on(joined(&self->folder, name).text, WF_SYSTEM, error) : of_writer != error;
}

bool outputs_write(const outputs *self, const char *name, output_writer write, const void *subject,
                   wf_error *error) {
    return write_file(self, name, write, subject, error, error);
}

bool outputs_draw(const outputs *self, const char *name, output_writer draw, const void *subject,
                  wf_error *not_drawn, wf_error *error) {
    return write_file(self, name, draw, subject, not_drawn, error);
}

static bool rename_all(const outputs *self, wf_error *error) {
    for (size_t i = 0; i < self->names.count; i++) {
        path_text place = joined(&self->folder, self->names.items[i]);
        if (rename(outputs_scratch_path(self, self->names.items[i]).text, place.text) == 0)
            continue;
        if (errno != ENOENT)
            return fail_on(place.text, WF_SYSTEM, error);
        unlink(place.text);
    }
    return true;
}

/* Ctrl-C waits, or it could leave half of the files new. */
bool outputs_commit(outputs *self, wf_error *error) {
    struct sigaction before[WF_COUNT(ending_signals)];
    held_signal = 0;
    for (size_t i = 0; i < WF_COUNT(ending_signals); i++)
        sigaction(ending_signals[i], &(struct sigaction){.sa_handler = hold_signal}, &before[i]);
    bool ok = rename_all(self, error);
    self->made_folder &= !ok;
    for (size_t i = 0; i < WF_COUNT(ending_signals); i++)
        sigaction(ending_signals[i], &before[i], NULL);
    if (held_signal)
        raise(held_signal);
    return ok;
}

void outputs_close(outputs *self) {
    for (size_t i = 0; i < self->names.count; i++) {
        unlink(outputs_scratch_path(self, self->names.items[i]).text);
        free(self->names.items[i]);
    }
    free(self->names.items);
    if (*self->scratch.text)
        rmdir(self->scratch.text);
    if (self->made_folder)
        rmdir(self->folder.text);
}

static bool write_stream(FILE *out, const char *name, output_writer write, const void *subject,
                         wf_error *error) {
    return write(out, subject, error) &&
           ((fflush(out) == 0 && !ferror(out)) || fail_on(name, WF_SYSTEM, error));
}

bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

/* Plans the one file, whose name is then the first of `names`. */
static bool open_single(outputs *self, const char *path, char *const *inputs, size_t input_count,
                        wf_error *error) {
    path_text folder, file;
    snprintf(folder.text, sizeof folder.text, "%s", path);
    file = folder;
    return outputs_open(self, dirname(folder.text), error) &&
           outputs_plan(self, basename(file.text), inputs, input_count, error);
}

bool output_check(const char *path, char *const *inputs, size_t input_count, wf_error *error) {
    if (is_standard_output(path))
        return true;
    outputs single;
    bool ok = open_single(&single, path, inputs, input_count, error);
    outputs_close(&single);
    return ok;
}

bool output_file(const char *path, char *const *inputs, size_t input_count, output_writer write,
                 const void *subject, wf_error *error) {
    if (is_standard_output(path))
        return write_stream(stdout, "standard output", write, subject, error);
    outputs single;
    bool ok = open_single(&single, path, inputs, input_count, error) &&
              outputs_write(&single, single.names.items[0], write, subject, error) &&
              outputs_commit(&single, error);
    outputs_close(&single);
    return ok;
}

bool output_folder(const char *folder, const planned_output *files, size_t count, char *const *inputs,
                   size_t input_count, wf_error *error) {
    outputs self;
    bool ok = outputs_open(&self, folder, error);
    for (const planned_output *next = files; ok && next < files + count; next++) {
        wf_error not_drawn = {0};
        ok = !next->is_wanted || (outputs_plan(&self, next->name, inputs, input_count, error) &&
                                  write_file(&self, next->name, next->write, next->subject,
                                             strstr(next->name, ".svg") ? &not_drawn : error, error));
        if (not_drawn.status != WF_OK)
            fprintf(stderr, "warpfit: there is no %s: %s\n", next->name, not_drawn.message);
    }
    ok = ok && outputs_commit(&self, error);
    outputs_close(&self);
    return ok;
}
