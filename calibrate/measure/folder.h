/* Fills a folder with the tables of a real card. */
#ifndef CALIBRATE_MEASURE_FOLDER_H
#define CALIBRATE_MEASURE_FOLDER_H

#include "calibrate/words.h"

/* `names` are benchmarks, or "power"; none stands for every benchmark. A table that is in the folder already
 * is kept, so an interrupted survey can go on. Watts are averaged over stretches of `settle_seconds`. */
bool measure_into_folder(const char *folder, int device, const word_list *names, double settle_seconds,
                         wf_error *error);

#endif
