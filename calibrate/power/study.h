/* Tables of watts in, a power model fitted to them or tried on them, and a report out. */
#ifndef CALIBRATE_POWER_STUDY_H
#define CALIBRATE_POWER_STUDY_H

#include "calibrate/power/fit.h"
#include "calibrate/tables/measurements.h"
#include "calibrate/words.h"

#define POWER_ACTION_NAMES "fit|estimate|validate"
typedef enum { POWER_FIT, POWER_ESTIMATE, POWER_VALIDATE } power_action;

typedef struct {
    power_action action;
    const char *folder;             /* of the outputs, or NULL */
    word_list tables, device_paths; /* these own their paths */
    word_list inputs;               /* which no output may replace */
    device_facts device;
    wf_config config;
    power_table table;
    finding term_findings[WF_TERM_COUNT];
} power_study;

/* Finds the tables, and reads the device.csv of each folder among `paths`. The caller then loads `config`
 * from `gpu_name`, which may be NULL. Close `self` whether or not this succeeds. */
bool power_study_open(power_study *self, power_action action, const word_list *paths, char *gpu_name,
                      const char *folder, wf_error *error);
void power_study_close(power_study *self);

/* Carries the action out and reports on it. `max_error_percent` is NAN for no limit. */
bool power_study_run(power_study *self, double max_error_percent, wf_error *error);

#endif
