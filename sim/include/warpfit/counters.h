/* What a launch did. counters.def declares the counters. */
#ifndef WARPFIT_COUNTERS_H
#define WARPFIT_COUNTERS_H

#include <stdint.h>

typedef enum {
#define COUNTER(name, unit, help) WF_C_##name,
#include "warpfit/counters.def"
#undef COUNTER
    WF_COUNTER_COUNT
} wf_counter;

typedef union {
    struct {
#define COUNTER(name, unit, help) uint64_t name;
#include "warpfit/counters.def"
#undef COUNTER
    };
    uint64_t by_index[WF_COUNTER_COUNT];
} wf_counters;

typedef struct {
    const char *name, *unit, *help;
} wf_counter_info;

extern const wf_counter_info wf_counter_table[WF_COUNTER_COUNT];

void wf_counters_add(wf_counters *sum, const wf_counters *term);
void wf_counters_subtract(wf_counters *sum, const wf_counters *term);

#endif
