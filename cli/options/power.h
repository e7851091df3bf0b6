/* The options of `run` that ask for power, and AccelWattch's options in a gpgpusim.config that do the same.
 */
#ifndef CLI_OPTIONS_POWER_H
#define CLI_OPTIONS_POWER_H

#include "run/power/meter.h"

typedef struct {
    bool is_asked, aggregates;
    char *energies, *report_folder, *hw_counters, *hw_benchmark;
    char *period, *trace_level, *steady; /* as text, since the config may give them instead */
    word_list simulated;
} power_options;

/* It may give the config energies, over which `sets` win. Release `self` whether or not this succeeds. */
bool plan_power(power_plan *self, wf_config *config, const power_options *options, const word_list *sets,
                bool is_functional, wf_error *error);
void power_plan_release(power_plan *self);

#endif
