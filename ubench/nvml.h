/* A card's watts, clocks and temperature, from NVIDIA's management library. It only reads. */
#ifndef UBENCH_NVML_H
#define UBENCH_NVML_H

#include "ubench/card.h"

typedef struct {
    void *device;
    int (*initialise)(void);
    int (*shut_down)(void);
    const char *(*error_text)(int code);
    int (*find_device)(const char *bus_id, void **device);
    int (*milliwatts)(void *device, unsigned *milliwatts);
    int (*clock_mhz)(void *device, int clock, unsigned *mhz);
    int (*celsius)(void *device, int sensor, unsigned *celsius);
    int (*slowed_by)(void *device, unsigned long long *reasons);
} nvml;

typedef struct {
    double watts, core_mhz, memory_mhz, celsius;
    bool is_throttled;
} sensor_reading;

/* Close `self` whether or not this succeeds. */
bool nvml_open(nvml *self, const card *measured, wf_error *error);
void nvml_close(nvml *self);

bool nvml_read(const nvml *self, sensor_reading *reading, wf_error *error);

#endif
