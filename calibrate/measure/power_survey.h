/* The table of the power benchmarks: the simulator's counts, and a card's or the model's time and watts. */
#ifndef CALIBRATE_MEASURE_POWER_SURVEY_H
#define CALIBRATE_MEASURE_POWER_SURVEY_H

#include "ubench/nvml.h"
#include "ubench/power_load.h"
#include "warpfit/config.h"

typedef struct {
    power_load load;
    double counts[WF_COUNTER_COUNT], seconds; /* of one turn */
    sensor_reading mean;
    bool has_settled;
} surveyed_load;

/* Zero it to start, and free `loads.items` at the end. */
typedef struct {
    char source[256];
    bool is_measured, has_watts;
    WF_ARRAY(surveyed_load) loads;
} power_survey;

/* `jobs` is 0 for all cores. */
bool survey_simulated_power(power_survey *self, const wf_config *config, unsigned jobs, FILE *progress_out,
                            wf_error *error);

bool survey_card_power(power_survey *self, card *measured, double stretch_seconds, FILE *progress_out,
                       wf_error *error);

/* An output_writer of a power_survey. */
bool write_power_survey(FILE *out, const void *survey, wf_error *error);

#endif
