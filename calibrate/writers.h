/* The output_writers of configs and of measurement tables. */
#ifndef CALIBRATE_WRITERS_H
#define CALIBRATE_WRITERS_H

#include "calibrate/outputs.h"

bool write_ini(FILE *out, const void *config, wf_error *error);
bool write_export(FILE *out, const void *config, wf_error *error); /* as a gpgpusim.config */
bool write_table(FILE *out, const void *rows, wf_error *error);

#endif
