#ifndef SIM_CORE_DEVICE_H
#define SIM_CORE_DEVICE_H

#include "core/dispatcher.h"
#include "core/shared_side.h"

/* The furthest that an SM runs ahead of its requests, which bounds their sorting. */
enum { MAX_WINDOW_CYCLES = 512 };

struct wf_device {
    device_state state;
    shared_side shared;
    dispatcher blocks;
    cycle now, window_cycles;
    cycle settled; /* no SM has anything left to do before this */
    cycle sampled_cycle;
    uint64_t launches;
    wf_module *newest_module;
    uint64_t code_bytes;
    wf_error fault;
    request_queue by_time[MAX_WINDOW_CYCLES];
};

/* windows.c: runs until a kernel has ended or the time has come. */
bool run_windows(wf_device *self, cycle until, wf_error *error);
/* How far past the device's time an SM may be while kernels run. */
cycle longest_lead_cycles(const wf_device *self);

/* sampling.c: the same, but it stops for the samples that are due. */
bool run_sampling(wf_device *self, cycle until, wf_error *error);
/* Ends the present sample of every kernel. */
void take_samples(wf_device *self, cycle end);

#endif
