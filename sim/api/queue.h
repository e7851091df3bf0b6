/* The work that streams hold, in simulated time. The host takes none of that time: work waits here until the
 * program asks for a result, so what overlaps does not depend on how fast the host is. */
#ifndef CUDA_QUEUE_H
#define CUDA_QUEUE_H

#include "api/runtime.h"

/* A stream's work up to some task. All zeros is always complete. */
typedef struct {
    handle stream;
    uint64_t sequence;
} queue_mark;

/* Each does one transfer at a time. */
typedef enum {
    ENGINE_NONE,
    ENGINE_TO_DEVICE,
    ENGINE_TO_HOST,
    ENGINE_WITHIN_DEVICE,
    ENGINE_COUNT
} copy_engine;

/* The first member of a struct from malloc, which the queue frees. */
typedef struct task {
    queue_mark after;        /* besides the order of its stream */
    const wf_launch *launch; /* for a kernel */
    copy_engine engine;
    uint64_t cycles;   /* on that engine */
    bool is_host_code; /* whose `finish` runs without the lock, and even after a fault */
    void (*finish)(const struct task *self); /* may be NULL */

    /* The queue sets these. */
    queue_mark place;
    bool has_started;
    uint64_t end_cycle;
    wf_completion completion;
    cuda_error fault;
    struct task *next;
} task;

/* Takes the task whether or not it succeeds. `stream` is as the program gave it, and `place` may be NULL. */
cuda_error queue_add(task *added, handle stream, queue_mark *place);
cuda_error queue_add_copy_of(const task *added, size_t bytes, handle stream, queue_mark *place);

/* All that a stream holds now. For the legacy stream that includes the streams that it waits for. */
cuda_error queue_mark_stream(handle stream, queue_mark *end_of_stream);

bool queue_is_complete(queue_mark wanted);
bool queue_is_empty(void);
bool queue_has_running_kernels(void);
uint64_t queue_oldest_sequence(void); /* UINT64_MAX if it is empty */

typedef struct {
    uint64_t tasks_added; /* also the sequence number of the newest */
    uint64_t tasks_ended, steps;
} queue_activity;
queue_activity queue_activity_so_far(void);

/* Starts or ends one task, and runs the device as far as that takes. False if none does so before the limit.
 * It lets other threads in while it waits for a callback. */
bool queue_step(uint64_t limit_cycle);

/* Makes a fault the device's. Tasks then end with no effect, except that callbacks are told. */
void queue_cancel(cuda_error fault);

/* Waits until the queue is empty, and readies it for a new device. */
void queue_reset(void);

/* waiting.c. All of these may let other threads in. */

/* These run the device, and return its fault if it has one. The second does not wait for work that other
 * threads add meanwhile, and the third does. */
cuda_error queue_finish(queue_mark wanted);
cuda_error queue_finish_all(void);
void queue_drain(void);

/* Where a card would not wait at all, these give up on kernels that make no progress: the first with
 * cudaErrorNotReady, and the second by stopping them. */
cuda_error queue_finish_unless_stuck(queue_mark wanted);
void queue_finish_at_exit(void);

/* For wf_device_options. */
void queue_note_progress(void *context, const char *kernel, uint64_t blocks_done, uint64_t blocks,
                         uint64_t warp_instructions);

/* Lets a little time pass, so that a program that polls comes to an end; may be cudaErrorNotReady. */
cuda_error queue_poll(queue_mark wanted);

/* The same for all the work; false if a further slice would have nothing to do. */
bool queue_run_slice(void);

/* callbacks.c */

/* Runs a task of host code, and then makes it due. False if no thread can be had. */
bool callback_start(task *self);
bool callback_is_running(void);

/* Whether one is running that the device should still wait for. If so, the second sleeps a while. */
bool callback_holds_device(void);
bool callback_await(void);

/* background.c: from now on, work also runs when the program has left it alone for a while. That is for
 * programs that wait for a callback, or for a change in memory, in their own way. */
void background_start(void);

/* streams.c: turns 0 and cudaStreamPerThread into the stream that they stand for. */
cuda_error stream_resolve(handle *stream, bool *is_blocking);

#endif
