/* The files of an observation, as outputs of a command: checked before the run, and finished after it. */
#ifndef RUN_OBSERVE_FILES_H
#define RUN_OBSERVE_FILES_H

#include "calibrate/output_claims.h"
#include "calibrate/words.h"
#include "warpfit/observation.h"

typedef struct {
    char *paths[WF_OBSERVE_FILE_COUNT]; /* as the user gave them, or NULL; the profile's is a folder */
    wf_observation observation;
} observation_plan;

/* Claims the paths, and gives them to the observation. */
bool observation_claim_files(observation_plan *self, output_claims *claims, wf_error *error);

/* Ends the files, and writes the profile. Fails if any file did, or if a limit stopped the run. */
bool observation_finish(wf_observation *self, const char *profile_folder, const char *gpu_name,
                        const word_list *inputs, wf_error *error);

#endif
