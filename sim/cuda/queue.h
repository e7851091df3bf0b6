/* The work that streams hold, in simulated time. The host takes none of that time: work waits here until the
 * program asks for a result, so what overlaps does not depend on how fast the host is. */
#ifndef CUDA_QUEUE_H
#define CUDA_QUEUE_H

#include "cuda/runtime.h"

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
    uint64_t cycles;                         /* on that engine */
    bool is_host_code;                       /* which finishes without the lock, and even after a fault */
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

/* These run the device, and return its fault if it has one. */
cuda_error queue_finish(queue_mark wanted);
cuda_error queue_finish_all(void);

/* Lets a little time pass, so that a program that polls comes to an end; may be cudaErrorNotReady. */
cuda_error queue_poll(queue_mark wanted);

/* The same for all the work; false if there is none that this thread can do. */
bool queue_run_briefly(void);

void queue_reset(void);

/* background.c: from now on, work also runs when the program has made no call for a while. That is for
 * programs that wait for a callback, or for a change in memory, in their own way. */
void background_start(void);

/* streams.c: turns 0 and cudaStreamPerThread into the stream that they stand for. */
cuda_error stream_resolve(handle *stream, bool *is_blocking);

#endif
