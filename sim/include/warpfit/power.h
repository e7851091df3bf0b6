/* Watts from what a GPU did, whether the simulator or a profiler counted it. docs/power.md has the model. */
#ifndef WARPFIT_POWER_H
#define WARPFIT_POWER_H

#include "warpfit/counters.h"
#include "warpfit/parameters.h"

typedef enum {
#define EVENT(name, ...) WF_E_##name,
#include "warpfit/events.def"
#undef EVENT
    WF_EVENT_COUNT
} wf_event;

typedef enum {
#define MIX(name, ...) WF_MIX_##name,
#include "warpfit/mixes.def"
#undef MIX
    WF_MIX_COUNT
} wf_mix;

/* The events follow these. */
typedef enum {
    WF_CONSTANT,
    WF_LEAKAGE,
    WF_IDLE_SMS,
    WF_STATIC,
    WF_CHIP_CLOCK,
    WF_SM_CLOCK,
    WF_MEMORY_CLOCK,
    WF_FIRST_EVENT,
} wf_component;
enum { WF_COMPONENT_COUNT = WF_FIRST_EVENT + WF_EVENT_COUNT };

/* Components, in few enough groups for a plot. */
typedef enum {
    WF_AREA_CONSTANT,
    WF_AREA_STATIC,
    WF_AREA_CLOCKS,
    WF_AREA_FRONT_END,
    WF_AREA_REGISTERS,
    WF_AREA_INTEGER,
    WF_AREA_FLOATS,
    WF_AREA_SPECIAL,
    WF_AREA_SM_MEMORY,
    WF_AREA_L2,
    WF_AREA_DRAM,
    WF_AREA_COUNT
} wf_area;
extern const char *const wf_area_names[WF_AREA_COUNT];

typedef struct {
    const char *name;
    wf_area area;
    wf_counter counters[2]; /* of an event; WF_COUNTER_COUNT for none */
} wf_component_info;
extern const wf_component_info wf_component_table[WF_COMPONENT_COUNT];

/* Power is linear in its terms, which are the parameters from this one on. */
#define WF_FIRST_TERM WF_P_power_constant_watts
enum { WF_TERM_COUNT = WF_PARAM_COUNT - WF_FIRST_TERM };

typedef struct {
    wf_component component;
    double nominal;
} wf_term_info;
extern const wf_term_info wf_term_table[WF_TERM_COUNT];

static inline wf_param wf_event_param(wf_event event) {
    return (wf_param)(WF_P_energy_fetch_pj + event);
}

/* The watts of a mix's further lanes are the next parameter. */
static inline wf_param wf_mix_param(wf_mix mix) {
    return (wf_param)(WF_P_static_other_watts + 2 * mix);
}

typedef struct {
    double seconds, core_mhz, memory_mhz;
    double volts;        /* of the core; 0 to follow the clock */
    double chip_share;   /* 1, unless other kernels ran too */
    double active_share; /* of the SMs and the time; at most chip_share */
    double lanes;        /* active in an instruction, on average */
    wf_mix mix;
    double events[WF_EVENT_COUNT];
} wf_activity;

wf_activity wf_activity_of(const wf_params *params, const wf_counters *counted);

/* Sets the lanes and the mix from the events. */
void wf_activity_classify(wf_activity *self);

bool wf_has_energies(const wf_params *params);
bool wf_is_extrapolated(const wf_params *params, const wf_activity *done);

/* The core's voltage, as a multiple of power.flat_volts. */
double wf_voltage_ratio(const wf_params *params, double core_mhz, double volts);

/* What each term would draw if its value were 1. */
void wf_watts_per_term(const wf_params *params, const wf_activity *done, double watts[WF_TERM_COUNT]);

typedef struct {
    double watts, by_component[WF_COMPONENT_COUNT];
} wf_power;

/* `done` must take some time. */
wf_power wf_power_of(const wf_params *params, const wf_activity *done);

#endif
