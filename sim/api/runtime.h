/* What every call of the stand-in for libcudart shares: one lock, one device, errors and handles. */
#ifndef CUDA_RUNTIME_H
#define CUDA_RUNTIME_H

#include "api/abi/types.h"
#include "api/lock.h"
#include "warpfit/run_file.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock; /* see lock.h */
    wf_run_settings settings;
    wf_device *device;
    uint64_t device_id;
    _Atomic cuda_error fault; /* a kernel's; calls fail with it until a reset */
} runtime_state;

typedef struct {
    const char *call; /* NULL between calls */
    handle default_stream;
    cuda_error last_error;
    bool is_in_callback;
} thread_state;

extern runtime_state runtime;
extern _Thread_local thread_state this_thread;

/* Takes the lock, even where it fails, and makes the device if there is none. */
cuda_error runtime_enter(const char *call, handle default_stream, bool outlives_faults);
cuda_error runtime_leave(cuda_error result);
cuda_error runtime_create_device(void);

/* Before a library goes: a GPU would have got to this work, though the program never waited for it. False
 * where the lock may never come: in a forked child, a callback, or a signal handler that broke into a call.
 */
bool runtime_finish_queued_work(void);

#define EXPORTED __attribute__((visibility("default")))

#define DEFINE_CALL(symbol, name, default_stream, outlives_faults, parameters, result)                       \
    EXPORTED cuda_error symbol parameters {                                                                  \
        cuda_error refusal = runtime_enter(name, default_stream, outlives_faults);                           \
        return runtime_leave(refusal ? refusal : (result));                                                  \
    }

/* Each defines a function of the API whose result is an expression of its parameters. */
#define CALL(name, parameters, result) DEFINE_CALL(name, #name, STREAM_LEGACY, false, parameters, result)
#define CALL_DESPITE_FAULT(name, parameters, result)                                                         \
    DEFINE_CALL(name, #name, STREAM_LEGACY, true, parameters, result)

/* These also define the twin that nvcc --default-stream per-thread calls. */
#define STREAM_CALL(name, parameters, result)                                                                \
    DEFINE_CALL(name, #name, STREAM_LEGACY, false, parameters, result)                                       \
    DEFINE_CALL(name##_ptsz, #name, STREAM_PER_THREAD, false, parameters, result)
#define BLOCKING_CALL(name, parameters, result)                                                              \
    DEFINE_CALL(name, #name, STREAM_LEGACY, false, parameters, result)                                       \
    DEFINE_CALL(name##_ptds, #name, STREAM_PER_THREAD, false, parameters, result)

/* Stores a result through a program's pointer. */
#define GIVE(pointer, value) ((pointer) ? (*(pointer) = (value), cudaSuccess) : REFUSE_NULL())

/* These say why on stderr, after the name of the call, and are the code. */
#define REFUSE(code, ...) (report_refusal(__VA_ARGS__), code)
#define REFUSE_NULL() REFUSE(cudaErrorInvalidValue, "a pointer is null")
#define REFUSE_MEMORY() REFUSE(cudaErrorMemoryAllocation, "the host is out of memory")
void report_refusal(const char *format, ...) __attribute__((format(printf, 1, 2)));
cuda_error refuse_for(const wf_error *error);
cuda_error code_for(wf_status status);

cuda_error check_device(int device);

/* The config's compute capability: 75 for 7.5. */
unsigned runtime_architecture(void);

/* A device address is the same address on the host. */
static inline char *as_pointer(uint64_t address) {
    return (char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* handles.c. A handle is never used again, so one that was destroyed is always known for it. */
typedef enum {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_ARRAY,
    HANDLE_LINK,
    HANDLE_MODULE,
    HANDLE_FUNCTION
} handle_kind;
cuda_error handle_create(handle_kind kind, const void *contents, size_t bytes, handle *created);
void *handle_find(handle_kind kind, handle wanted);
cuda_error refuse_handle(handle_kind kind, handle wanted);
cuda_error handle_destroy(handle_kind kind, handle unwanted);
void handles_reset(void);

/* device.c */
int64_t device_attribute(int attribute);
cuda_error device_get_attribute(int *value, int attribute, int device);

#endif
