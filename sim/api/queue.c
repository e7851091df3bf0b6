#include "api/queue.h"

#include "api/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A full stream holds the host back, as a driver's does. */
enum { STREAM_TASK_LIMIT = 1024 };

typedef struct {
    handle stream;
    bool is_blocking; /* takes turns with the legacy stream */
    task *first, *last;
    size_t task_count;
} busy_stream;

static WF_ARRAY(busy_stream) busy;
static size_t running_kernels;
static uint64_t engine_free_cycle[ENGINE_COUNT];
static queue_activity activity;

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

bool queue_is_empty(void) {
    return busy.count == 0;
}

bool queue_has_running_kernels(void) {
    return running_kernels > 0;
}

uint64_t queue_oldest_sequence(void) {
    uint64_t oldest = UINT64_MAX;
    for (size_t i = 0; i < busy.count; i++)
        oldest = WF_MIN(oldest, busy.items[i].first->place.sequence);
    return oldest;
}

queue_activity queue_activity_so_far(void) {
    return activity;
}

static bool may_start(const busy_stream *self) {
    if (self->first->is_host_code && callback_is_running())
        return false;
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

void queue_cancel(cuda_error fault) {
    runtime.fault = fault;
    running_kernels = 0;
}

static void take_fault(const wf_error *error) {
    if (error->status == WF_STOPPED)
        stop_program(error);
    report_flush();
    queue_cancel(code_for(error->status));
    report_message("%s", error->message);
}

static void start(task *self) {
    self->has_started = true;
    self->end_cycle = wf_device_cycle(runtime.device);
    self->fault = runtime.fault;
    if (self->is_host_code && !callback_start(self))
        queue_cancel(REFUSE(cudaErrorMemoryAllocation, "the host has no thread left for a callback"));
    if (runtime.fault)
        return;
    wf_error error;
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

static void end(task *self) {
    if (self->finish && !self->is_host_code && !runtime.fault)
        self->finish(self);
    busy_stream *stream = find_busy(self->place.stream);
    stream->first = self->next;
    stream->task_count--;
    if (!stream->first)
        *stream = busy.items[--busy.count];
    free(self);
    activity.tasks_ended++;
    runtime_announce_change();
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

bool queue_step(uint64_t limit_cycle) {
    activity.steps += !queue_is_empty();
    if (callback_await() || act_at_once())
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

cuda_error queue_add(task *added, handle stream, queue_mark *place) {
    bool is_blocking = false;
    cuda_error result = stream_resolve(&stream, &is_blocking);
    busy_stream *known = find_busy(stream);
    if (!result && !known && !WF_PUSH(busy, (busy_stream){stream, is_blocking, added, added, 0}))
        result = REFUSE_MEMORY();
    if (result) {
        free(added);
        return result;
    }
    if (known)
        known->last = known->last->next = added;
    added->place = (queue_mark){stream, ++activity.tasks_added};
    if (place)
        *place = added->place;
    runtime_announce_change();
    busy_stream *own = find_busy(stream);
    if (++own->task_count > STREAM_TASK_LIMIT)
        queue_finish(own->first->place);
    return cudaSuccess;
}

cuda_error queue_add_copy_of(const task *added, size_t bytes, handle stream, queue_mark *place) {
    task *copy = malloc(bytes);
    return copy ? queue_add(memcpy(copy, added, bytes), stream, place) : REFUSE_MEMORY();
}

cuda_error queue_mark_stream(handle stream, queue_mark *end_of_stream) {
    bool is_blocking = false;
    cuda_error result = stream_resolve(&stream, &is_blocking);
    *end_of_stream = (queue_mark){stream, activity.tasks_added};
    const busy_stream *legacy = find_busy(STREAM_LEGACY);
    /* A task that does nothing stands for what the legacy stream's next one would wait for. */
    if (!result && stream == STREAM_LEGACY && !queue_is_empty() &&
        !(legacy && legacy->last->place.sequence == activity.tasks_added))
        return queue_add_copy_of(&(task){0}, sizeof(task), stream, end_of_stream);
    return result;
}

void queue_reset(void) {
    queue_drain();
    memset(engine_free_cycle, 0, sizeof engine_free_cycle);
}
