#ifndef CALIBRATE_IMPORT_GPU_BENCHES_H
#define CALIBRATE_IMPORT_GPU_BENCHES_H

#include "calibrate/tables/table.h"

/* Reads the output of gpu-latency (github.com/RRZE-HPC/gpu-benches). Free `rows.items` either way. */
bool import_gpu_latency(table *self, const char *path, wf_error *error);

#endif
