#include "calibrate/fit/finding.h"

#include <math.h>

/* A range wider than this, as a ratio, does not pin a value down. */
static const double CLOSE_RANGE = 1.12;

const char *finding_name(finding_status status) {
    static const char *const names[FINDING_STATUS_COUNT] = {
        [FINDING_NONE] = "not searched",
        [FINDING_FITTED] = "fitted",
        [FINDING_FIXED] = "fixed",
        [FINDING_NOT_DETERMINED] = "not determined",
        [FINDING_ONE_SIDED] = "bounded on one side",
        [FINDING_AT_BOUND] = "at a bound",
        [FINDING_INSEPARABLE] = "inseparable",
        [FINDING_ROUGH] = "not determined closely",
        [FINDING_UNMATCHED] = "curve not matched",
    };
    return names[status];
}

bool is_open(const finding *self) {
    return isinf(self->low) || isinf(self->high);
}

bool is_close(const finding *self) {
    return !is_open(self) && self->high - 2 * self->grain <= self->low * CLOSE_RANGE;
}

finding_status status_of_range(const finding *self, wf_param param, double value, bool is_base_value) {
    if (is_close(self))
        return FINDING_FITTED;
    if (is_base_value)
        return FINDING_NOT_DETERMINED;
    if (isinf(self->low) == isinf(self->high))
        return FINDING_ROUGH;
    const wf_param_info *info = &wf_param_table[param];
    return value == info->min || value == info->max ? FINDING_AT_BOUND : FINDING_ONE_SIDED;
}

bool is_bounded(const finding *self) {
    return (self->status == FINDING_FITTED || self->status == FINDING_ROUGH) && !is_open(self);
}

void mark_unmatched(finding *self) {
    if (self->status == FINDING_NONE || self->status == FINDING_FIXED ||
        self->status == FINDING_NOT_DETERMINED)
        return;
    self->status = FINDING_UNMATCHED;
    self->low = -INFINITY;
    self->high = INFINITY;
}

void mark_if_scale_is_borrowed(finding *self, const wf_config *card, wf_param scale) {
    if (!is_bounded(self) || wf_origin_is_of_card(wf_config_origin(card, scale).kind))
        return;
    self->status = FINDING_INSEPARABLE;
    self->other = scale;
}

static wf_origin unbounded_origin(const finding *self, const char *curve) {
    if (self->status == FINDING_UNMATCHED)
        return wf_origin_make(WF_ASSUMED, "the best try at %s, which is not matched", curve);
    if (self->status == FINDING_INSEPARABLE)
        return wf_origin_make(WF_ASSUMED, "%s sets it only together with %s", curve,
                              wf_param_table[self->other].key);
    if (isinf(self->low) && isinf(self->high))
        return wf_origin_make(WF_ASSUMED, "it suits %s, which does not bound it", curve);
    return wf_origin_make(WF_ASSUMED, "%s bounds it on one side only, to %.9g or %s", curve,
                          isinf(self->high) ? self->low : self->high, isinf(self->high) ? "more" : "less");
}

wf_origin origin_of_finding(const finding *self) {
    const char *curve = self->curve ? self->curve : "the data";
    wf_origin origin =
        is_bounded(self) ? wf_origin_make(WF_FITTED, "%s", curve) : unbounded_origin(self, curve);
    origin.low = self->low;
    origin.high = self->high;
    origin.remark = self->status == FINDING_INSEPARABLE ? WF_REMARK_INSEPARABLE
                    : self->status == FINDING_ROUGH     ? WF_REMARK_ROUGH
                                                        : WF_NO_REMARK;
    return origin;
}
