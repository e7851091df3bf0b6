#include "warpfit/power.h"

#include <math.h>
#include <string.h>

enum { LANES = 32 };
static const double JOULES_PER_PJ = 1e-12;

/* A unit counts for the mix from this share of the operations on, so that a prologue does not decide it. */
static const double LEAST_SHARE = 0.01;

static double events_from(const wf_activity *self, wf_event first, wf_event last) {
    double sum = 0;
    for (wf_event event = first; event <= last; event++)
        sum += self->events[event];
    return sum;
}

static wf_mix mix_without_arithmetic(const wf_activity *self) {
    return events_from(self, WF_E_l1_read_hit, WF_E_l1_write_miss) > 0   ? WF_MIX_l1
           : events_from(self, WF_E_shared_read, WF_E_shared_write) > 0  ? WF_MIX_shared
           : events_from(self, WF_E_l2_read_hit, WF_E_l2_write_miss) > 0 ? WF_MIX_l2
                                                                         : WF_MIX_light;
}

static wf_mix mix_of(const wf_activity *self) {
    static const struct {
        wf_event first, last;
        wf_mix mix;
    } further_units[] = {{WF_E_fp64_add, WF_E_fp64_divide, WF_MIX_fp64},
                         {WF_E_square_root, WF_E_conversion, WF_MIX_sfu},
                         {WF_E_tensor, WF_E_tensor, WF_MIX_tensor},
                         {WF_E_texture_fetch, WF_E_texture_fetch, WF_MIX_texture}};
    double least = LEAST_SHARE * events_from(self, WF_E_int_add, WF_E_texture_fetch);
    if (least == 0)
        return mix_without_arithmetic(self);
    wf_mix mix = WF_MIX_COUNT;
    for (size_t i = 0; i < WF_COUNT(further_units); i++)
        if (events_from(self, further_units[i].first, further_units[i].last) > least)
            mix = mix == WF_MIX_COUNT ? further_units[i].mix : WF_MIX_other;
    if (mix != WF_MIX_COUNT)
        return mix;
    if (events_from(self, WF_E_fp32_add, WF_E_fp16) > least)
        return WF_MIX_fp32;
    if (events_from(self, WF_E_int_multiply, WF_E_int_divide) <= least)
        return WF_MIX_int_add;
    return self->events[WF_E_int_add] > least ? WF_MIX_int : WF_MIX_int_multiply;
}

void wf_activity_classify(wf_activity *self) {
    double issued = self->events[WF_E_fetch];
    self->lanes = fmax(LANES - (issued > 0 ? self->events[WF_E_gated_lane] / issued : 0), 1);
    self->mix = mix_of(self);
}

wf_activity wf_activity_of(const wf_params *params, const wf_counters *counted) {
    double cycles = fmax((double)counted->cycles, 1);
    wf_activity self = {.seconds = cycles / params->gpu_core_clock_mhz / 1e6,
                        .core_mhz = params->gpu_core_clock_mhz,
                        .memory_mhz = params->dram_clock_mhz,
                        .volts = params->power_volts,
                        .chip_share = 1,
                        .active_share = (double)counted->active_sm_cycles / cycles / params->gpu_sm_count};
    for (wf_event event = 0; event < WF_EVENT_COUNT; event++) {
        const wf_counter *counters = wf_component_table[WF_FIRST_EVENT + event].counters;
        for (size_t i = 0; i < 2 && counters[i] != WF_COUNTER_COUNT; i++)
            self.events[event] += (double)counted->by_index[counters[i]];
    }
    wf_activity_classify(&self);
    return self;
}

bool wf_has_energies(const wf_params *params) {
    for (wf_param param = WF_FIRST_TERM; param < WF_PARAM_COUNT; param++)
        if (wf_param_get(params, param) > 0)
            return true;
    return false;
}

static bool is_outside(double mhz, double least_mhz, double most_mhz) {
    return most_mhz > 0 && (mhz < least_mhz * 0.995 || mhz > most_mhz * 1.005);
}

bool wf_is_extrapolated(const wf_params *params, const wf_activity *done) {
    return is_outside(done->core_mhz, params->power_least_mhz, params->power_most_mhz) ||
           is_outside(done->memory_mhz, params->power_least_memory_mhz, params->power_most_memory_mhz);
}

static double flat_then_rising(double mhz, double knee_mhz, double rise_per_ghz) {
    return 1 + rise_per_ghz * fmax(mhz - knee_mhz, 0) / 1000;
}

double wf_voltage_ratio(const wf_params *params, double core_mhz, double volts) {
    return volts > 0 ? volts / params->power_flat_volts
                     : flat_then_rising(core_mhz, params->power_knee_mhz, params->power_rise_per_ghz);
}

void wf_watts_per_term(const wf_params *params, const wf_activity *done, double watts[WF_TERM_COUNT]) {
#define TERM(param) watts[(param)-WF_FIRST_TERM]
    double core = wf_voltage_ratio(params, done->core_mhz, done->volts),
           memory = flat_then_rising(done->memory_mhz, params->power_memory_knee_mhz,
                                     params->power_memory_rise_per_ghz),
           core_joules = core * core * JOULES_PER_PJ, memory_joules = memory * memory * JOULES_PER_PJ;
    memset(watts, 0, WF_TERM_COUNT * sizeof *watts);
    TERM(WF_P_power_constant_watts) = done->chip_share;
    TERM(WF_P_power_leakage_watts) = done->chip_share * core;
    TERM(WF_P_power_idle_sm_watts) =
        fmax(done->chip_share - done->active_share, 0) * params->gpu_sm_count * core;
    TERM(wf_mix_param(done->mix)) = done->active_share * core;
    TERM(wf_mix_param(done->mix) + 1) = done->active_share * core * (done->lanes - 1);
    TERM(WF_P_energy_chip_clock_pj) = done->chip_share * done->core_mhz * 1e6 * core_joules;
    TERM(WF_P_energy_sm_clock_pj) =
        done->active_share * params->gpu_sm_count * done->core_mhz * 1e6 * core_joules;
    TERM(WF_P_energy_memory_clock_pj) = done->chip_share * done->memory_mhz * 1e6 * memory_joules;
    for (wf_event event = 0; event < WF_EVENT_COUNT; event++)
        TERM(wf_event_param(event)) =
            done->events[event] / done->seconds *
            (wf_component_table[WF_FIRST_EVENT + event].area == WF_AREA_DRAM ? memory_joules : core_joules);
#undef TERM
}

wf_power wf_power_of(const wf_params *params, const wf_activity *done) {
    double per_term[WF_TERM_COUNT];
    wf_watts_per_term(params, done, per_term);
    wf_power drawn = {0};
    for (unsigned term = 0; term < WF_TERM_COUNT; term++) {
        double watts = per_term[term] * wf_param_get(params, WF_FIRST_TERM + term);
        drawn.by_component[wf_term_table[term].component] += watts;
        drawn.watts += watts;
    }
    return drawn;
}
