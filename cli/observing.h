/* The options that look into a run, which `run` and `bench` share. */
#ifndef CLI_OBSERVING_H
#define CLI_OBSERVING_H

#include "calibrate/output_claims.h"
#include "cli/cli.h"
#include "observe/recording.h"

#define OBSERVING_OPTIONS "iGMqxOlLDuUN"

/* GPGPU-Sim's levels of PTX_SIM_DEBUG. */
enum { DEBUG_INSTRUCTIONS = 5, DEBUG_CHANGED_REGISTERS = 6, DEBUG_ALL_REGISTERS = 10 };

bool is_observing(const arguments *given);

/* Reads the options and the environment, and claims their files. A limit that no option gives stays as it is.
 */
bool observing_plan(recording *self, const arguments *given, output_claims *claims, wf_error *error);

/* Ends the files, and writes the profile. Fails if any file did, or if a limit stopped the run. */
bool observing_finish(recording *self, const arguments *given, const char *gpu_name, const word_list *inputs,
                      wf_error *error);

#endif
