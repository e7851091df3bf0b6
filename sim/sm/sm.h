/* One SM. It does work only in cycles in which something happens to it, and touches nothing outside itself
 * but through its crossbar end. sm.c holds its blocks, issue.c its schedulers, fetch.c its instruction supply
 * and load_store.h its way to memory. */
#ifndef SIM_SM_SM_H
#define SIM_SM_SM_H

#include "memory/crossbar.h"
#include "memory/icache.h"
#include "memory/l1.h"
#include "memory/prefetch/prefetcher.h"
#include "sm/ages.h"
#include "sm/plan.h"
#include "sm/tma.h"
#include "sm/wheel.h"

enum { MAX_SCHEDULERS = 8, SCHEDULER_STATE_WORDS = 4 };

/* Groups of cp.async that a warp can have open. */
enum { COPY_GROUPS = 8 };

/* A warp's values may lag behind its timing: a deferrable instruction is only timed when it issues. It is
 * computed, with the rest of its run, when the warp comes to one that needs values. */
typedef struct timed_warp {
    /* Timing a deferrable instruction needs only these, which fill one line of the host's cache. */
    _Alignas(WF_HOST_LINE_BYTES) const issue_info *next; /* to issue; `state.pc` is the next to compute */
    cycle *ready;     /* by slot; PENDING plus the number of answers that a load still waits for */
    cycle not_before; /* whatever its operands */
    const cost_timing *timing;
    wf_counters *counters;    /* of its kernel, as this SM may write them */
    work_count *work;         /* likewise */
    const uint8_t *registers; /* follow `ready` */
    uint16_t active_count;
    uint16_t redirect_cycles; /* after a taken branch; they add to any wait for the target's line */
    uint32_t held_limit;      /* it holds the code that ends before this machine instruction */

    /* Other instructions need the next line too. */
    running_kernel *kernel;
    const ir_instruction *code;
    const issue_info *issue;             /* for each instruction of `code` */
    uint64_t fetched_start, fetched_end; /* the addresses of the line of code that it holds */
    uint64_t first_sequence;             /* an earlier request of this slot was another warp's */
    uint32_t held_first;                 /* the first machine instruction in that line */
    uint32_t open_requests, open_writes; /* the first counts the second too */
    uint8_t block_slot;
    bool is_refetching;

    uint32_t copy_group; /* that is not yet committed */
    uint16_t open_copies[COPY_GROUPS];
    bulk_transfer *transfers;           /* that it has issued and that are not complete, newest first */
    uint32_t bulk_group;                /* that is not yet committed */
    uint32_t needed_transfers;          /* those that still need its block */
    cycle products_end[PRODUCT_GROUPS]; /* when the wgmma of each age, and all older ones, are complete */
    _Alignas(WF_HOST_LINE_BYTES) warp_state state;
} timed_warp;

typedef struct {
    block state;
    running_kernel *kernel;
    uint32_t busy_warps; /* not exited, or waiting for a read or an atomic */
    void *storage;       /* of its warps and its shared memory */
    size_t storage_bytes;
    uint32_t first_warp; /* its slot */
    cluster_places cluster;
} timed_block;

typedef struct {
    _Alignas(WF_HOST_LINE_BYTES) warp_mask warps;
    uint32_t last_slot; /* of the warp that issued last */
    cycle free_at, unit_free_at[UNIT_COUNT];
    fetch_path fetch;
    uint64_t policy_state[SCHEDULER_STATE_WORDS]; /* the scheduling policy's; zeros at first */
} scheduler;

typedef struct sm {
    cycle now, next_starvation_check;
    const wf_params *params;
    struct sm_observation *observation; /* only for an observer */
    bool failed;
    uint32_t steps; /* cycles in which it had work, in its last run */

    execution_unit unit_of[MAX_WARPS]; /* that each warp's next instruction needs */
    warp_mask wanting[UNIT_COUNT];     /* the same, by unit */
    /* A warp that is in none of these is in the wheel, at a barrier, or done. */
    warp_mask awaiting_answer, awaiting_code, awaiting_credit;
    warp_mask sleepers;    /* are in the wheel for the limit of their sleep, which is their `not_before` */
    warp_mask resident;    /* have started and not retired */
    cycle barrier_free_at; /* one unit counts the warps of all blocks as they arrive */
    port load_store, warp_starter, to_peers;
    ticks line_ticks, access_ticks, warp_start_ticks, peer_sector_ticks;
    wheel wheel;
    scheduler *scheduler_of[MAX_WARPS];
    scheduler schedulers[MAX_SCHEDULERS];
    warp_ages ages;
    warp_ages demotions;    /* see starvation.c; a warp is as old as its last demotion */
    warp_mask last_demoted; /* and those that have started since */
    warp_mask starved;      /* go before all others */

    l1_cache l1, texture_cache, constant_cache;
    cache inner_constant_cache;
    prefetcher l1_prefetcher;
    uint32_t l1_bytes;
    uint64_t last_kernel; /* the serial of the last that the caches were prepared for */
    crossbar_end crossbar;
    tma_engine tma;
    pool open_accesses, waiters, operands;
    icache icaches[WF_ICACHE_LEVELS * MAX_SCHEDULERS];
    unsigned icache_count;
    const timed_warp *fetching;
    const request *arriving_code; /* while the warps that wait for code try again */
    uint32_t open_fetches;

    warp_mask started; /* slots that have ever held a warp */
    uint32_t resident_blocks;
    uint16_t blocks_dealt; /* so far; it may wrap round */
    cycle counted_until;   /* in active_sm_cycles */
    arena *memory;
    wf_error error;
    kernel_warnings warnings;
    timed_block *blocks[MAX_WARPS]; /* each has a warp, so they are no more; NULL until a slot is used */
    timed_warp warps[MAX_WARPS];
} sm;

sm *sm_create(const wf_params *params, uint32_t index, arena *memory);
void sm_release(sm *self);

static inline cycle sm_next_event(const sm *self) {
    cycle issue = wheel_next(&self->wheel, self->now), answer = crossbar_next_arrival(&self->crossbar);
    return WF_MIN(issue, answer);
}

HOST_PREFETCHER void sm_host_prefetch_next_event(const sm *self) {
    __builtin_prefetch(&self->now);
    host_prefetch(&self->wheel, offsetof(wheel, slots));
}

/* The soonest that the memory system could answer a request that it has not yet served. */
static inline cycle sm_first_answer(const sm *self, cycle lookahead) {
    const timetable *sent = &self->crossbar.sent;
    return timetable_count(sent) ? sent->first->time + lookahead : NEVER;
}

/* Runs every cycle before `limit` and before sm_first_answer. */
void sm_run(sm *self, cycle limit, cycle lookahead);

/* Counts its active cycles up to a time, for the kernel of its first block. */
void sm_count_active_cycles(sm *self, cycle until);

/* The rest is for the SM's own files. */

static inline warp_mask warp_bit(const timed_warp *warp) {
    return (warp_mask)1 << warp->state.slot;
}

/* What a warp loses on a branch or an exit that it does not take; ptxas has it wait five cycles in all. */
static inline uint32_t untaken_cycles(const sm *self) {
    return WF_MIN(4, self->params->fetch_branch_cycles);
}

static inline uint32_t scheduler_index(const sm *self, const timed_warp *warp) {
    return (uint32_t)(self->scheduler_of[warp->state.slot] - self->schedulers);
}

static inline uint32_t timed_pc(const timed_warp *warp) {
    return (uint32_t)(warp->next - warp->issue);
}

/* sm.c */
void sm_receive(sm *self);
void sm_retire_if_done(sm *self, timed_warp *warp);
/* These two return NULL, and fail the SM, when memory runs out. */
request *sm_new_request(sm *self, request_kind kind, running_kernel *kernel);
void *sm_take(sm *self, pool *from, size_t bytes);

/* issue.c: works out when a warp's next instruction can issue, and waits for that. */
void schedule_warp(sm *self, timed_warp *warp);
/* The same for a warp that had no lanes to run, and may have some now. */
void resume_warp(sm *self, timed_warp *warp);

/* execute.c: these carry out the instruction at `state.pc`, and move the warp on. The first is for one that
 * neither computes, accesses memory nor branches. */
void execute_other(sm *self, timed_warp *warp, const ir_instruction *instruction, lane_mask lanes);
void execute_for_free(sm *self, timed_warp *warp, const ir_instruction *instruction, lane_mask lanes,
                      cycle ready);

/* starvation.c: returns the warps among `due` that may try to issue, and puts the others off. */
warp_mask favour_starved_warps(sm *self, warp_mask due);
/* They are the youngest, and rank with the warps that were demoted last. */
void note_new_warps(sm *self, warp_mask warps);

/* fetch.c */
bool fetch_init(sm *self);
/* Brings the warp's next instruction, delaying `not_before`. False if it has to wait for the memory system.
 */
bool fetch_lines(sm *self, timed_warp *warp);
void fetch_receive(sm *self, const request *answer);

/* load_store.c */
void load_store_issue(sm *self, timed_warp *warp, const ir_instruction *access, lane_mask lanes);
/* A function's parameters lie in local memory here, and in registers on a GPU. */
void pass_in_registers(sm *self, timed_warp *warp, const ir_instruction *access, lane_mask lanes,
                       cycle ready);

/* warpgroup.c: runs a KIND_WARPGROUP instruction, and notes an OP_COMMIT_PRODUCTS. */
void warpgroup_issue(sm *self, timed_warp *warp, const ir_instruction *instruction, lane_mask lanes);
void close_product_group(timed_warp *warp);

/* sleep.c: for a warp that has no lanes to run, and some that are suspended. */
void limit_sleep(sm *self, timed_warp *warp);
/* Returns the warps among `due` that were not asleep, and wakes the others. */
warp_mask end_sleeps(sm *self, warp_mask due);
/* Call when an mbarrier of the block has changed, or its cluster's barrier. */
void wake_block(sm *self, timed_block *owner);

/* peers.c: the other blocks of a cluster. */
void count_cluster_arrival(sm *self, timed_warp *warp);
/* The request goes to these ranks, from this warp's block. */
void address_to_peers(request *item, const timed_warp *from, uint32_t ranks);
/* Returns when the way to other SMs takes some sectors. */
cycle take_way_to_peers(sm *self, timed_warp *warp, sector_mask sectors);
/* Does what another SM has asked for, and answers. */
void serve_peer(sm *self, request *item);
void hear_of_cluster_arrival(sm *self, const request *news);
/* The block that a request has come to, or NULL if that has ended. */
timed_block *receiver_of(sm *self, const request *item);
void fail_at_exited_block(sm *self, const request *item);

/* answers.c */
void load_store_receive(sm *self, request *answer);
/* Call when something that the warp may be waiting for, to go on or to end, has happened. */
void review_warp(sm *self, timed_warp *warp);
/* Call when a credit has come back. */
void use_returned_credit(sm *self);

#endif
