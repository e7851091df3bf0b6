#include "run/observe/files.h"

#include "calibrate/outputs.h"
#include "run/observe/profile_report.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The program may change its working directory, so paths are made absolute. */
static bool place_files(wf_observation *self, char *const *paths, output_claims *claims, wf_error *error) {
    static const output_kind kinds[WF_OBSERVE_PROFILE] = {
        [WF_OBSERVE_INSTRUCTIONS] = FILE_INSTRUCTIONS, [WF_OBSERVE_ACCESSES] = FILE_ACCESSES,
        [WF_OBSERVE_REQUESTS] = FILE_REQUESTS,         [WF_OBSERVE_STALE_READS] = FILE_STALE_READS,
        [WF_OBSERVE_TIMELINE] = FILE_TIMELINE,         [WF_OBSERVE_DUMP] = FILE_DUMP};
    path_text folder;
    if (!getcwd(folder.text, sizeof folder.text))
        folder = (path_text){"."};
    for (wf_observation_file output = 0; output < WF_OBSERVE_PROFILE; output++) {
        if (!paths[output])
            continue;
        if (!claim_file(claims, paths[output], kinds[output], error))
            return false;
        output_place place = output_place_of(paths[output]);
        path_text whole = *place.typed.text == '/' ? place.typed : path_join(folder.text, place.typed.text);
        memcpy(self->paths[output], whole.text, sizeof whole.text);
        self->is_stream[output] = place.is_stream;
    }
    return true;
}

/* The profile's raw lines go to a file in memory, which lasts as long as this process. */
static bool place_profile(wf_observation *self, wf_error *error) {
    int file = memfd_create("warpfit-profile", MFD_CLOEXEC);
    snprintf(self->paths[WF_OBSERVE_PROFILE], PATH_MAX, "%s", path_of_descriptor(file).text);
    return file >= 0 || wf_fail(error, WF_SYSTEM, "cannot make a file for the profile: %s", strerror(errno));
}

bool observation_claim_files(observation_plan *self, output_claims *claims, wf_error *error) {
    const char *profile_folder = self->paths[WF_OBSERVE_PROFILE];
    return place_files(&self->observation, self->paths, claims, error) &&
           claim_folder_of(claims, profile_folder, IN_PROFILE, error) &&
           (!profile_folder || place_profile(&self->observation, error));
}

bool observation_finish(wf_observation *self, const char *profile_folder, const char *gpu_name,
                        const word_list *inputs, wf_error *error) {
    bool are_files_whole = wf_observation_end(self);
    if (*self->paths[WF_OBSERVE_PROFILE] && !write_profile(self->paths[WF_OBSERVE_PROFILE], profile_folder,
                                                           gpu_name, inputs->items, inputs->count, error))
        return false;
    if (!are_files_whole)
        return wf_fail(error, WF_SYSTEM, "not every file could be written");
    return !self->has_stopped ||
           wf_fail(error, WF_STOPPED, "the run was stopped at its limit, and its figures are those so far");
}
