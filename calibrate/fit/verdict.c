/* After the search: which curves the tuned config matches, and so what each of its values may claim. */
#include "calibrate/fit/fit.h"

#include <math.h>
#include <string.h>

/* Where more than one point in so many is an outlier, they are the curve's nature and not accidents. */
enum { POINTS_PER_OUTLIER = 5 };
static const double STEP_RATIO = 1.1;

/* Without this point, nothing told the fit on which side of it a step lies. */
static bool is_hidden_in_step(const curve *source, const sample *own) {
    const sample *first = source->samples.items, *last = first + source->samples.count - 1;
    if (!own->is_held_out || source->benchmark->kind == CURVE_OF_ANY_SHAPE || own == first || own == last)
        return false;
    double least = fmin(own[-1].measured, own[1].measured), most = fmax(own[-1].measured, own[1].measured);
    return most > least * (is_count(source->benchmark) ? 1 : STEP_RATIO);
}

/* A count is right or wrong, and no point is worse than wrong. */
static double point_error_percent(const sample *own) {
    if (own->tuned == own->measured)
        return 0;
    return is_count(own->benchmark) ? 100 : fmin(100 * fabs(own->tuned / own->measured - 1), 100);
}

curve_match match_of(const curve *source) {
    size_t outliers = 0, counted = 0;
    FOR_EACH_SAMPLE (own, source)
        outliers += own->is_outlier;
    bool excuses_outliers = outliers * POINTS_PER_OUTLIER <= source->samples.count;
    double sum_percent = 0;
    FOR_EACH_SAMPLE (own, source) {
        if (own->is_outlier ? excuses_outliers : is_hidden_in_step(source, own))
            continue;
        sum_percent += point_error_percent(own);
        counted++;
    }
    curve_match match = {.error_percent = sum_percent / (double)WF_MAX(counted, 1),
                         .allowed_percent = source->benchmark->kind == CURVE_OF_ANY_SHAPE
                                                ? MATCH_PERCENT
                                                : STEPS_MATCH_PERCENT};
    match.is_matched = match.error_percent <= match.allowed_percent;
    return match;
}

/* GB/s show a parameter only multiplied by a clock and a width, which had better be the card's own. */
static void mark_borrowed_scale(const wf_config *base, wf_param param, finding *result) {
    static const struct {
        const char *sections;
        wf_param scale;
    } scales[] = {{"l1d|l2|crossbar|launch", WF_P_gpu_core_clock_mhz},
                  {"l1d|launch", WF_P_gpu_sm_count},
                  {"dram", WF_P_dram_clock_mhz},
                  {"dram", WF_P_dram_bus_bits}};
    for (size_t i = 0; i < WF_COUNT(scales); i++)
        if (wf_choice_index(scales[i].sections, wf_param_table[param].section) >= 0)
            mark_if_scale_is_borrowed(result, base, scales[i].scale);
}

static wf_origin origin_after_fit(const wf_config *tuned, const wf_config *base, wf_param param,
                                  const finding *result) {
    double value = wf_param_get(&tuned->params, param);
    bool has_changed =
        strcmp(wf_param_format(&tuned->params, param).text, wf_param_format(&base->params, param).text) != 0;
    bool was_set = result->status != FINDING_NONE && result->status != FINDING_FIXED &&
                   result->status != FINDING_NOT_DETERMINED && value >= result->low && value <= result->high;
    if (was_set && (has_changed || is_bounded(result)))
        return origin_of_finding(result);
    if (has_changed)
        return wf_origin_make(WF_ASSUMED, "changed to agree with other values");
    wf_origin kept = wf_config_origin(base, param);
    if (result->status != FINDING_NONE && result->status != FINDING_FIXED && kept.kind != WF_FITTED &&
        kept.remark == WF_NO_REMARK)
        kept.remark = WF_REMARK_KEPT;
    return kept;
}

void judge_fit(wf_config *tuned, const wf_config *base, const measurements *data, findings *found) {
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++) {
        finding *result = &found->of[param];
        const curve *source = curve_named(data, result->curve);
        if (!source || !match_of(source).is_matched)
            mark_unmatched(result);
        else if (is_in_real_time(source->benchmark))
            mark_borrowed_scale(base, param, result);
        wf_config_put_origin(tuned, param, origin_after_fit(tuned, base, param, result));
    }
}
