/* Streams, and the host functions that they call. */
#include "api/queue.h"

/* Priorities are kept, and change nothing. */
enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

typedef struct {
    unsigned flags;
    int priority;
} stream_settings;

static cuda_error create(handle *stream, unsigned flags, int priority) {
    if (flags > STREAM_NON_BLOCKING)
        return REFUSE(cudaErrorInvalidValue, "unknown flags %#x", flags);
    stream_settings settings = {flags, WF_MAX(GREATEST_PRIORITY, WF_MIN(priority, LEAST_PRIORITY))};
    return handle_create(HANDLE_STREAM, &settings, sizeof settings, stream);
}

static stream_settings settings_of(handle stream) {
    const stream_settings *found = handle_find(HANDLE_STREAM, stream);
    return found ? *found : (stream_settings){0};
}

cuda_error stream_resolve(handle *stream, bool *is_blocking) {
    static _Thread_local handle own;
    if (*stream == 0)
        *stream = this_thread.default_stream;
    if (*stream == STREAM_PER_THREAD) {
        cuda_error result = handle_find(HANDLE_STREAM, own) ? cudaSuccess : create(&own, 0, 0);
        if (result)
            return result;
        *stream = own;
    }
    *is_blocking = settings_of(*stream).flags != STREAM_NON_BLOCKING;
    return *stream == STREAM_LEGACY || handle_find(HANDLE_STREAM, *stream)
               ? cudaSuccess
               : refuse_handle(HANDLE_STREAM, *stream);
}

static cuda_error priority_range(int *least, int *greatest) {
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

static cuda_error get_int(handle stream, int *result, int value) {
    bool is_blocking = false;
    cuda_error refusal = stream_resolve(&stream, &is_blocking);
    return refusal ? refusal : GIVE(result, value);
}

static cuda_error get_id(handle stream, uint64_t *id) {
    bool is_blocking = false;
    cuda_error refusal = stream_resolve(&stream, &is_blocking);
    return refusal ? refusal : GIVE(id, stream);
}

static cuda_error at_end_of(handle stream, cuda_error (*wait)(queue_mark)) {
    queue_mark end;
    cuda_error refusal = queue_mark_stream(stream, &end);
    return refusal ? refusal : wait(end);
}

typedef void (*host_function)(void *context);
typedef void (*stream_callback)(handle stream, cuda_error status, void *context);

typedef struct {
    task queued;
    host_function function;
    stream_callback callback;
    handle stream;
    void *context;
} host_task;

static void call_back(const task *finished) {
    const host_task *self = (const host_task *)finished;
    if (self->callback)
        self->callback(self->stream, finished->fault, self->context);
    else if (!finished->fault)
        self->function(self->context);
}

static cuda_error add_host_task(handle stream, host_function function, stream_callback callback,
                                void *context) {
    if (!function && !callback)
        return REFUSE_NULL();
    background_start();
    host_task added = {{.is_host_code = true, .finish = call_back}, function, callback, stream, context};
    return queue_add_copy_of(&added.queued, sizeof added, stream, NULL);
}

CALL(cudaStreamCreate, (handle * stream), create(stream, 0, 0))
CALL(cudaStreamCreateWithFlags, (handle * stream, unsigned flags), create(stream, flags, 0))
CALL(cudaStreamCreateWithPriority, (handle * stream, unsigned flags, int priority),
     create(stream, flags, priority))
CALL(cudaStreamDestroy, (handle stream), handle_destroy(HANDLE_STREAM, stream))
CALL(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest), priority_range(least, greatest))
STREAM_CALL(cudaStreamGetFlags, (handle stream, int *flags),
            get_int(stream, flags, (int)settings_of(stream).flags))
STREAM_CALL(cudaStreamGetPriority, (handle stream, int *priority),
            get_int(stream, priority, settings_of(stream).priority))
STREAM_CALL(cudaStreamGetDevice, (handle stream, int *device), get_int(stream, device, 0))
STREAM_CALL(cudaStreamIsCapturing, (handle stream, int *status), get_int(stream, status, 0))
STREAM_CALL(cudaStreamGetId, (handle stream, uint64_t *id), get_id(stream, id))
STREAM_CALL(cudaStreamSynchronize, (handle stream), at_end_of(stream, queue_finish))
STREAM_CALL(cudaStreamQuery, (handle stream), at_end_of(stream, queue_poll))
STREAM_CALL(cudaLaunchHostFunc, (handle stream, host_function function, void *context),
            add_host_task(stream, function, NULL, context))
STREAM_CALL(cudaStreamAddCallback, (handle stream, stream_callback callback, void *context, unsigned flags),
            flags ? REFUSE(cudaErrorInvalidValue, "unknown flags %#x", flags)
                  : add_host_task(stream, NULL, callback, context))
