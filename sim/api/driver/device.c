/* The one device, its primary context, and events. */
#include "api/driver/calls.h"

enum { DRIVER_VERSION = 13000 };

static cuda_error give_text(char *to, int bytes, const char *start, const char *rest, CUdevice device) {
    if (!to || bytes <= 0)
        return REFUSE_NULL();
    snprintf(to, (size_t)bytes, "%s%s", start, rest);
    return check_device(device);
}

EXPORTED cuda_error cuGetErrorString(cuda_error code, const char **text) {
    *text = wf_cuda_error_text(code);
    return cudaSuccess;
}

CALL(cuInit, (void), cudaSuccess)
CALL(cuDriverGetVersion, (int *version), GIVE(version, DRIVER_VERSION))
CALL(cuDeviceGetCount, (int *count), GIVE(count, 1))
CALL(cuDeviceGet, (CUdevice * device, int index), index ? check_device(index) : GIVE(device, 0))
/* These two say "simulated", so that nothing read from this device is taken for a measurement. */
CALL(cuDeviceGetName, (char *name, int bytes, CUdevice device),
     give_text(name, bytes, "simulated ", wf_cuda_gpu_name(), device))
CALL(cuDeviceGetPCIBusId, (char *id, int bytes, CUdevice device),
     give_text(id, bytes, "simulated", "", device))
CALL(cuDeviceGetAttribute, (int *value, int attribute, CUdevice device),
     wf_cuda_get_attribute(value, attribute, device))
CALL(cuDevicePrimaryCtxRetain, (wf_context * *context, CUdevice device),
     device ? check_device(device) : GIVE(context, wf_cuda_context))
CALL(cuDevicePrimaryCtxRelease_v2, (CUdevice device), check_device(device))
CALL(cuCtxSetCurrent, (void), cudaSuccess)
CALL(cuCtxSynchronize, (void), ON_CONTEXT(wait_all))
CALL(cuEventCreate, (handle * event), ON_CONTEXT(create_event, true, event))
CALL(cuEventRecord, (handle event), ON_CONTEXT(record_event, event, WF_DEFAULT_STREAM))
CALL(cuEventElapsedTime, (float *milliseconds, handle start, handle end),
     wf_cuda_get_elapsed(milliseconds, start, end))
CALL_DESPITE_FAULT(cuEventDestroy_v2, (handle event), ON_CONTEXT(destroy_event, event))
