/* The one device: choosing it, its attributes and limits, waiting for it and resetting it. */
#include "api/memory.h"
#include "api/modules.h"
#include "api/queue.h"

#include <math.h>
#include <string.h>

static unsigned device_flags;

/* Those that the program has set. Those of the heap and the stack change what is simulated. */
static struct {
    bool is_set;
    size_t bytes;
} limits[LIMIT_COUNT];

int64_t device_attribute(int attribute) {
    const wf_params *gpu = &runtime.settings.params;
    const int64_t values[ATTRIBUTE_LIMIT] = {
#define ATTRIBUTE(name, number, value) [number] = (value),
#include "api/abi/attributes.def"
#undef ATTRIBUTE
    };
    return values[attribute];
}

cuda_error device_get_attribute(int *value, int attribute, int device) {
    if (attribute <= 0 || attribute >= ATTRIBUTE_LIMIT)
        return REFUSE(cudaErrorInvalidValue, "unknown attribute %d", attribute);
    return device ? check_device(device) : GIVE(value, (int)device_attribute(attribute));
}

static cuda_error check_limit(int limit) {
    if (limit == LIMIT_STACK || limit == LIMIT_PRINTF || limit == LIMIT_HEAP || limit == LIMIT_L2_FETCH)
        return cudaSuccess;
    return REFUSE(cudaErrorUnsupportedLimit,
                  "limit %d is not supported; there is no dynamic parallelism or persisting L2", limit);
}

static cuda_error get_limit(size_t *bytes, int limit) {
    const size_t initial_bytes[LIMIT_COUNT] = {[LIMIT_STACK] = WF_KIB(1),
                                               [LIMIT_PRINTF] = WF_MIB(1),
                                               [LIMIT_HEAP] = WF_MIB(8),
                                               [LIMIT_L2_FETCH] = runtime.settings.params.l2_fill_bytes};
    cuda_error refusal = check_limit(limit);
    return refusal ? refusal : GIVE(bytes, limits[limit].is_set ? limits[limit].bytes : initial_bytes[limit]);
}

static cuda_error set_limit(int limit, size_t bytes) {
    cuda_error refusal = check_limit(limit);
    if (limit == LIMIT_STACK && bytes > WF_KIB(512))
        refusal = REFUSE(cudaErrorInvalidValue,
                         "a stack of %zu bytes is more than a thread's 512 KiB of local memory", bytes);
    refusal = refusal ? refusal : queue_finish_all();
    if (refusal)
        return refusal;
    limits[limit].is_set = true;
    limits[limit].bytes = bytes;
    if (limit == LIMIT_HEAP)
        wf_device_set_heap_bytes(runtime.device, bytes);
    if (limit == LIMIT_STACK)
        wf_device_set_stack_bytes(runtime.device, (uint32_t)bytes);
    return cudaSuccess;
}

static cuda_error reset(void) {
    if (this_thread.is_in_callback)
        return REFUSE(cudaErrorNotPermitted, "a host callback may not call CUDA");
    queue_finish_all();
    queue_reset();
    handles_reset();
    allocations_reset();
    textures_reset();
    memset(limits, 0, sizeof limits);
    device_flags = 0;
    device_cache_preference = PREFER_NONE;
    runtime.fault = this_thread.last_error = cudaSuccess;
    wf_device_free(runtime.device);
    cuda_error result = runtime_create_device();
    return result ? result : modules_reset();
}

static cuda_error set_flags(unsigned flags) {
    device_flags = flags;
    return cudaSuccess;
}

static cuda_error get_bus_id(char *text, int bytes, int device) {
    if (!text || bytes <= 0)
        return REFUSE_NULL();
    snprintf(text, (size_t)bytes, "0000:00:00.0");
    return check_device(device);
}

static cuda_error refuse_peer(int peer) {
    return REFUSE(cudaErrorInvalidDevice, "device %d is no peer: there is only device 0", peer);
}

CALL_DESPITE_FAULT(cudaGetDeviceCount, (int *count), GIVE(count, 1))
CALL_DESPITE_FAULT(cudaGetDevice, (int *device), GIVE(device, 0))
CALL_DESPITE_FAULT(cudaChooseDevice, (int *device), GIVE(device, 0))
CALL_DESPITE_FAULT(cudaSetDevice, (int device), check_device(device))
CALL_DESPITE_FAULT(cudaDeviceGetAttribute, (int *value, int attribute, int device),
                   device_get_attribute(value, attribute, device))
CALL_DESPITE_FAULT(cudaDeviceGetPCIBusId, (char *text, int bytes, int device),
                   get_bus_id(text, bytes, device))
CALL_DESPITE_FAULT(cudaDeviceReset, (void), reset())
CALL_DESPITE_FAULT(cudaThreadExit, (void), reset())
CALL(cudaInitDevice, (int device), check_device(device))
CALL(cudaSetDeviceFlags, (unsigned flags), set_flags(flags))
CALL(cudaGetDeviceFlags, (unsigned *flags), GIVE(flags, device_flags))
CALL(cudaDeviceSynchronize, (void), queue_finish_all())
CALL(cudaThreadSynchronize, (void), queue_finish_all())
CALL(cudaDeviceGetLimit, (size_t * bytes, int limit), get_limit(bytes, limit))
CALL(cudaThreadGetLimit, (size_t * bytes, int limit), get_limit(bytes, limit))
CALL(cudaDeviceSetLimit, (int limit, size_t bytes), set_limit(limit, bytes))
CALL(cudaThreadSetLimit, (int limit, size_t bytes), set_limit(limit, bytes))
CALL(cudaDeviceCanAccessPeer, (int *can, int device, int peer),
     device || peer ? check_device(device ? device : peer) : GIVE(can, 0))
CALL(cudaDeviceEnablePeerAccess, (int peer), refuse_peer(peer))
CALL(cudaDeviceDisablePeerAccess, (int peer), refuse_peer(peer))

/* With no profiler attached these do nothing on a GPU either. Every launch is counted. */
CALL(cudaProfilerStart, (void), cudaSuccess)
CALL(cudaProfilerStop, (void), cudaSuccess)
