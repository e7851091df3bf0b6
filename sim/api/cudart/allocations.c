/* Allocating, registering and asking about memory. */
#include "api/cudart/memory.h"

enum { PITCH_ALIGNMENT_BYTES = 512 };

cuda_error memory_allocate(char **address, size_t bytes, wf_memory_kind kind, unsigned flags) {
    if (!address)
        return REFUSE_NULL();
    *address = NULL;
    return bytes ? ON_CONTEXT(allocate, bytes, kind, flags, address) : cudaSuccess;
}

static cuda_error release(const void *address, bool is_pinned) {
    wf_release request = {address, is_pinned, is_pinned ? "cudaMallocHost" : "cudaMalloc"};
    return address ? ON_CONTEXT(release, request) : cudaSuccess;
}

static cuda_error allocate_pitched(char **address, size_t *pitch_bytes, size3 extent) {
    if (!pitch_bytes)
        return REFUSE_NULL();
    *pitch_bytes = wf_round_up(extent.x, PITCH_ALIGNMENT_BYTES);
    size_t bytes = 0;
    if (*pitch_bytes < extent.x || __builtin_mul_overflow(*pitch_bytes, extent.y, &bytes) ||
        __builtin_mul_overflow(bytes, extent.z, &bytes))
        return REFUSE(cudaErrorMemoryAllocation, "%zu by %zu by %zu bytes is more than any device has",
                      extent.x, extent.y, extent.z);
    return memory_allocate(address, bytes, WF_MEMORY_DEVICE, 0);
}

static cuda_error allocate_3d(pitched_pointer *result, size3 extent) {
    if (!result)
        return REFUSE_NULL();
    *result = (pitched_pointer){.width_bytes = extent.x, .rows = extent.y};
    return allocate_pitched(&result->address, &result->pitch_bytes, extent);
}

static cuda_error map_host(const void **on_device, const void *on_host) {
    wf_allocation allocation = wf_context_allocation_at(wf_cuda_context, on_host);
    if (allocation.is_registered)
        return REFUSE(cudaErrorNotSupported,
                      "kernels cannot reach memory from cudaHostRegister; use cudaHostAlloc");
    if (allocation.kind != WF_MEMORY_PINNED && allocation.kind != WF_MEMORY_MANAGED)
        return REFUSE(cudaErrorInvalidValue, "%p is not pinned memory", on_host);
    return GIVE(on_device, on_host);
}

static cuda_error get_flags(unsigned *flags, const void *on_host) {
    wf_allocation allocation = wf_context_allocation_at(wf_cuda_context, on_host);
    return allocation.kind == WF_MEMORY_PINNED
               ? GIVE(flags, allocation.flags)
               : REFUSE(cudaErrorInvalidValue, "%p is not pinned memory", on_host);
}

static cuda_error describe(pointer_attributes *attributes, const void *address) {
    static const memory_type types[] = {[WF_MEMORY_PAGEABLE] = MEMORY_PAGEABLE,
                                        [WF_MEMORY_PINNED] = MEMORY_PINNED,
                                        [WF_MEMORY_DEVICE] = MEMORY_DEVICE,
                                        [WF_MEMORY_MANAGED] = MEMORY_MANAGED};
    wf_allocation allocation = wf_context_allocation_at(wf_cuda_context, address);
    bool is_known = allocation.kind != WF_MEMORY_PAGEABLE;
    pointer_attributes result = {types[allocation.kind], is_known ? 0 : DEVICE_NONE,
                                 is_known && !allocation.is_registered ? address : NULL,
                                 allocation.kind == WF_MEMORY_DEVICE ? NULL : address};
    return GIVE(attributes, result);
}

CALL(cudaMalloc, (char **address, size_t bytes), memory_allocate(address, bytes, WF_MEMORY_DEVICE, 0))
CALL(cudaMallocHost, (char **address, size_t bytes), memory_allocate(address, bytes, WF_MEMORY_PINNED, 0))
CALL(cudaHostAlloc, (char **address, size_t bytes, unsigned flags),
     memory_allocate(address, bytes, WF_MEMORY_PINNED, flags))
CALL(cudaMallocManaged, (char **address, size_t bytes, unsigned flags),
     memory_allocate(address, bytes, WF_MEMORY_MANAGED, flags))
CALL(cudaMallocPitch, (char **address, size_t *pitch_bytes, size_t width_bytes, size_t rows),
     allocate_pitched(address, pitch_bytes, (size3){width_bytes, rows, 1}))
CALL(cudaMalloc3D, (pitched_pointer * result, size3 extent), allocate_3d(result, extent))
CALL(cudaFree, (const void *address), release(address, false))
CALL(cudaFreeHost, (const void *address), release(address, true))
CALL(cudaHostRegister, (const void *start, size_t bytes, unsigned flags),
     ON_CONTEXT(register_memory, start, bytes, flags))
CALL(cudaHostUnregister, (const void *start), ON_CONTEXT(unregister_memory, start))
CALL(cudaHostGetDevicePointer, (const void **on_device, const void *on_host), map_host(on_device, on_host))
CALL(cudaHostGetFlags, (unsigned *flags, const void *on_host), get_flags(flags, on_host))
CALL(cudaPointerGetAttributes, (pointer_attributes * attributes, const void *address),
     describe(attributes, address))
CALL(cudaMemGetInfo, (size_t * free_bytes, size_t *total_bytes),
     wf_cuda_get_memory_sizes(free_bytes, total_bytes))

/* Managed memory never migrates, so of a hint only the range matters. The later parameters, in which CUDA 12
 * and 13 differ, are left out. */
CALL(cudaMemAdvise, (const void *start, size_t bytes), ON_CONTEXT(check_range, start, bytes))
CALL(cudaMemAdvise_v2, (const void *start, size_t bytes), ON_CONTEXT(check_range, start, bytes))
STREAM_CALL(cudaMemPrefetchAsync, (const void *start, size_t bytes), ON_CONTEXT(check_range, start, bytes))
STREAM_CALL(cudaMemPrefetchAsync_v2, (const void *start, size_t bytes), ON_CONTEXT(check_range, start, bytes))
STREAM_CALL(cudaStreamAttachMemAsync, (handle stream, const void *start, size_t bytes),
            ((void)stream, ON_CONTEXT(check_range, start, bytes)))
