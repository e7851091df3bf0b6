/* What an SM sends to the shared side of the chip. The same item comes back as the answer. */
#ifndef SIM_MEMORY_REQUEST_H
#define SIM_MEMORY_REQUEST_H

#include "exec/access.h"
#include "memory/port.h"

/* The lanes of one instruction that wait for a line. */
typedef struct waiter {
    struct waiter *next;
    const instruction *access;
    uint32_t warp_slot;
    lane_mask lanes;
    uint32_t low[WARP_LANES];
} waiter;

typedef enum __attribute__((packed)) {
    REQUEST_READ,
    REQUEST_WRITE,
    REQUEST_ATOMIC,
    REQUEST_INSTRUCTIONS,
    REQUEST_BLOCK, /* one has ended, and the answer brings the next */
} request_kind;

typedef struct request {
    struct request *next; /* in whichever queue holds it */
    cycle time;           /* when it leaves, then when it is back */
    uint32_t sequence;    /* among its SM's */
    uint16_t sm_index;
    request_kind kind;
    uint8_t sectors;
    line_number line;
    uint32_t slot; /* of a write's warp, a fetch's scheduler, or a block */
    waiter *waiters;
    union {
        uint32_t written_bytes[LINE_SECTORS]; /* a bit for each */
        atomic_lanes *operands;
        struct {
            uint64_t code_address;
            uint32_t code_bytes;
        };
        uint64_t block_number;
    };
    uint8_t bytes[LINE_BYTES];
} request;

/* First in, first out. Zero it to start. */
typedef struct {
    request *first, *last;
} request_queue;

static inline void queue_push(request_queue *self, request *item) {
    item->next = NULL;
    *(self->first ? &self->last->next : &self->first) = item;
    self->last = item;
}

static inline request *queue_pop(request_queue *self) {
    request *item = self->first;
    self->first = item->next;
    return item;
}

#endif
