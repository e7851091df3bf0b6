/* Allocation in stream order. The device's one pool keeps nothing back, so there is nothing to tune or trim.
 */
#include "api/cudart/memory.h"

enum { DEFAULT_POOL = 1 };

static cuda_error check_pool(handle pool) {
    return pool == DEFAULT_POOL ? cudaSuccess
                                : REFUSE(cudaErrorInvalidValue, "there is only the default pool");
}

static cuda_error allocate(char **address, size_t bytes, handle pool, handle stream) {
    cuda_error refusal = check_pool(pool);
    refusal = refusal ? refusal : check_stream(stream);
    return refusal ? refusal : memory_allocate(address, bytes, WF_MEMORY_DEVICE, 0);
}

static cuda_error release(const void *address, handle stream) {
    wf_release request = {.address = address, .allocator = "cudaMalloc"};
    return address ? ON_CONTEXT(release_in_order, request, stream_of(stream)) : cudaSuccess;
}

static cuda_error get_pool(handle *pool, int device) {
    return device ? check_device(device) : GIVE(pool, DEFAULT_POOL);
}

STREAM_CALL(cudaMallocAsync, (char **address, size_t bytes, handle stream),
            allocate(address, bytes, DEFAULT_POOL, stream))
STREAM_CALL(cudaMallocFromPoolAsync, (char **address, size_t bytes, handle pool, handle stream),
            allocate(address, bytes, pool, stream))
STREAM_CALL(cudaFreeAsync, (const void *address, handle stream), release(address, stream))
CALL(cudaDeviceGetDefaultMemPool, (handle * pool, int device), get_pool(pool, device))
CALL(cudaDeviceGetMemPool, (handle * pool, int device), get_pool(pool, device))
CALL(cudaMemPoolSetAttribute, (handle pool), check_pool(pool))
CALL(cudaMemPoolTrimTo, (handle pool), check_pool(pool))
