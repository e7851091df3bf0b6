/* The caches as warming leaves them before each launch of one point. One thread's loads come in the same
 * order whatever the latencies, so what one candidate of a search records, the next can replay. */
#ifndef UBENCH_WARM_START_H
#define UBENCH_WARM_START_H

#include "ubench/benchmark.h"

typedef struct {
    const benchmark *benchmark;
    bench_point point;
    wf_params params;
    WF_ARRAY(wf_snapshot *) snapshots;
    size_t bytes;
    enum { WARM_START_RECORDING, WARM_START_RECORDED, WARM_START_INCOMPLETE } state;
    size_t replayed; /* of the snapshots */
} warm_start;

/* An empty one, which records. */
warm_start warm_start_of(const benchmark *owner, const bench_point *point, const wf_params *params);
void warm_start_release(warm_start *self);

bool warm_start_stands_for(const warm_start *self, const warm_start *other);

/* The two short cuts of these names. */
void warm_start_warm(warm_start *self, wf_device *device, const wf_walk *walk);
void warm_start_announce(warm_start *self, wf_device *device, const wf_walk *loads, uint64_t written_address);

/* Call when the point has run. Returns whether there is anything to replay. */
bool warm_start_finish(warm_start *self);

#endif
