/* The points at which a benchmark is to be simulated. */
#ifndef CALIBRATE_TABLES_POINTS_H
#define CALIBRATE_TABLES_POINTS_H

#include "calibrate/tables/table.h"
#include "calibrate/words.h"

/* All zeros chooses the benchmark's full sweep. */
typedef struct {
    char *table_path;   /* --at */
    char *sweep_name;   /* --sweep */
    word_list settings; /* --with */
} point_choice;

static inline bool is_default_choice(const point_choice *self) {
    return !self->table_path && !self->sweep_name && self->settings.count == 0;
}

/* Adds the points to a table whose benchmark is set. A sweep is scaled to the GPU of `params`. */
bool add_chosen_points(table *rows, const wf_params *params, const point_choice *choice, wf_error *error);

#endif
