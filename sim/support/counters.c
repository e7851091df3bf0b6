#include "warpfit/counters.h"

const wf_counter_info wf_counter_table[WF_COUNTER_COUNT] = {
#define COUNTER(name, unit, help) {#name, unit, help},
#include "warpfit/counters.def"
#undef COUNTER
};

void wf_counters_add(wf_counters *sum, const wf_counters *term) {
    for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++)
        sum->by_index[counter] += term->by_index[counter];
}

void wf_counters_subtract(wf_counters *sum, const wf_counters *term) {
    for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++)
        sum->by_index[counter] -= term->by_index[counter];
}
