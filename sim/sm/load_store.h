/* The load/store unit's own parts. On-chip accesses and cache hits move their bytes at issue; everything else
 * at L2, and into registers when the answer is back. */
#ifndef SIM_SM_LOAD_STORE_H
#define SIM_SM_LOAD_STORE_H

#include "sm/sm.h"

typedef union {
    atomic_lanes atomic;
    copy_lanes copy;
} lane_operands_kept;

/* One of the SM's caches, as a kind of read sees it. */
typedef struct {
    l1_cache *cache;
    uint32_t latency, fill_bytes;
    wf_counter reads; /* hits, misses and merges follow it */
} cache_route;

typedef struct {
    const uint8_t *line_bytes;
    lane_mask lanes;
} line_hit;

/* One instruction on its way through the unit. */
typedef struct {
    address_group group;
    timed_warp *warp;
    const ir_instruction *access;
    lane_operands_kept *operands; /* of an atomic or a copy */
    open_access *open;            /* once some lanes of the present group wait */
    cache_route route;            /* for read_cached */
    lane_mask lanes;
    cycle unit_cycle, ready; /* the first is when its present part got the unit */
    uint32_t awaited;        /* answers */
    /* A group's lanes get their bytes after all its lines are looked up, so that the host fetches those
     * together. A line that is evicted meanwhile keeps its bytes. */
    uint32_t hit_count;
    line_hit hits[WARP_LANES];
} issued_access;

/* line_access.c: each of these takes one line's part of an access, which got the unit at `start`. A part with
 * no lanes moves no bytes, and only takes the time. */
void read_cached(sm *self, issued_access *current, line_access part, cycle start);
void read_at_l2(sm *self, issued_access *current, line_access part, cycle start);
void write_line(sm *self, issued_access *current, line_access part, cycle start);
void write_local_line(sm *self, issued_access *current, line_access part, cycle start);
void update_at_l2(sm *self, issued_access *current, line_access part, cycle start);
/* The part's line is one of another block's shared memory. */
void access_peer(sm *self, issued_access *current, line_access part, uint32_t rank);
/* Does a block-scope atomic in L1, if the sectors are there. */
bool update_in_l1(sm *self, issued_access *current, line_access part, cycle start);

/* answers.c: call it before these SMs run. */
void host_prefetch_first_answers(sm *const *sms, uint32_t count, cycle lookahead);

/* Gives a load's or a copy's lanes their bytes from a line. */
static inline void deliver_bytes(const warp_state *to, const ir_instruction *access,
                                 const uint8_t *line_bytes, const uint32_t *low, lane_mask lanes,
                                 const lane_operands_kept *operands) {
    if (access->kind == KIND_COPY)
        copy_finish(to, line_bytes, low, lanes, &operands->copy);
    else if (lanes)
        to->library->load_from_line(to, access, line_bytes, low, lanes);
}

static inline void set_ready(timed_warp *warp, const ir_instruction *access, cycle ready) {
    for (unsigned i = 0; i < MAX_DESTS && access->dest[i] != NO_OPERAND; i++)
        warp->ready[access->dest[i]] = ready;
}

/* Takes the unit for an access to shared memory, and returns when that is done. */
static inline cycle pass_through_banks(sm *self, const timed_warp *warp, const ir_instruction *access,
                                       bank_passes wavefronts) {
    wf_counters *counters = warp->counters;
    counters->shared_accesses++;
    counters->by_index[access->kind == KIND_LOAD ? WF_C_shared_reads : WF_C_shared_writes]++;
    counters->shared_conflicts += wavefronts.conflicts;
    ticks holding = wavefronts.count * self->line_ticks;
    return port_take(&self->load_store, self->now, WF_MAX(holding, self->access_ticks)) +
           (holding - self->line_ticks) / CYCLE_TICKS + self->params->shmem_latency;
}

/* The short way for a load or a store of shared memory. False if it has done nothing, and the instruction is
 * for load_store_issue. */
static inline bool issue_to_shared(sm *self, timed_warp *warp, const decoded_step *current, lane_mask lanes) {
    bank_passes wavefronts =
        current->run_timed && lanes ? current->run_timed(&warp->state, current, lanes) : (bank_passes){0};
    if (!wavefronts.count)
        return false;
    cycle ready = pass_through_banks(self, warp, current->instruction, wavefronts);
    set_ready(warp, current->instruction, WF_MAX(ready, self->now + 1));
    return true;
}

#endif
