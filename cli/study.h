/* What `fit` and `validate` share: tables in, two configs simulated on them, and a report out. */
#ifndef CLI_STUDY_H
#define CLI_STUDY_H

#include "calibrate/report/report.h"
#include "cli/cli.h"

typedef struct {
    measurements data;
    wf_config base, tuned;
    outputs files;
    progress shown;
    simulation *runner;
} study;

/* Reads the tables, and checks that the output can be written. Close `self` whether or not this succeeds. */
bool study_open(study *self, const arguments *given, bool is_fit, wf_error *error);
void study_close(study *self);

/* Simulates the base or the tuned config at every point. */
bool study_simulate(study *self, bool is_tuned, wf_error *error);

/* Writes the report, if there is an output, and prints the summary. */
bool study_report(study *self, const arguments *given, const findings *found, wf_error *error);

#endif
