/* Allocation in stream order. The device's one pool keeps nothing back, so there is nothing to tune or trim.
 */
#include "api/memory.h"
#include "api/queue.h"

enum { DEFAULT_POOL = 1 };

static cuda_error check_pool(handle pool) {
    return pool == DEFAULT_POOL ? cudaSuccess
                                : REFUSE(cudaErrorInvalidValue, "there is only the default pool");
}

static cuda_error allocate(char **address, size_t bytes, handle pool, handle stream) {
    bool is_blocking = false;
    cuda_error refusal = check_pool(pool);
    refusal = refusal ? refusal : stream_resolve(&stream, &is_blocking);
    return refusal ? refusal : memory_allocate(address, bytes, MEMORY_DEVICE, 0);
}

static cuda_error get_pool(handle *pool, int device) {
    return device ? check_device(device) : GIVE(pool, DEFAULT_POOL);
}

STREAM_CALL(cudaMallocAsync, (char **address, size_t bytes, handle stream),
            allocate(address, bytes, DEFAULT_POOL, stream))
STREAM_CALL(cudaMallocFromPoolAsync, (char **address, size_t bytes, handle pool, handle stream),
            allocate(address, bytes, pool, stream))
STREAM_CALL(cudaFreeAsync, (const void *address, handle stream), memory_release_in_order(address, stream))
CALL(cudaDeviceGetDefaultMemPool, (handle * pool, int device), get_pool(pool, device))
CALL(cudaDeviceGetMemPool, (handle * pool, int device), get_pool(pool, device))
CALL(cudaMemPoolSetAttribute, (handle pool), check_pool(pool))
CALL(cudaMemPoolTrimTo, (handle pool), check_pool(pool))
