/* The most that a card can have, for refusing rates that it cannot reach. What a config only inherits or
 * assumes says nothing of the card, so a figure well beyond any GPU so far stands in for it. */
#ifndef CALIBRATE_TABLES_CEILINGS_H
#define CALIBRATE_TABLES_CEILINGS_H

#include "warpfit/config.h"

typedef struct {
    double sm_count, core_mhz, l2_bytes, fp64_lanes, sfu_lanes;
    double memory_mhz, bus_bits; /* 0 where not known */
} ceilings;

/* `card` may be NULL, if nothing is known. */
ceilings ceilings_of(const wf_config *card);

bool knows_dram_peak(const ceilings *self);
double dram_peak_bytes_per_s(const ceilings *self);

#endif
