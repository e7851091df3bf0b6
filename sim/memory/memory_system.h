/* The memory system that the SMs share: TLBs, L2 with its partitions, and the instruction caches of wider
 * scope. */
#ifndef SIM_MEMORY_MEMORY_SYSTEM_H
#define SIM_MEMORY_MEMORY_SYSTEM_H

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
    arena icache_room;
    uint32_t fetched_code_lines; /* up to the last that L2 has been asked for */
} memory_system;

/* `self` starts as zeros, and is released whether or not this succeeds. */
bool memory_system_init(memory_system *self, const wf_params *params, global_memory *memory);
void memory_system_release(memory_system *self);

/* The least time that any answer takes. */
cycle memory_system_lookahead(const memory_system *self);

/* Serving a request is these two. They share no state, and each must see all requests in order. */
void memory_system_move_bytes(const memory_system *self, request *item);
void memory_system_time(memory_system *self, const request *item, wf_counters *counters,
                        memory_outcome *outcome);

HOST_PREFETCHER void memory_system_host_prefetch_bytes(const memory_system *self, const request *item) {
    if (!is_data_request(item))
        return;
    const memory_page *page = global_memory_page(self->memory, line_address(item->line));
    if (page && page->bytes)
        host_prefetch_sectors(global_memory_line(self->memory, item->line), item->sectors);
    host_prefetch_sectors(item->bytes, item->sectors);
    if (item->kind != REQUEST_READ)
        __builtin_prefetch(item->waiters);
}

HOST_PREFETCHER void memory_system_host_prefetch_tags(const memory_system *self, const request *item) {
    if (!is_data_request(item))
        return;
    l2_host_prefetch(&self->l2, item->sm_index, item->line);
    tlbs_host_prefetch(&self->tlbs, item->sm_index);
}

#endif
