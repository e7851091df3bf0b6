#ifndef SIM_CORE_DEVICE_H
#define SIM_CORE_DEVICE_H

#include "core/shared_side.h"
#include "core/sm.h"

/* The furthest that an SM runs ahead, which bounds the sorting of requests. */
enum { MAX_WINDOW_CYCLES = 512 };

struct wf_device {
    wf_params params;
    shared_side shared;
    sm **sms; /* each is made when it first gets a block */
    cycle now, window_cycles;
    wf_module *newest_module;
    uint64_t code_bytes;
    wf_error fault;
    request_queue by_time[MAX_WINDOW_CYCLES];
};

#endif
