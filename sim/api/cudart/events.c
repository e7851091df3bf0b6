/* Events, which read simulated time. */
#include "api/cudart/calls.h"

static cuda_error create(handle *event, unsigned flags) {
    if (flags > (EVENT_BLOCKING_SYNC | EVENT_DISABLE_TIMING))
        return REFUSE(cudaErrorNotSupported,
                      "flags %#x are not supported; no other process can share an event", flags);
    return ON_CONTEXT(create_event, !(flags & EVENT_DISABLE_TIMING), event);
}

static cuda_error record(handle event, handle stream) {
    return ON_CONTEXT(record_event, event, stream_of(stream));
}

static cuda_error at_record_of(handle event, wf_result (*wait)(wf_context *, wf_mark)) {
    wf_mark recorded;
    cuda_error refusal = ON_CONTEXT(mark_event, event, &recorded);
    return refusal ? refusal : wf_cuda_code(wait(wf_cuda_context, recorded));
}

static cuda_error hold_stream(handle stream, handle event) {
    wf_mark recorded;
    cuda_error refusal = ON_CONTEXT(mark_event, event, &recorded);
    return refusal ? refusal : ON_CONTEXT(hold_stream, stream_of(stream), recorded);
}

static cuda_error refuse_graph_flags(unsigned flags) {
    return REFUSE(cudaErrorNotSupported, "flags %#x are for graphs, which are not supported", flags);
}

CALL(cudaEventCreate, (handle * event), create(event, 0))
CALL(cudaEventCreateWithFlags, (handle * event, unsigned flags), create(event, flags))
CALL(cudaEventDestroy, (handle event), ON_CONTEXT(destroy_event, event))
CALL(cudaEventSynchronize, (handle event), at_record_of(event, wf_context_wait))
CALL(cudaEventQuery, (handle event), at_record_of(event, wf_context_poll))
CALL(cudaEventElapsedTime, (float *milliseconds, handle start, handle end),
     wf_cuda_get_elapsed(milliseconds, start, end))
CALL(cudaEventElapsedTime_v2, (float *milliseconds, handle start, handle end),
     wf_cuda_get_elapsed(milliseconds, start, end))
STREAM_CALL(cudaEventRecord, (handle event, handle stream), record(event, stream))
STREAM_CALL(cudaEventRecordWithFlags, (handle event, handle stream, unsigned flags),
            flags ? refuse_graph_flags(flags) : record(event, stream))
STREAM_CALL(cudaStreamWaitEvent, (handle stream, handle event, unsigned flags),
            flags ? refuse_graph_flags(flags) : hold_stream(stream, event))
