/* What the timing code tells an observer. It calls these only where `sm->watch` is set, and they change
 * nothing of it. */
#ifndef SIM_CORE_WATCH_H
#define SIM_CORE_WATCH_H

#include "core/load_store.h"
#include "core/shared_side.h"
#include "exec/observe.h"

#define IS_WATCHED(sm) __builtin_expect((sm)->watch != NULL, 0)

/* Why a register is late. The delays are the parts of a load's time that have a cause of their own. */
typedef struct {
    wf_cycle_use reason;
    uint32_t delays[WF_USE_TLB + 1];
} lateness;

typedef struct {
    WF_ARRAY(lateness) registers;  /* by slot */
    cycle start_cycle, free_cycle; /* the second is when its last instruction let it go */
    wf_cycle_use held_by;          /* if it is held beyond that */
    wf_cycle_use blocked_by;       /* if the crossbar has turned it away since; else WF_USE_ISSUE */
    uint32_t open_requests;        /* after its last instruction */
    wf_instruction_event event;
    uint64_t misses_before, conflicts_before;
} warp_watch;

typedef struct sm_watch {
    const wf_observer *observer;
    struct write_log *writes; /* the device's */
    warp_watch warps[MAX_WARPS];
    cycle charged_until[MAX_SCHEDULERS];
    cycle conflicts_until; /* the load/store unit is held by an access with bank conflicts */
    pool lives;
} sm_watch;

typedef struct request_life {
    wf_request_event event;
    wf_cycle_use held_by; /* if it leaves late */
} request_life;

/* watch_issue.c */
bool watch_init(sm *self, const wf_observer *observer, struct write_log *writes, cycle busy_since);
void watch_release(sm *self);
bool watch_warp_start(sm *self, const timed_warp *one);
void watch_block_end(const sm *self, const timed_warp *last);
void watch_before(sm *self, const timed_warp *one, const instruction *next, lane_mask lanes);
void watch_after(sm *self, const timed_warp *one, const instruction *next);
void watch_blocked(sm *self, warp_mask turned_away);
/* Charges as idle what is left of a stretch in which kernels ran. */
uint64_t watch_close_stretch(sm *self, cycle start, cycle end);

/* watch_requests.c */
void watch_request(sm *self, const issued_access *current, request *item);
void watch_l1_read(sm *self, const issued_access *current, cache_route route, line_access part,
                   sector_mask hits, sector_mask misses, cycle start);
void watch_fence(const sm *self, const timed_warp *one, const instruction *fence);
void watch_serve(sm *const *sms, uint32_t sm_index, shared_side *shared, request *item);
void watch_answer(sm *self, const request *answer, const waiter *waiting);
void watch_request_end(sm *self, request *answer);

/* watch_stale.c: who last wrote each word of the lines that some L1 holds. */
typedef struct write_log {
    void *lines; /* a tree */
} write_log;
void write_log_release(write_log *self);
void log_write(sm *const *sms, uint32_t sm_index, const request *item);
void check_freshness(const sm *self, const issued_access *current, line_access part, sector_mask hits);

#endif
