/* The one device: choosing it, its attributes and limits, waiting for it and resetting it. */
#include "api/cudart/symbols.h"

static unsigned device_flags;

static cuda_error translate_limit(int limit, wf_limit *translated) {
    static const int limits[WF_LIMIT_COUNT] = {[WF_LIMIT_STACK] = LIMIT_STACK,
                                               [WF_LIMIT_HEAP] = LIMIT_HEAP,
                                               [WF_LIMIT_PRINTF] = LIMIT_PRINTF,
                                               [WF_LIMIT_L2_FETCH] = LIMIT_L2_FETCH};
    for (*translated = 0; *translated < WF_LIMIT_COUNT; ++*translated)
        if (limits[*translated] == limit)
            return cudaSuccess;
    return REFUSE(cudaErrorUnsupportedLimit,
                  "limit %d is not supported; there is no dynamic parallelism or persisting L2", limit);
}

static cuda_error get_limit(size_t *bytes, int limit) {
    wf_limit translated;
    cuda_error refusal = translate_limit(limit, &translated);
    return refusal ? refusal : GIVE(bytes, wf_context_limit_bytes(wf_cuda_context, translated));
}

static cuda_error set_limit(int limit, size_t bytes) {
    wf_limit translated;
    cuda_error refusal = translate_limit(limit, &translated);
    return refusal ? refusal : ON_CONTEXT(set_limit, translated, bytes);
}

static cuda_error reset(void) {
    cuda_error refusal = wf_cuda_reset();
    if (refusal)
        return refusal;
    device_flags = 0;
    set_last_error(cudaSuccess);
    return symbols_place_managed_variables();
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
                   wf_cuda_get_attribute(value, attribute, device))
CALL_DESPITE_FAULT(cudaDeviceGetPCIBusId, (char *text, int bytes, int device),
                   get_bus_id(text, bytes, device))
CALL_DESPITE_FAULT(cudaDeviceReset, (void), reset())
CALL_DESPITE_FAULT(cudaThreadExit, (void), reset())
CALL(cudaInitDevice, (int device), check_device(device))
CALL(cudaSetDeviceFlags, (unsigned flags), set_flags(flags))
CALL(cudaGetDeviceFlags, (unsigned *flags), GIVE(flags, device_flags))
CALL(cudaDeviceSynchronize, (void), ON_CONTEXT(wait_all))
CALL(cudaThreadSynchronize, (void), ON_CONTEXT(wait_all))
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
