#include "calibrate/output_places.h"

#include "calibrate/signals.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINK_LIMIT = 40 }; /* as in Linux */

path_text path_join(const char *folder, const char *name) {
    path_text path;
    const char *slash = *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (snprintf(path.text, sizeof path.text, "%s%s%s", folder, slash, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

path_text path_of_descriptor(int descriptor) {
    path_text path;
    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", getpid(), descriptor);
    return path;
}

bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

bool fail_on_path(const char *path, wf_status status, wf_error *error) {
    return wf_fail(error, status, "%s: %s", path, strerror(errno));
}

static path_text path_copy(const char *text) {
    path_text path;
    snprintf(path.text, sizeof path.text, "%s", text);
    return path;
}

static path_text folder_of(path_text path) {
    return path_copy(dirname(path.text));
}

/* realpath(3), but the last parts of the path, or of a link in it, need not exist yet. */
static path_text resolve(const char *path, unsigned links_left) {
    path_text found, whole = path_copy(path), folder = folder_of(whole), target = {""};
    if (realpath(path, found.text))
        return found;
    if (strcmp(folder.text, path) == 0)
        return whole;
    folder = resolve(folder.text, links_left);
    const char *name = basename(whole.text);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return name[1] ? folder_of(folder) : folder;
    found = path_join(folder.text, name);
    if (links_left == 0 || readlink(found.text, target.text, sizeof target.text - 1) <= 0)
        return found;
    if (*target.text != '/')
        target = path_join(folder.text, target.text);
    return resolve(target.text, links_left - 1);
}

static bool is_same_inode(const struct stat *first, const struct stat *second) {
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

static bool is_redirected_to(const struct stat *file) {
    struct stat stream;
    return (fstat(STDOUT_FILENO, &stream) == 0 && is_same_inode(file, &stream)) ||
           (fstat(STDERR_FILENO, &stream) == 0 && is_same_inode(file, &stream));
}

output_place output_place_of(const char *path) {
    output_place self = {.typed = path_copy(is_standard_output(path) ? "/dev/stdout" : path)};
    self.resolved = resolve(self.typed.text, LINK_LIMIT);
    self.is_link = lstat(self.typed.text, &self.status) == 0 && S_ISLNK(self.status.st_mode);
    self.exists = stat(self.typed.text, &self.status) == 0 || stat(self.resolved.text, &self.status) == 0;
    if (self.exists && S_ISREG(self.status.st_mode))
        self.is_stream = self.is_link && (self.status.st_nlink == 0 || is_redirected_to(&self.status));
    else
        self.is_stream = self.exists && !S_ISDIR(self.status.st_mode);
    return self;
}

static bool is_at_or_under(const output_place *self, const output_place *other) {
    size_t length = strlen(other->resolved.text);
    return strncmp(self->resolved.text, other->resolved.text, length) == 0 &&
           strchr("/", self->resolved.text[length]);
}

/* A terminal or /dev/null can take any number of outputs. */
bool places_clash(const output_place *first, const output_place *second) {
    if (first->exists && second->exists)
        return is_same_inode(&first->status, &second->status) && !S_ISCHR(first->status.st_mode);
    return is_at_or_under(first, second) || is_at_or_under(second, first);
}

/* A word that names no file yet is taken for a path only if it looks like one, unlike "v100". */
static bool is_input(const output_place *self, const char *word) {
    if (!word)
        return false;
    struct stat input;
    if (self->exists)
        return stat(word, &input) == 0 && is_same_inode(&self->status, &input);
    path_text typed = path_copy(word), own = self->resolved;
    return strpbrk(word, "./") && strcmp(basename(typed.text), basename(own.text)) == 0 &&
           strcmp(resolve(word, LINK_LIMIT).text, self->resolved.text) == 0;
}

bool place_refuse(const output_place *self, output_kind kind, wf_error *error) {
    return wf_fail(error, WF_BAD_INPUT,
                   "%s is there already, and is not %s that WarpFit wrote; move it, or choose another output",
                   self->typed.text, output_kinds[kind].description);
}

bool place_check(const output_place *self, output_kind kind, char *const *inputs, size_t input_count,
                 wf_error *error) {
    if (self->exists && !S_ISREG(self->status.st_mode))
        return wf_fail(error, WF_BAD_INPUT, "%s is in the way, and is not a plain file", self->typed.text);
    for (size_t i = 0; i < input_count; i++)
        if (is_input(self, inputs[i]))
            return wf_fail(error, WF_BAD_INPUT,
                           "%s is an input, and would be overwritten; choose another output", inputs[i]);
    if (self->exists && is_redirected_to(&self->status))
        return wf_fail(error, WF_BAD_INPUT, "%s is given for two outputs, since the shell redirects to it",
                       self->typed.text);
    return !self->exists || kind == FILE_OTHER || is_file_of_kind(self->resolved.text, kind) ||
           place_refuse(self, kind, error);
}

bool folder_check(const char *folder, wf_error *error) {
    path_text nearest = resolve(folder, LINK_LIMIT);
    while (access(nearest.text, F_OK) != 0 && errno == ENOENT && strchr(nearest.text, '/'))
        nearest = folder_of(nearest);
    path_text trial = path_join(nearest.text, ".warpfit-XXXXXX");
    signal_hold hold = signals_hold();
    bool ok = (mkdtemp(trial.text) && rmdir(trial.text) == 0) || fail_on_path(folder, WF_BAD_INPUT, error);
    signals_release(&hold);
    return ok;
}
