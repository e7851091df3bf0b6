/* The readers of the two config formats. Each starts from a config at its defaults. */
#ifndef SIM_CONFIG_FORMATS_H
#define SIM_CONFIG_FORMATS_H

#include "warpfit/config.h"

bool ini_read(wf_config *config, const char *text, const char *file_name, wf_error *error);
bool gpgpusim_read(wf_config *config, const char *text, const char *file_name, wf_error *error);

/* Makes spaces of control characters, and drops a UTF-8 character that the end of the buffer cut in two. */
void keep_on_one_line(char *text, size_t buffer_bytes);

/* Adds one option, named without its dash, to config->gpgpusim_options, replacing an earlier value. */
bool gpgpusim_keep_option(wf_config *config, const char *option, const char *value, wf_error *error);

#endif
