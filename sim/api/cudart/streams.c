/* Streams, and the host functions that they call. */
#include "api/cudart/calls.h"

/* Priorities are kept, and change nothing. */
enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

static cuda_error create(handle *stream, unsigned flags, int priority) {
    if (flags > STREAM_NON_BLOCKING)
        return REFUSE(cudaErrorInvalidValue, "unknown flags %#x", flags);
    wf_stream_settings settings = {flags == STREAM_NON_BLOCKING,
                                   WF_MAX(GREATEST_PRIORITY, WF_MIN(priority, LEAST_PRIORITY))};
    return ON_CONTEXT(create_stream, settings, stream);
}

static cuda_error priority_range(int *least, int *greatest) {
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

static cuda_error get_flags(handle stream, unsigned *flags) {
    wf_stream_settings settings;
    cuda_error refusal = ON_CONTEXT(stream_settings, stream_of(stream), &settings);
    return refusal ? refusal : GIVE(flags, settings.is_independent ? STREAM_NON_BLOCKING : 0);
}

static cuda_error get_priority(handle stream, int *priority) {
    wf_stream_settings settings;
    cuda_error refusal = ON_CONTEXT(stream_settings, stream_of(stream), &settings);
    return refusal ? refusal : GIVE(priority, settings.priority);
}

/* Every stream is on device 0, and none is being captured. */
static cuda_error get_zero(handle stream, int *value) {
    cuda_error refusal = check_stream(stream);
    return refusal ? refusal : GIVE(value, 0);
}

static cuda_error get_id(handle stream, uint64_t *id) {
    cuda_error refusal = check_stream(stream);
    return refusal ? refusal : GIVE(id, stream_of(stream));
}

static cuda_error at_end_of(handle stream, wf_result (*wait)(wf_context *, wf_mark)) {
    wf_mark end;
    cuda_error refusal = ON_CONTEXT(mark_stream, stream_of(stream), &end);
    return refusal ? refusal : wf_cuda_code(wait(wf_cuda_context, end));
}

typedef void (*host_function)(void *context);
typedef void (*stream_callback)(handle stream, cuda_error status, void *context);

/* Has one of the two functions. Only a callback runs after a fault. */
typedef struct {
    host_function function;
    stream_callback callback;
    handle stream;
    void *context;
} host_call;

static void call_host(const void *closure, wf_result fault) {
    const host_call *call = closure;
    wf_cuda_become_callback_thread();
    if (call->callback)
        call->callback(call->stream, wf_cuda_code(fault), call->context);
    else if (!fault)
        call->function(call->context);
}

static cuda_error add_host_call(handle stream, host_function function, stream_callback callback,
                                void *context) {
    if (!function && !callback)
        return REFUSE_NULL();
    host_call call = {function, callback, stream, context};
    return ON_CONTEXT(add_callback, stream_of(stream), call_host, &call, sizeof call);
}

CALL(cudaStreamCreate, (handle * stream), create(stream, 0, 0))
CALL(cudaStreamCreateWithFlags, (handle * stream, unsigned flags), create(stream, flags, 0))
CALL(cudaStreamCreateWithPriority, (handle * stream, unsigned flags, int priority),
     create(stream, flags, priority))
CALL(cudaStreamDestroy, (handle stream), ON_CONTEXT(destroy_stream, stream))
CALL(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest), priority_range(least, greatest))
STREAM_CALL(cudaStreamGetFlags, (handle stream, unsigned *flags), get_flags(stream, flags))
STREAM_CALL(cudaStreamGetPriority, (handle stream, int *priority), get_priority(stream, priority))
STREAM_CALL(cudaStreamGetDevice, (handle stream, int *device), get_zero(stream, device))
STREAM_CALL(cudaStreamIsCapturing, (handle stream, int *status), get_zero(stream, status))
STREAM_CALL(cudaStreamGetId, (handle stream, uint64_t *id), get_id(stream, id))
STREAM_CALL(cudaStreamSynchronize, (handle stream), at_end_of(stream, wf_context_wait))
STREAM_CALL(cudaStreamQuery, (handle stream), at_end_of(stream, wf_context_poll))
STREAM_CALL(cudaLaunchHostFunc, (handle stream, host_function function, void *context),
            add_host_call(stream, function, NULL, context))
STREAM_CALL(cudaStreamAddCallback, (handle stream, stream_callback callback, void *context, unsigned flags),
            flags ? REFUSE(cudaErrorInvalidValue, "unknown flags %#x", flags)
                  : add_host_call(stream, NULL, callback, context))
