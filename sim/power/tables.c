#include "warpfit/power.h"

#define WF_C_none WF_COUNTER_COUNT

const char *const wf_area_names[WF_AREA_COUNT] = {
    "constant",       "static",        "clock trees", "front end",    "registers", "integer",
    "floating point", "special units", "SM memories", "L2, crossbar", "DRAM"};

const wf_component_info wf_component_table[WF_COMPONENT_COUNT] = {
    {.name = "constant", .area = WF_AREA_CONSTANT},   {.name = "leakage", .area = WF_AREA_STATIC},
    {.name = "idle_sms", .area = WF_AREA_STATIC},     {.name = "static", .area = WF_AREA_STATIC},
    {.name = "chip_clock", .area = WF_AREA_CLOCKS},   {.name = "sm_clock", .area = WF_AREA_CLOCKS},
    {.name = "memory_clock", .area = WF_AREA_CLOCKS},
#define EVENT(name, area, counter, also, ...) {#name, WF_AREA_##area, {WF_C_##counter, WF_C_##also}},
#include "warpfit/events.def"
#undef EVENT
};

/* The constant and the idle SM are from Kandiah et al.; leakage and the clock trees are assumed. */
const wf_term_info wf_term_table[WF_TERM_COUNT] = {
    {WF_CONSTANT, 32.3},    {WF_LEAKAGE, 10},   {WF_IDLE_SMS, 0.283},
#define MIX(name, xml, first, lane, units) {WF_STATIC, first}, {WF_STATIC, lane},
#include "warpfit/mixes.def"
#undef MIX
    {WF_CHIP_CLOCK, 10000}, {WF_SM_CLOCK, 150}, {WF_MEMORY_CLOCK, 10000},
#define EVENT(name, area, counter, also, nominal, help)                                                      \
    {(wf_component)(WF_FIRST_EVENT + WF_E_##name), nominal},
#include "warpfit/events.def"
#undef EVENT
};
