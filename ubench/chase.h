/* The pointer chase behind the latency benchmark. */
#ifndef UBENCH_CHASE_H
#define UBENCH_CHASE_H

#include "ubench/benchmark.h"
#include "ubench/ring.h"

typedef struct {
    target *where;
    ring ring;
    uint64_t untimed_loads, timed_loads; /* of a launch */
    uint32_t warmup_launches;
    bool skips_l1;
    target_launch launch; /* without its arguments */
    uint64_t readings;    /* device memory for the kernel's results, then a word that points to itself */
    wf_error *error;
} chase;

enum { CHASE_UNROLL = 32, CHASE_SELF_POINTER_OFFSET = 128 };

/* One launch from `start`, which has to end at `end`. */
bool chase_launch(chase *self, uint64_t start, uint64_t untimed_loads, uint64_t timed_loads, uint64_t end,
                  double *cycles);

/* The cycles of the timed loads, from running a sample of each kind of lap. It needs the target's short cuts.
 */
bool chase_sampled(chase *self, double *cycles);

#endif
