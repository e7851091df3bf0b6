/* Files that appear together or not at all: they are written in a scratch folder beside their places, and
 * then renamed. None may replace an input. */
#ifndef CALIBRATE_OUTPUTS_H
#define CALIBRATE_OUTPUTS_H

#include "warpfit/support.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    char text[PATH_MAX];
} path_text;

typedef struct {
    path_text folder, scratch;
    bool made_folder;
    WF_ARRAY(char *) names;
} outputs;

/* Makes the folder, and its parents, if need be. Call outputs_close whether or not this succeeds. */
bool outputs_open(outputs *self, const char *folder, wf_error *error);

/* By name, or as one plain file under two names. Either may be NULL. */
bool is_same_file(const char *first, const char *second);

/* Announces a file. An older one of that name is removed on commit even if this one was never written. */
bool outputs_plan(outputs *self, const char *name, char *const *inputs, size_t input_count, wf_error *error);

/* $TMPDIR where that is a whole path, else /tmp. */
const char *temporary_folder(void);

path_text outputs_scratch_path(const outputs *self, const char *name);

/* Writes a planned file. `write` returns false only with an error of its own. */
typedef bool (*output_writer)(FILE *out, const void *subject, wf_error *error);
bool outputs_write(const outputs *self, const char *name, output_writer write, const void *subject,
                   wf_error *error);

/* The same, but a plot that cannot be drawn is only left out, with the cause in `not_drawn`. */
bool outputs_draw(const outputs *self, const char *name, output_writer draw, const void *subject,
                  wf_error *not_drawn, wf_error *error);

bool outputs_commit(outputs *self, wf_error *error);
void outputs_close(outputs *self);

/* NULL or "-". */
bool is_standard_output(const char *path);

/* Finds out before a long run whether output_file could write there. */
bool output_check(const char *path, char *const *inputs, size_t input_count, wf_error *error);

/* Writes one file in that way, or to standard output if `path` is NULL. */
bool output_file(const char *path, char *const *inputs, size_t input_count, output_writer write,
                 const void *subject, wf_error *error);

typedef struct {
    const char *name;
    output_writer write;
    const void *subject;
    bool is_wanted;
} planned_output;

/* Writes the wanted files of a folder in that way. A plot that cannot be drawn only gets a message. */
bool output_folder(const char *folder, const planned_output *files, size_t count, char *const *inputs,
                   size_t input_count, wf_error *error);

#endif
