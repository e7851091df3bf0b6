/* Finds a curve's plateaus and steps with the closed form of ideal LRU caches. It gives first guesses only.
 */
#ifndef CALIBRATE_FIT_STAIRCASE_H
#define CALIBRATE_FIT_STAIRCASE_H

#include "calibrate/tables/measurements.h"

enum { STEP_LIMIT = 3, WAY_CHOICES = 11 };

/* The associativities that a fit tries. A ramp tells no more than these apart. */
extern const double way_choices[WAY_CHOICES];

typedef struct {
    double start_bytes, ways;
} stair;

static inline double stair_end_bytes(stair self) {
    return self.start_bytes * (1 + 1 / self.ways);
}

typedef struct {
    size_t count;
    stair steps[STEP_LIMIT];
    double plateaus[STEP_LIMIT + 1]; /* before the first step, and after each */
    double first_bytes, last_bytes;  /* of the samples */
} staircase;

/* `has_overhead` adds a term in 1/x, for a cost that each turn of a loop pays once. */
staircase staircase_of(const curve *source, bool has_overhead);

#endif
