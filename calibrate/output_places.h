/* Where an output's path leads, and whether what is there may be replaced. */
#ifndef CALIBRATE_OUTPUT_PLACES_H
#define CALIBRATE_OUTPUT_PLACES_H

#include "calibrate/output_kinds.h"
#include "warpfit/support.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char text[PATH_MAX];
} path_text;

/* Empty, which nothing can open, if it would be too long. */
path_text path_join(const char *folder, const char *name);

/* A name for an open file that also works in other processes. */
path_text path_of_descriptor(int descriptor);

/* NULL or "-". */
bool is_standard_output(const char *path);

/* Says what errno does of a path, and is false. */
bool fail_on_path(const char *path, wf_status status, wf_error *error);

typedef struct {
    path_text typed;
    path_text resolved; /* absolute, and with no link in it, whether or not the file exists */
    bool exists, is_link;
    /* A pipe, a device, or a link such as /dev/stdout to a file that is open. It is added to, not replaced.
     */
    bool is_stream;
    struct stat status;
} output_place;

output_place output_place_of(const char *path);

/* Whether writing to one would spoil the other, under any spelling or link, or as a folder on its way. */
bool places_clash(const output_place *first, const output_place *second);

/* Fails if the file is an input, or holds anything but an output of that kind. An input may be NULL. The
 * contents of FILE_OTHER are left to the caller. */
bool place_check(const output_place *self, output_kind kind, char *const *inputs, size_t input_count,
                 wf_error *error);

/* Says that the file is not one of that kind, and is false. */
bool place_refuse(const output_place *self, output_kind kind, wf_error *error);

/* Fails unless files could be made in the folder, or the folder itself could. It leaves nothing. */
bool folder_check(const char *folder, wf_error *error);

#endif
