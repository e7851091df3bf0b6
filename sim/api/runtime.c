#include "api/runtime.h"

#include "api/queue.h"
#include "api/report.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

runtime_state runtime = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local thread_state this_thread;

static pid_t owner; /* the process that attached to `warpfit run` */

static bool enter_to_finish(void) {
    if ((owner && getpid() != owner) || this_thread.call || this_thread.is_in_callback)
        return false;
    this_thread.call = "queued work";
    runtime_lock();
    return true;
}

bool runtime_finish_queued_work(void) {
    if (!enter_to_finish())
        return false;
    queue_finish_all();
    runtime_leave(cudaSuccess);
    return true;
}

/* A later handler may still launch a kernel, so the recorder stays open. */
static void finish_at_exit(void) {
    if (!enter_to_finish())
        return;
    queue_finish_at_exit();
    report_flush();
    runtime_leave(cudaSuccess);
}

cuda_error runtime_create_device(void) {
    if (!owner) {
        if (!report_attach(&runtime.settings))
            return REFUSE(cudaErrorNoDevice,
                          "this libcudart works only under the `warpfit run` that it was built with");
        owner = getpid();
        runtime.device_id = (uint64_t)owner << 32;
        atexit(finish_at_exit);
    }
    wf_device_options options = {.is_functional = runtime.settings.is_functional,
                                 .maps_to_host = true,
                                 .threads = runtime.settings.threads,
                                 .print = report_printed,
                                 .warn = report_warning,
                                 .progress = queue_note_progress,
                                 .sample = report_sample,
                                 .observer = report_observer(),
                                 .sample_cycles = runtime.settings.sample_cycles};
    wf_error error;
    runtime.device_id++;
    runtime.device = wf_device_create_with(&runtime.settings.params, &options, &error);
    return runtime.device ? cudaSuccess : REFUSE(cudaErrorInitializationError, "%s", error.message);
}

cuda_error runtime_enter(const char *call, handle default_stream, bool outlives_faults) {
    this_thread.call = call;
    runtime_lock();
    this_thread.default_stream = default_stream;
    if (this_thread.is_in_callback && !outlives_faults)
        return REFUSE(cudaErrorNotPermitted, "a host callback may not call CUDA");
    if (!runtime.device)
        return runtime_create_device();
    return outlives_faults ? cudaSuccess : runtime.fault;
}

cuda_error runtime_leave(cuda_error result) {
    runtime_unlock();
    this_thread.call = NULL;
    if (result != cudaSuccess && result != cudaErrorNotReady)
        this_thread.last_error = result;
    return result;
}

unsigned runtime_architecture(void) {
    return (unsigned)lround(runtime.settings.params.gpu_compute_capability * 10);
}

cuda_error check_device(int device) {
    return device == 0 ? cudaSuccess
                       : REFUSE(cudaErrorInvalidDevice, "there is no device %d, only device 0", device);
}
