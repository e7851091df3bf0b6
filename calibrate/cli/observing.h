/* The options that look into a run, which `run` and `bench` share. */
#ifndef CALIBRATE_CLI_OBSERVING_H
#define CALIBRATE_CLI_OBSERVING_H

#include "calibrate/cli/cli.h"
#include "observe/recording.h"

#define OBSERVING_OPTIONS "iGMqxOlLDuUN"

bool is_observing(const arguments *given);

/* Reads the options and the environment, and refuses an output that would replace an input or another output.
 */
bool observing_plan(recording *self, const arguments *given, const word_list *inputs, wf_error *error);

/* Ends the files, and writes the profile. Fails if any file did, or if a limit stopped the run. */
bool observing_finish(recording *self, const arguments *given, const char *gpu_name, const word_list *inputs,
                      wf_error *error);

#endif
