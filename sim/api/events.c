/* Events, which read simulated time. */
#include "api/queue.h"

typedef struct {
    bool is_timed;
    queue_mark recorded; /* the latest record */
    uint64_t cycle;
} event_state;

typedef struct {
    task queued;
    handle event;
} record_task;

static cuda_error create(handle *event, unsigned flags) {
    if (flags > (EVENT_BLOCKING_SYNC | EVENT_DISABLE_TIMING))
        return REFUSE(cudaErrorNotSupported,
                      "flags %#x are not supported; no other process can share an event", flags);
    event_state state = {.is_timed = !(flags & EVENT_DISABLE_TIMING)};
    return handle_create(HANDLE_EVENT, &state, sizeof state, event);
}

static void note_time(const task *finished) {
    event_state *state = handle_find(HANDLE_EVENT, ((const record_task *)finished)->event);
    if (state && state->recorded.sequence == finished->place.sequence)
        state->cycle = wf_device_cycle(runtime.device);
}

static cuda_error record(handle event, handle stream) {
    event_state *state = handle_find(HANDLE_EVENT, event);
    if (!state)
        return refuse_handle(HANDLE_EVENT, event);
    record_task added = {{.finish = note_time}, event};
    return queue_add_copy_of(&added.queued, sizeof added, stream, &state->recorded);
}

static cuda_error at_record_of(handle event, cuda_error (*wait)(queue_mark)) {
    const event_state *state = handle_find(HANDLE_EVENT, event);
    return state ? wait(state->recorded) : refuse_handle(HANDLE_EVENT, event);
}

static cuda_error hold_stream(handle stream, handle event) {
    const event_state *state = handle_find(HANDLE_EVENT, event);
    if (!state)
        return refuse_handle(HANDLE_EVENT, event);
    return queue_add_copy_of(&(task){.after = state->recorded}, sizeof(task), stream, NULL);
}

/* A program may leave out the wait, trusting the host to be the slower; here it never is, so this waits. */
static cuda_error time_of(handle event, uint64_t *cycle) {
    cuda_error refusal = at_record_of(event, queue_finish_unless_stuck);
    const event_state *state = handle_find(HANDLE_EVENT, event);
    if (refusal)
        return refusal;
    if (!state || !state->is_timed || !state->recorded.sequence)
        return REFUSE(cudaErrorInvalidResourceHandle,
                      "an event was never recorded, or has cudaEventDisableTiming");
    *cycle = state->cycle;
    return cudaSuccess;
}

static cuda_error elapsed(float *milliseconds, handle start, handle end) {
    uint64_t start_cycle = 0, end_cycle = 0;
    cuda_error refusal = time_of(start, &start_cycle);
    refusal = refusal ? refusal : time_of(end, &end_cycle);
    double cycles = (double)end_cycle - (double)start_cycle;
    return refusal ? refusal
                   : GIVE(milliseconds, (float)(cycles / runtime.settings.params.gpu_core_clock_mhz / 1000));
}

static cuda_error refuse_graph_flags(unsigned flags) {
    return REFUSE(cudaErrorNotSupported, "flags %#x are for graphs, which are not supported", flags);
}

CALL(cudaEventCreate, (handle * event), create(event, 0))
CALL(cudaEventCreateWithFlags, (handle * event, unsigned flags), create(event, flags))
CALL(cudaEventDestroy, (handle event), handle_destroy(HANDLE_EVENT, event))
CALL(cudaEventSynchronize, (handle event), at_record_of(event, queue_finish))
CALL(cudaEventQuery, (handle event), at_record_of(event, queue_poll))
CALL(cudaEventElapsedTime, (float *milliseconds, handle start, handle end), elapsed(milliseconds, start, end))
CALL(cudaEventElapsedTime_v2, (float *milliseconds, handle start, handle end),
     elapsed(milliseconds, start, end))
STREAM_CALL(cudaEventRecord, (handle event, handle stream), record(event, stream))
STREAM_CALL(cudaEventRecordWithFlags, (handle event, handle stream, unsigned flags),
            flags ? refuse_graph_flags(flags) : record(event, stream))
STREAM_CALL(cudaStreamWaitEvent, (handle stream, handle event, unsigned flags),
            flags ? refuse_graph_flags(flags) : hold_stream(stream, event))
