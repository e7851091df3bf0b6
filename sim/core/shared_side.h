/* The memory system that the SMs share: TLBs, L2, DRAM, and the instruction caches of wider scope. */
#ifndef SIM_CORE_SHARED_SIDE_H
#define SIM_CORE_SHARED_SIDE_H

#include "memory/icache.h"
#include "memory/l2.h"
#include "memory/request.h"
#include "memory/tlb.h"

typedef struct {
    const wf_params *params;
    global_memory *memory;
    port *cluster_ports;
    ticks cluster_sector_ticks;
    tlbs tlbs;
    l2_cache l2;
    icache *icaches[WF_ICACHE_LEVELS]; /* of a shared level: one for each cluster, or one */
    uint32_t fetching_sm;

    cycle last_translating_cycles;
} shared_side;

/* `self` starts as zeros, and is released whether or not this succeeds. */
bool shared_side_init(shared_side *self, const wf_params *params, global_memory *memory);
void shared_side_release(shared_side *self);

/* The least time that any answer takes. */
cycle shared_side_lookahead(const shared_side *self);

/* Asks the host to fetch what serving a request will touch. */
void shared_side_prefetch(const shared_side *self, const request *item);

/* Carries a request out, and sets its time to when the answer is back. */
void shared_side_serve(shared_side *self, request *item);

#endif
