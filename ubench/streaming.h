/* Kernels in which each thread handles one element of some arrays of doubles. */
#ifndef UBENCH_STREAMING_H
#define UBENCH_STREAMING_H

#include "ubench/benchmark.h"

#define STREAMING_KERNELS "init|read|scale|triad|3pt|5pt"
typedef enum {
    STREAMING_INIT,
    STREAMING_READ,
    STREAMING_SCALE,
    STREAMING_TRIAD,
    STREAMING_3PT,
    STREAMING_5PT
} streaming_kernel;

typedef struct {
    streaming_kernel kernel;
    uint32_t elements, threads;
    uint32_t blocks_per_sm; /* at most; 0 for as many as fit */
    uint32_t launches;      /* timed, after one that is not */
    bool swaps_arrays;      /* from one launch to the next */
} streaming;

/* Read and written. */
unsigned streaming_element_bytes(streaming_kernel kernel);

bool streaming_run(const streaming *self, target *where, double *seconds_per_launch, wf_error *error);

#endif
