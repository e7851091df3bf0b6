/* What programs ask and set about kernels: attributes, cache preferences and occupancy. */
#include "api/cudart/symbols.h"

enum { WARP_THREADS = 32, CARVEOUT_DEFAULT = -1, WHOLE_PERCENT = 100 };

_Static_assert((int)PREFER_NONE == WF_PREFER_NONE && (int)PREFER_SHARED == WF_PREFER_SHARED &&
                   (int)PREFER_L1 == WF_PREFER_L1 && (int)PREFER_EQUAL == WF_PREFER_EQUAL,
               "a preference is passed on as it is");

static uint32_t blocks_per_sm(const wf_function *function, uint32_t threads, size_t dynamic_shared_bytes) {
    return wf_context_blocks_per_sm(wf_cuda_context, function, threads, dynamic_shared_bytes);
}

static uint32_t max_block_threads(const wf_function *function) {
    uint32_t threads = function->info.max_block_threads ? function->info.max_block_threads
                                                        : gpu_params()->sm_max_block_threads;
    while (threads > 0 && blocks_per_sm(function, threads, 0) == 0)
        threads = (threads - 1) / WARP_THREADS * WARP_THREADS;
    return threads;
}

static cuda_error get_attributes(function_attributes *attributes, const void *on_host) {
    registered_kernel kernel;
    cuda_error refusal = attributes ? symbols_find_kernel(on_host, &kernel) : REFUSE_NULL();
    if (refusal)
        return refusal;
    const wf_function *function = kernel.function;
    wf_carveout carveout = function->settings.carveout;
    *attributes = (function_attributes){
        .shared_bytes = function->info.static_shared_bytes,
        .constant_bytes = function->info.constant_bytes,
        .local_bytes = function->info.local_bytes,
        .max_block_threads = (int)max_block_threads(function),
        .registers = (int)function->registers_per_thread,
        .ptx_architecture = (int)function->info.target,
        .binary_architecture = (int)kernel.binary_architecture,
        .max_dynamic_shared_bytes = (int)wf_context_max_dynamic_shared_bytes(wf_cuda_context, function),
        .carveout_percent = carveout.is_preferred ? (int)carveout.percent : CARVEOUT_DEFAULT};
    return cudaSuccess;
}

static cuda_error opt_in(wf_function *function, int bytes) {
    uint32_t limit_bytes = gpu_params()->shmem_per_block_opt_in_bytes;
    if (bytes < 0 || (uint64_t)bytes + function->info.static_shared_bytes > limit_bytes)
        return REFUSE(cudaErrorInvalidValue,
                      "%s asks for %d bytes of shared memory beside its static %u, but "
                      "shmem.per_block_opt_in_bytes is %u",
                      function->readable_name, bytes, function->info.static_shared_bytes, limit_bytes);
    function->settings.has_opted_in = true;
    function->settings.max_dynamic_shared_bytes = (uint32_t)bytes;
    return cudaSuccess;
}

static cuda_error prefer_carveout(wf_function *function, int percent) {
    if (percent < CARVEOUT_DEFAULT || percent > WHOLE_PERCENT)
        return REFUSE(cudaErrorInvalidValue, "a carve-out of %d is not a percentage", percent);
    function->settings.carveout = (wf_carveout){percent != CARVEOUT_DEFAULT, (uint32_t)WF_MAX(percent, 0)};
    return cudaSuccess;
}

static cuda_error set_attribute(const void *on_host, int attribute, int value) {
    registered_kernel kernel;
    cuda_error refusal = symbols_find_kernel(on_host, &kernel);
    if (refusal)
        return refusal;
    if (attribute == FUNCTION_MAX_DYNAMIC_SHARED)
        return opt_in(kernel.function, value);
    if (attribute == FUNCTION_CARVEOUT)
        return prefer_carveout(kernel.function, value);
    if (attribute > FUNCTION_CARVEOUT && attribute <= FUNCTION_LAST_OF_CLUSTERS)
        return REFUSE(cudaErrorNotSupported, "thread block clusters are not supported");
    return REFUSE(cudaErrorInvalidValue, "unknown attribute %d", attribute);
}

static cuda_error check_preference(int preference) {
    return preference >= PREFER_NONE && preference <= PREFER_EQUAL
               ? cudaSuccess
               : REFUSE(cudaErrorInvalidValue, "unknown cache preference %d", preference);
}

static cuda_error prefer_cache(const void *on_host, int preference) {
    registered_kernel kernel;
    cuda_error refusal = symbols_find_kernel(on_host, &kernel);
    refusal = refusal ? refusal : check_preference(preference);
    if (!refusal)
        kernel.function->settings.cache_preference = (wf_cache_preference)preference;
    return refusal;
}

static cuda_error set_device_preference(int preference) {
    cuda_error refusal = check_preference(preference);
    if (!refusal)
        wf_context_prefer_cache(wf_cuda_context, (wf_cache_preference)preference);
    return refusal;
}

static cuda_error get_device_preference(int *preference) {
    return GIVE(preference, (int)wf_context_cache_preference(wf_cuda_context));
}

static cuda_error occupancy(int *blocks, const void *on_host, int threads, size_t dynamic_shared_bytes) {
    registered_kernel kernel;
    cuda_error refusal = threads > 0 ? symbols_find_kernel(on_host, &kernel)
                                     : REFUSE(cudaErrorInvalidValue, "a block of %d threads", threads);
    return refusal
               ? refusal
               : GIVE(blocks, (int)blocks_per_sm(kernel.function, (uint32_t)threads, dynamic_shared_bytes));
}

static cuda_error spare_shared_bytes(size_t *bytes, const void *on_host, int blocks, int threads) {
    registered_kernel kernel;
    cuda_error refusal = symbols_find_kernel(on_host, &kernel);
    if (refusal)
        return refusal;
    if (blocks <= 0 || threads <= 0 ||
        blocks_per_sm(kernel.function, (uint32_t)threads, 0) < (uint32_t)blocks)
        return REFUSE(cudaErrorInvalidValue, "%d blocks of %d threads do not fit on an SM", blocks, threads);
    size_t fitting_bytes = 0;
    for (size_t step = WF_MIB(4); step > 0; step /= 2)
        if (blocks_per_sm(kernel.function, (uint32_t)threads, fitting_bytes + step) >= (uint32_t)blocks)
            fitting_bytes += step;
    return GIVE(bytes, fitting_bytes);
}

static cuda_error get_name(const char **name, const void *on_host) {
    registered_kernel kernel;
    cuda_error refusal = symbols_find_kernel(on_host, &kernel);
    return refusal ? refusal : GIVE(name, kernel.name);
}

static cuda_error check_kernel(const void *on_host) {
    registered_kernel kernel;
    return symbols_find_kernel(on_host, &kernel);
}

static cuda_error get_handle(const void **kernel, const void *on_host) {
    cuda_error refusal = check_kernel(on_host);
    return refusal ? refusal : GIVE(kernel, on_host);
}

CALL(cudaFuncGetAttributes, (function_attributes * attributes, const void *kernel),
     get_attributes(attributes, kernel))
CALL(cudaFuncSetAttribute, (const void *kernel, int attribute, int value),
     set_attribute(kernel, attribute, value))
CALL(cudaFuncGetName, (const char **name, const void *kernel), get_name(name, kernel))
CALL(cudaGetKernel, (const void **kernel, const void *on_host), get_handle(kernel, on_host))
CALL(cudaFuncSetCacheConfig, (const void *kernel, int preference), prefer_cache(kernel, preference))
CALL(cudaDeviceSetCacheConfig, (int preference), set_device_preference(preference))
CALL(cudaThreadSetCacheConfig, (int preference), set_device_preference(preference))
CALL(cudaDeviceGetCacheConfig, (int *preference), get_device_preference(preference))
CALL(cudaThreadGetCacheConfig, (int *preference), get_device_preference(preference))
CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *blocks, const void *kernel, int threads, size_t shared_bytes),
     occupancy(blocks, kernel, threads, shared_bytes))
CALL(cudaOccupancyAvailableDynamicSMemPerBlock, (size_t * bytes, const void *kernel, int blocks, int threads),
     spare_shared_bytes(bytes, kernel, blocks, threads))
/* Its one flag is about a caching mode of Maxwell and Pascal. */
CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int *blocks, const void *kernel, int threads, size_t shared_bytes),
     occupancy(blocks, kernel, threads, shared_bytes))

/* Banks are four bytes wide whatever is asked, as on every GPU after Kepler. */
CALL(cudaFuncSetSharedMemConfig, (const void *kernel), check_kernel(kernel))
CALL(cudaDeviceSetSharedMemConfig, (void), cudaSuccess)
CALL(cudaDeviceGetSharedMemConfig, (int *width), GIVE(width, BANKS_OF_FOUR_BYTES))
