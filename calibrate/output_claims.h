/* The outputs of a command that has several, checked before it starts work: each could be written, replaces
 * nothing of the user's, and has a file to itself. */
#ifndef CALIBRATE_OUTPUT_CLAIMS_H
#define CALIBRATE_OUTPUT_CLAIMS_H

#include "calibrate/output_places.h"

/* Set the inputs and zero the rest. Free `places.items` at the end. */
typedef struct {
    char *const *inputs;
    size_t input_count;
    WF_ARRAY(output_place) places;
} output_claims;

/* Both take NULL for an output that is not wanted. */
bool claim_file(output_claims *self, const char *path, output_kind kind, wf_error *error);
/* Claims the files that output_kinds.def lists for such a folder. */
bool claim_folder_of(output_claims *self, const char *folder, folder_kind kind, wf_error *error);

#endif
