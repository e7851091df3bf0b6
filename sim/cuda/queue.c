#include "cuda/queue.h"

#include "cuda/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A full queue holds the host back, as a driver's does. */
enum { TASK_LIMIT = 1024, POLL_MICROSECONDS = 5 };

typedef struct {
    handle stream;
    bool is_blocking; /* takes turns with the legacy stream */
    task *first, *last;
} busy_stream;

static WF_ARRAY(busy_stream) busy;
static size_t task_count, running_kernels;
static uint64_t last_sequence, engine_free_cycle[ENGINE_COUNT];
static pthread_cond_t callback_ended = PTHREAD_COND_INITIALIZER;

static busy_stream *find_busy(handle stream) {
    for (size_t i = 0; i < busy.count; i++)
        if (busy.items[i].stream == stream)
            return &busy.items[i];
    return NULL;
}

bool queue_is_complete(queue_mark wanted) {
    const busy_stream *stream = find_busy(wanted.stream);
    return !stream || stream->first->place.sequence > wanted.sequence;
}

static bool may_start(const busy_stream *self) {
    for (size_t i = 0; self->is_blocking && i < busy.count; i++) {
        const busy_stream *other = &busy.items[i];
        if (other->is_blocking && (self->stream == STREAM_LEGACY || other->stream == STREAM_LEGACY) &&
            other->first->place.sequence < self->first->place.sequence)
            return false;
    }
    return queue_is_complete(self->first->after);
}

/* The program is ended, since it would go on with results that are only half there. */
static void stop_program(const wf_error *error) {
    report_message("%s", error->message);
    for (wf_completion completion; wf_device_take_unfinished(runtime.device, &completion);) {
        task *unfinished = completion.tag;
        unfinished->completion = completion;
        unfinished->finish(unfinished);
    }
    report_flush();
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

static void take_fault(const wf_error *error) {
    if (error->status == WF_STOPPED)
        stop_program(error);
    report_flush();
    runtime.fault = code_for(error->status);
    running_kernels = 0;
    report_message("%s", error->message);
}

static void start(task *self) {
    self->has_started = true;
    self->end_cycle = wf_device_cycle(runtime.device);
    wf_error error;
    if (runtime.fault)
        return;
    if (self->launch) {
        self->end_cycle = WF_FOREVER;
        running_kernels++;
        if (!wf_device_start(runtime.device, self->launch, self, &error))
            take_fault(&error);
    } else if (self->engine != ENGINE_NONE) {
        self->end_cycle = WF_MAX(self->end_cycle, engine_free_cycle[self->engine]) + self->cycles;
        engine_free_cycle[self->engine] = self->end_cycle;
    }
}

static void call_host(task *self) {
    thread_state before = this_thread;
    this_thread.is_in_callback = true;
    pthread_mutex_unlock(&runtime.lock);
    self->finish(self);
    pthread_mutex_lock(&runtime.lock);
    this_thread = before;
    pthread_cond_broadcast(&callback_ended);
}

static void end(task *self) {
    self->fault = runtime.fault;
    self->end_cycle = WF_FOREVER; /* so that no other thread ends it meanwhile */
    if (self->is_host_code)
        call_host(self);
    else if (self->finish && !runtime.fault)
        self->finish(self);
    busy_stream *stream = find_busy(self->place.stream);
    stream->first = self->next;
    if (!stream->first)
        *stream = busy.items[--busy.count];
    task_count--;
    free(self);
}

static uint64_t due_cycle(const task *self) {
    bool is_cancelled = runtime.fault && !self->is_host_code;
    return !self->has_started ? WF_FOREVER : is_cancelled ? 0 : self->end_cycle;
}

/* Starts or ends the oldest task that can do so without time passing. */
static bool act_at_once(void) {
    task *oldest = NULL;
    for (size_t i = 0; i < busy.count; i++) {
        task *first = busy.items[i].first;
        if ((!oldest || first->place.sequence < oldest->place.sequence) &&
            (first->has_started ? due_cycle(first) <= wf_device_cycle(runtime.device)
                                : may_start(&busy.items[i])))
            oldest = first;
    }
    if (oldest)
        (oldest->has_started ? end : start)(oldest);
    return oldest != NULL;
}

/* False if nothing starts or ends before the limit. */
static bool step(uint64_t limit_cycle) {
    if (act_at_once())
        return true;
    uint64_t next_cycle = WF_FOREVER;
    for (size_t i = 0; i < busy.count; i++)
        next_cycle = WF_MIN(next_cycle, due_cycle(busy.items[i].first));
    if (!running_kernels && next_cycle == WF_FOREVER)
        return false;
    wf_completion completion;
    wf_error error;
    if (!wf_device_advance(runtime.device, WF_MIN(next_cycle, limit_cycle), &completion, &error)) {
        take_fault(&error);
        return true;
    }
    if (!completion.has_finished)
        return next_cycle <= limit_cycle;
    task *finished = completion.tag;
    finished->completion = completion;
    running_kernels--;
    end(finished);
    return true;
}

/* All that can hold the work up is a callback that another thread is in. */
static void step_or_wait(void) {
    if (!step(WF_FOREVER))
        pthread_cond_wait(&callback_ended, &runtime.lock);
}

cuda_error queue_finish(queue_mark wanted) {
    while (!queue_is_complete(wanted) || (runtime.fault && act_at_once()))
        if (!queue_is_complete(wanted))
            step_or_wait();
    return runtime.fault;
}

cuda_error queue_finish_all(void) {
    while (task_count > 0)
        step_or_wait();
    return runtime.fault;
}

static uint64_t poll_limit_cycle(void) {
    return wf_device_cycle(runtime.device) +
           (uint64_t)(POLL_MICROSECONDS * runtime.settings.params.gpu_core_clock_mhz);
}

cuda_error queue_poll(queue_mark wanted) {
    for (uint64_t limit_cycle = poll_limit_cycle(); !queue_is_complete(wanted);)
        if (!step(limit_cycle))
            return runtime.fault ? runtime.fault : cudaErrorNotReady;
    return runtime.fault;
}

bool queue_run_briefly(void) {
    if (task_count == 0)
        return false;
    uint64_t limit_cycle = poll_limit_cycle();
    return step(limit_cycle) || running_kernels > 0 || wf_device_cycle(runtime.device) >= limit_cycle;
}

cuda_error queue_add(task *added, handle stream, queue_mark *place) {
    bool is_blocking = false;
    cuda_error result = stream_resolve(&stream, &is_blocking);
    busy_stream *known = find_busy(stream);
    if (!result && !known && !WF_PUSH(busy, (busy_stream){stream, is_blocking, added, added}))
        result = REFUSE_MEMORY();
    if (result) {
        free(added);
        return result;
    }
    if (known)
        known->last = known->last->next = added;
    added->place = (queue_mark){stream, ++last_sequence};
    if (place)
        *place = added->place;
    for (task_count++; task_count > TASK_LIMIT;)
        step_or_wait();
    return cudaSuccess;
}

cuda_error queue_add_copy_of(const task *added, size_t bytes, handle stream, queue_mark *place) {
    task *copy = malloc(bytes);
    return copy ? queue_add(memcpy(copy, added, bytes), stream, place) : REFUSE_MEMORY();
}

cuda_error queue_mark_stream(handle stream, queue_mark *end_of_stream) {
    bool is_blocking = false;
    cuda_error result = stream_resolve(&stream, &is_blocking);
    *end_of_stream = (queue_mark){stream, last_sequence};
    const busy_stream *legacy = find_busy(STREAM_LEGACY);
    /* A task that does nothing stands for what the legacy stream's next one would wait for. */
    if (!result && stream == STREAM_LEGACY && task_count > 0 &&
        !(legacy && legacy->last->place.sequence == last_sequence))
        return queue_add_copy_of(&(task){0}, sizeof(task), stream, end_of_stream);
    return result;
}

void queue_reset(void) {
    memset(engine_free_cycle, 0, sizeof engine_free_cycle);
}
