/* What every kind of plot needs: a script that starts with its data, and gnuplot to run it. */
#ifndef PLOTS_GNUPLOT_H
#define PLOTS_GNUPLOT_H

#include "plots/plot.h"

/* Any text may be a user's. */
void write_string(FILE *script, const char *text);
void define_text(FILE *script, const char *name, const char *text);

/* For whole numbers. */
void write_x_tics(FILE *script, double least, double most, bool is_log, bool is_bytes);

/* Runs style.gp, what `write_data` prints, and then the named script of this folder. */
bool gnuplot_draw(const char *script_name, void (*write_data)(const void *plot, FILE *script),
                  const void *plot, FILE *svg, wf_error *error);

#endif
