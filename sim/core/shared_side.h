/* What the SMs share: L2 and memory, the instruction caches of wider scope, and the block dispatcher. */
#ifndef SIM_CORE_SHARED_SIDE_H
#define SIM_CORE_SHARED_SIDE_H

#include "memory/icache.h"
#include "memory/l2.h"
#include "memory/request.h"

typedef struct {
    const wf_params *params;
    wf_counters counters;
    global_memory memory;
    l2_cache l2;
    icache *icaches[WF_ICACHE_LEVELS]; /* of a shared level: one for each cluster, or one */
    uint32_t fetching_sm;
    uint64_t next_block, block_count;
} shared_side;

/* `self` starts as zeros, and is released whether or not this succeeds. */
bool shared_side_init(shared_side *self, const wf_params *params);
void shared_side_release(shared_side *self);

/* The least time that any answer takes. */
cycle shared_side_lookahead(const shared_side *self);

/* Carries a request out, and sets its time to when the answer is back. False if there is no answer. */
bool shared_side_serve(shared_side *self, request *item);

#endif
