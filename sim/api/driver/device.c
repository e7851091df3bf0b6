/* The stand-in for libcuda: the device and its memory. It has only what driver.def lists, and the runtime's
 * error codes have the driver's numbers. */
#include "api/memory.h"
#include "warpfit/driver.h"

#include <stdio.h>

enum { DRIVER_VERSION = 13000 };

const char *cudaGetErrorString(cuda_error code);

/* So that nothing read from it is taken for a measurement. */
static cuda_error get_name(char *name, int bytes, CUdevice device) {
    if (!name || bytes <= 0)
        return REFUSE_NULL();
    snprintf(name, (size_t)bytes, "simulated %s", runtime.settings.gpu_name);
    return check_device(device);
}

static cuda_error allocate(CUdeviceptr *address, size_t bytes) {
    wf_error error;
    uint64_t start = 0;
    return wf_device_allocate(runtime.device, bytes, &start, &error) ? GIVE(address, start)
                                                                     : refuse_for(&error);
}

static cuda_error release(CUdeviceptr address) {
    wf_error error;
    return wf_device_release(runtime.device, address, &error) ? cudaSuccess : refuse_for(&error);
}

static cuda_error copy_in(CUdeviceptr to, const void *from, size_t bytes) {
    wf_error error;
    return wf_device_write(runtime.device, to, from, bytes, &error) ? cudaSuccess : refuse_for(&error);
}

static cuda_error copy_out(void *to, CUdeviceptr from, size_t bytes) {
    wf_error error;
    return wf_device_read(runtime.device, from, to, bytes, &error) ? cudaSuccess : refuse_for(&error);
}

static cuda_error create_texture(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource) {
    if (resource->resType != CU_RESOURCE_TYPE_LINEAR ||
        resource->res.linear.format != CU_AD_FORMAT_UNSIGNED_INT32 || resource->res.linear.numChannels != 1)
        return REFUSE(cudaErrorNotSupported, "only a texture of words in linear memory is supported");
    wf_texture words = wf_texture_of_words(resource->res.linear.devPtr, resource->res.linear.sizeInBytes);
    wf_error error;
    uint64_t made = 0;
    return wf_device_create_texture(runtime.device, &words, &made, &error) ? GIVE(texture, made)
                                                                           : refuse_for(&error);
}

static cuda_error destroy_texture(CUtexObject texture) {
    wf_error error;
    return wf_device_destroy_texture(runtime.device, texture, &error) ? cudaSuccess : refuse_for(&error);
}

/* An event holds the cycle of its last record. */
static cuda_error record_event(handle event) {
    uint64_t *cycle = handle_find(HANDLE_EVENT, event);
    return cycle ? GIVE(cycle, wf_device_cycle(runtime.device)) : refuse_handle(HANDLE_EVENT, event);
}

static cuda_error get_elapsed(float *milliseconds, handle start, handle end) {
    const uint64_t *start_cycle = handle_find(HANDLE_EVENT, start),
                   *end_cycle = handle_find(HANDLE_EVENT, end);
    if (!start_cycle || !end_cycle)
        return refuse_handle(HANDLE_EVENT, start_cycle ? end : start);
    double cycles = (double)*end_cycle - (double)*start_cycle;
    return GIVE(milliseconds, (float)(cycles / runtime.settings.params.gpu_core_clock_mhz / 1000));
}

EXPORTED cuda_error cuGetErrorString(cuda_error code, const char **text) {
    *text = cudaGetErrorString(code);
    return cudaSuccess;
}

CALL(cuInit, (void), cudaSuccess)
CALL(cuDriverGetVersion, (int *version), GIVE(version, DRIVER_VERSION))
CALL(cuDeviceGetCount, (int *count), GIVE(count, 1))
CALL(cuDeviceGet, (CUdevice * device, int index), index ? check_device(index) : GIVE(device, 0))
CALL(cuDeviceGetName, (char *name, int bytes, CUdevice device), get_name(name, bytes, device))
CALL(cuDeviceGetPCIBusId, (char *id, int bytes, CUdevice device),
     id &&bytes > 0 ? (snprintf(id, (size_t)bytes, "simulated"), check_device(device)) : REFUSE_NULL())
CALL(cuDeviceGetAttribute, (int *value, int attribute, CUdevice device),
     device_get_attribute(value, attribute, device))
CALL(cuDevicePrimaryCtxRetain, (void **context, CUdevice device),
     device ? check_device(device) : GIVE(context, &runtime))
CALL(cuDevicePrimaryCtxRelease_v2, (CUdevice device), check_device(device))
CALL(cuCtxSetCurrent, (void), cudaSuccess)
/* A launch has ended by the time that it returns. */
CALL(cuCtxSynchronize, (void), cudaSuccess)
CALL(cuMemGetInfo_v2, (size_t * free_bytes, size_t *total_bytes), memory_get_sizes(free_bytes, total_bytes))
CALL(cuMemAlloc_v2, (CUdeviceptr * address, size_t bytes), allocate(address, bytes))
CALL(cuMemFree_v2, (CUdeviceptr address), release(address))
CALL(cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t bytes), copy_in(to, from, bytes))
CALL(cuMemcpyDtoH_v2, (void *to, CUdeviceptr from, size_t bytes), copy_out(to, from, bytes))
CALL(cuTexObjectCreate, (CUtexObject * texture, const CUDA_RESOURCE_DESC *resource),
     create_texture(texture, resource))
CALL(cuTexObjectDestroy, (CUtexObject texture), destroy_texture(texture))
CALL(cuEventCreate, (handle * event), handle_create(HANDLE_EVENT, &(uint64_t){0}, sizeof(uint64_t), event))
CALL(cuEventRecord, (handle event), record_event(event))
CALL(cuEventElapsedTime, (float *milliseconds, handle start, handle end),
     get_elapsed(milliseconds, start, end))
CALL_DESPITE_FAULT(cuEventDestroy_v2, (handle event), handle_destroy(HANDLE_EVENT, event))
