/* The readers of the two config formats. Each starts from a config at its defaults. */
#ifndef SIM_CONFIG_FORMATS_H
#define SIM_CONFIG_FORMATS_H

#include "warpfit/config.h"

bool ini_read(wf_config *config, const char *text, const char *file_name, wf_error *error);
bool gpgpusim_read(wf_config *config, const char *text, const char *file_name, wf_error *error);

/* Adds one option, named without its dash, to config->gpgpusim_options, replacing an earlier value. */
bool gpgpusim_keep_option(wf_config *config, const char *option, const char *value, wf_error *error);

#endif
