/* The output_writers of what `warpfit config` and `warpfit bench list` print. */
#ifndef CALIBRATE_REPORT_LISTINGS_H
#define CALIBRATE_REPORT_LISTINGS_H

#include "calibrate/outputs.h"

bool write_builtin_gpus(FILE *out, const void *unused, wf_error *error);

/* The values in which the two wf_configs of an array differ. */
bool write_config_difference(FILE *out, const void *configs, wf_error *error);

/* Markdown, which the reference pages of the manual also hold. */
bool write_parameter_reference(FILE *out, const void *unused, wf_error *error);
bool write_counter_reference(FILE *out, const void *unused, wf_error *error);
bool write_opcode_reference(FILE *out, const void *unused, wf_error *error);
bool write_benchmark_reference(FILE *out, const void *unused, wf_error *error);

#endif
