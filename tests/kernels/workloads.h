/* Whole-chip kernels that check their own results, for the tests and the speed benchmark. */
#ifndef TESTS_KERNELS_WORKLOADS_H
#define TESTS_KERNELS_WORKLOADS_H

#include "warpfit/device.h"

typedef bool (*workload)(wf_device *device, uint32_t size, wf_lanes lanes, wf_counters *counters,
                         wf_error *error);

bool vector_add(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters, wf_error *error);

/* `side` is a multiple of 16. */
bool matrix_product(wf_device *device, uint32_t side, wf_lanes lanes, wf_counters *counters, wf_error *error);

/* `elements` is a multiple of 256. */
bool gather(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters, wf_error *error);
bool tensor_sums(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters,
                 wf_error *error);

/* The counters are those of all launches together. */
bool one_warp_launches(wf_device *device, uint32_t launches, wf_lanes lanes, wf_counters *counters,
                       wf_error *error);

#endif
