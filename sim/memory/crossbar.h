/* One SM's end of the crossbar: its two ports, its finite credits, and what is on the way. */
#ifndef SIM_MEMORY_CROSSBAR_H
#define SIM_MEMORY_CROSSBAR_H

#include "memory/pool.h"
#include "memory/request.h"
#include "memory/timetable.h"

typedef struct {
    uint16_t sm_index;
    bool has_run_out;                 /* of the host's memory, and has lost a request */
    uint32_t credits, miss_registers; /* left */
    uint64_t sequence;
    ticks sector_ticks;
    port outward, inward;
    request_queue backlog; /* waiting for a credit or a miss register */
    timetable sent;        /* until the memory system serves them */
    timetable posted;      /* the answers that it has given since the SM last ran, in no order */
    timetable arrivals;
    cycle host_fetched_until; /* the host has been fetching for the answers that arrive before then */
    pool requests;
} crossbar_end;

void crossbar_init(crossbar_end *self, const wf_params *params, uint32_t sm_index, arena *memory);
void crossbar_release(crossbar_end *self);

/* NULL when memory runs out. */
static inline request *crossbar_new_request(crossbar_end *self, request_kind kind) {
    request *item = pool_take(&self->requests, wf_round_up(sizeof *item, WF_HOST_LINE_BYTES));
    if (item) {
        item->kind = kind;
        item->route = ROUTE_USUAL;
        item->sm_index = self->sm_index;
        item->sequence = self->sequence++;
        item->sectors = 0;
        item->waiter_count = 0;
        item->cache = NULL;
        item->life = NULL;
    }
    return item;
}

/* Data requests leave in order, when there is a credit. A block's end stays behind them, and only
 * instruction fetches and answers to other SMs overtake. */
void crossbar_send(crossbar_end *self, request *item, cycle now);

/* Whether a read would leave at once. */
static inline bool crossbar_has_room_for_read(const crossbar_end *self) {
    return !self->backlog.first && self->credits && self->miss_registers;
}

/* The sender and its sequence break ties, so that the order does not depend on when answers were delivered.
 * Blocks start last, and by their slots, since the dispatcher numbers them whenever it gets to it. */
static inline timed_request arrival_of(request *answer, cycle time) {
    enum { SEQUENCE_BITS = 48 };
    uint64_t rank = answer->kind == REQUEST_BLOCK_START
                        ? UINT64_MAX << SEQUENCE_BITS | answer->slot
                        : (uint64_t)answer->sm_index << SEQUENCE_BITS | answer->sequence;
    return (timed_request){time, rank, answer};
}

/* `answer->time` is when it arrives. This and the next are false when memory runs out. */
static inline bool crossbar_deliver(crossbar_end *self, request *answer) {
    return timetable_insert(&self->arrivals, arrival_of(answer, answer->time));
}

/* Delivers many answers for less. They are to be collected before the SM runs again. */
static inline bool crossbar_post(crossbar_end *self, request *answer, cycle time) {
    return timetable_append(&self->posted, arrival_of(answer, time));
}

static inline void crossbar_collect(crossbar_end *self) {
    if (timetable_count(&self->posted) && !timetable_merge(&self->arrivals, &self->posted))
        self->has_run_out = true;
}

HOST_PREFETCHER void crossbar_host_prefetch(const crossbar_end *self) {
    __builtin_prefetch(self->backlog.first);
    __builtin_prefetch(self->sent.first);
    __builtin_prefetch(self->arrivals.first);
    if (!timetable_count(&self->posted))
        return;
    timetable_host_prefetch(&self->posted);
    timetable_host_prefetch(&self->arrivals);
}

static inline cycle crossbar_next_arrival(const crossbar_end *self) {
    return timetable_first_time(&self->arrivals);
}

/* Takes the next answer, and moves its time on to when it is through the port. */
request *crossbar_receive(crossbar_end *self);

static inline void crossbar_finish(crossbar_end *self, request *item) {
    pool_give_back(&self->requests, item);
}

#endif
