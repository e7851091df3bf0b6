/* How fast a card can do what a power table counts. */
#ifndef CALIBRATE_POWER_RATES_H
#define CALIBRATE_POWER_RATES_H

#include "calibrate/tables/ceilings.h"
#include "warpfit/power.h"

/* Fails for more events than fit in the time. The caller puts the column's name before the message. */
bool check_rate(wf_event event, double count, double seconds, const ceilings *most, wf_error *error);

#endif
