/* What each thread has of its own: its last error and its default stream. */
#include "api/cudart/calls.h"

_Static_assert((int)STREAM_LEGACY == WF_DEFAULT_STREAM && (int)STREAM_PER_THREAD < WF_FIRST_HANDLE,
               "a program's streams are the context's handles");

static _Thread_local struct {
    cuda_error last_error;
    handle default_stream; /* of the present call */
    wf_handle per_thread_stream;
} this_thread;

cuda_error call_enter(const char *name, handle default_stream, bool outlives_faults) {
    this_thread.default_stream = default_stream;
    return wf_cuda_enter(name, outlives_faults);
}

cuda_error call_leave(cuda_error result) {
    wf_cuda_leave();
    return result == cudaSuccess || result == cudaErrorNotReady ? result : set_last_error(result);
}

cuda_error set_last_error(cuda_error code) {
    return this_thread.last_error = code;
}

/* If the thread's stream cannot be created, the handle stays one that the context refuses. */
wf_handle stream_of(handle stream) {
    stream = stream ? stream : this_thread.default_stream;
    if (stream != STREAM_PER_THREAD)
        return stream;
    if (!wf_context_has(wf_cuda_context, WF_STREAM, this_thread.per_thread_stream))
        wf_context_create_stream(wf_cuda_context, (wf_stream_settings){0}, &this_thread.per_thread_stream);
    return this_thread.per_thread_stream;
}

EXPORTED cuda_error cudaPeekAtLastError(void) {
    cuda_error fault = wf_cuda_context ? ON_CONTEXT(fault) : cudaSuccess;
    return fault ? fault : this_thread.last_error;
}

EXPORTED cuda_error cudaGetLastError(void) {
    cuda_error last = cudaPeekAtLastError();
    set_last_error(cudaSuccess);
    return last;
}

EXPORTED const char *cudaGetErrorName(cuda_error code) {
    return wf_cuda_error_name(code);
}

EXPORTED const char *cudaGetErrorString(cuda_error code) {
    return wf_cuda_error_text(code);
}
