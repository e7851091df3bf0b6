/* What a fit may claim about a parameter. Every stage of the timing fit, and the power fit, goes by this. */
#ifndef CALIBRATE_FIT_FINDING_H
#define CALIBRATE_FIT_FINDING_H

#include "warpfit/config.h"

typedef enum {
    FINDING_NONE, /* no curve of the input is about it */
    FINDING_FITTED,
    FINDING_FIXED,
    FINDING_NOT_DETERMINED, /* and so has its base value */
    FINDING_ONE_SIDED,      /* the data rule the base value out, but bound it on one side only */
    FINDING_AT_BOUND,
    FINDING_INSEPARABLE,
    FINDING_ROUGH,     /* the data rule the base value out, but allow a wide range */
    FINDING_UNMATCHED, /* its curve is not matched, so its range means nothing */
    FINDING_STATUS_COUNT
} finding_status;

typedef struct {
    finding_status status;
    double low, high; /* values that fit about as well; infinite where there is no bound */
    double grain;     /* the least step that it can take, by which each end of the range may be too far out */
    const char *curve;
    wf_param other; /* that it is inseparable from */
} finding;

/* The mean errors up to which a curve is matched. A model follows steps far more closely than it does rates,
 * programs or watts. */
#define STEPS_MATCH_PERCENT 5.0
#define MATCH_PERCENT 15.0

const char *finding_name(finding_status status);

/* Whether the range lacks an end, and whether it pins the value down. */
bool is_open(const finding *self);
bool is_close(const finding *self);

finding_status status_of_range(const finding *self, wf_param param, double value, bool is_base_value);

/* Whether its status says that the data bound it on both sides. */
bool is_bounded(const finding *self);

/* Withdraws what a finding claims, because its curve is not matched. */
void mark_unmatched(finding *self);

/* The data show this value only multiplied by `scale`, so it is fitted only if that is the card's own. */
void mark_if_scale_is_borrowed(finding *self, const wf_config *card, wf_param scale);

/* The origin of a value that the fit has set. */
wf_origin origin_of_finding(const finding *self);

#endif
