/* What programs ask and set about kernels: attributes, cache preferences and occupancy. */
#include "api/modules.h"

enum { WARP_THREADS = 32, CARVEOUT_DEFAULT = -1 };

static uint32_t max_dynamic_shared_bytes(const loaded_function *self) {
    uint32_t limit_bytes = runtime.settings.params.shmem_per_block_bytes;
    return self->settings.limits_dynamic_shared
               ? self->settings.max_dynamic_shared_bytes
               : limit_bytes - WF_MIN(limit_bytes, self->info.static_shared_bytes);
}

int device_cache_preference;

wf_carveout function_carveout(const loaded_function *self) {
    static const uint32_t percent_for[] = {[PREFER_SHARED] = 100, [PREFER_L1] = 0, [PREFER_EQUAL] = 50};
    int preference =
        self->settings.cache_preference ? self->settings.cache_preference : device_cache_preference;
    return self->settings.carveout.is_preferred
               ? self->settings.carveout
               : (wf_carveout){preference != PREFER_NONE, percent_for[preference]};
}

uint32_t function_blocks_per_sm(const loaded_function *self, uint32_t threads, size_t dynamic_shared_bytes) {
    if (dynamic_shared_bytes > max_dynamic_shared_bytes(self) ||
        (self->info.max_block_threads && threads > self->info.max_block_threads))
        return 0;
    wf_block_needs needs = {threads, self->registers_per_thread,
                            self->info.static_shared_bytes + (uint32_t)dynamic_shared_bytes,
                            self->settings.limits_dynamic_shared, function_carveout(self)};
    return wf_blocks_per_sm(&runtime.settings.params, needs, NULL);
}

static uint32_t max_block_threads(const loaded_function *self) {
    uint32_t threads = self->info.max_block_threads ? self->info.max_block_threads
                                                    : runtime.settings.params.sm_max_block_threads;
    while (threads > 0 && function_blocks_per_sm(self, threads, 0) == 0)
        threads = (threads - 1) / WARP_THREADS * WARP_THREADS;
    return threads;
}

static cuda_error get_attributes(function_attributes *attributes, const void *kernel) {
    loaded_function *self = NULL;
    cuda_error refusal = attributes ? function_find(kernel, &self) : REFUSE_NULL();
    if (refusal)
        return refusal;
    *attributes = (function_attributes){.shared_bytes = self->info.static_shared_bytes,
                                        .constant_bytes = self->info.constant_bytes,
                                        .local_bytes = self->info.local_bytes,
                                        .max_block_threads = (int)max_block_threads(self),
                                        .registers = (int)self->registers_per_thread,
                                        .ptx_architecture = (int)self->info.target,
                                        .binary_architecture = (int)self->binary_architecture,
                                        .max_dynamic_shared_bytes = (int)max_dynamic_shared_bytes(self),
                                        .carveout_percent = self->settings.carveout.is_preferred
                                                                ? (int)self->settings.carveout.percent
                                                                : CARVEOUT_DEFAULT};
    return cudaSuccess;
}

static cuda_error opt_in(loaded_function *self, int bytes) {
    uint32_t limit_bytes = runtime.settings.params.shmem_per_block_opt_in_bytes;
    if (bytes < 0 || (uint64_t)bytes + self->info.static_shared_bytes > limit_bytes)
        return REFUSE(cudaErrorInvalidValue,
                      "%s asks for %d bytes of shared memory beside its static %u, but "
                      "shmem.per_block_opt_in_bytes is %u",
                      self->readable_name, bytes, self->info.static_shared_bytes, limit_bytes);
    self->settings.limits_dynamic_shared = true;
    self->settings.max_dynamic_shared_bytes = (uint32_t)bytes;
    return cudaSuccess;
}

static cuda_error prefer_carveout(loaded_function *self, int percent) {
    if (percent < CARVEOUT_DEFAULT || percent > 100)
        return REFUSE(cudaErrorInvalidValue, "a carve-out of %d is not a percentage", percent);
    self->settings.carveout = (wf_carveout){percent != CARVEOUT_DEFAULT, (uint32_t)WF_MAX(percent, 0)};
    return cudaSuccess;
}

static cuda_error set_attribute(const void *kernel, int attribute, int value) {
    loaded_function *self = NULL;
    cuda_error refusal = function_find(kernel, &self);
    if (refusal)
        return refusal;
    if (attribute == FUNCTION_MAX_DYNAMIC_SHARED)
        return opt_in(self, value);
    if (attribute == FUNCTION_CARVEOUT)
        return prefer_carveout(self, value);
    if (attribute > FUNCTION_CARVEOUT && attribute <= FUNCTION_LAST_OF_CLUSTERS)
        return REFUSE(cudaErrorNotSupported, "thread block clusters are not supported");
    return REFUSE(cudaErrorInvalidValue, "unknown attribute %d", attribute);
}

static cuda_error store_preference(int *kept, int preference) {
    if (preference < PREFER_NONE || preference > PREFER_EQUAL)
        return REFUSE(cudaErrorInvalidValue, "unknown cache preference %d", preference);
    *kept = preference;
    return cudaSuccess;
}

static cuda_error prefer_cache(const void *kernel, int preference) {
    loaded_function *self = NULL;
    cuda_error refusal = function_find(kernel, &self);
    return refusal ? refusal : store_preference(&self->settings.cache_preference, preference);
}

static cuda_error occupancy(int *blocks, const void *kernel, int threads, size_t dynamic_shared_bytes) {
    loaded_function *self = NULL;
    cuda_error refusal = threads > 0 ? function_find(kernel, &self)
                                     : REFUSE(cudaErrorInvalidValue, "a block of %d threads", threads);
    return refusal ? refusal
                   : GIVE(blocks, (int)function_blocks_per_sm(self, (uint32_t)threads, dynamic_shared_bytes));
}

static cuda_error spare_shared_bytes(size_t *bytes, const void *kernel, int blocks, int threads) {
    loaded_function *self = NULL;
    cuda_error refusal = function_find(kernel, &self);
    if (refusal)
        return refusal;
    if (blocks <= 0 || threads <= 0 || function_blocks_per_sm(self, (uint32_t)threads, 0) < (uint32_t)blocks)
        return REFUSE(cudaErrorInvalidValue, "%d blocks of %d threads do not fit on an SM", blocks, threads);
    size_t fits = 0;
    for (size_t step = WF_MIB(4); step > 0; step /= 2)
        if (function_blocks_per_sm(self, (uint32_t)threads, fits + step) >= (uint32_t)blocks)
            fits += step;
    return GIVE(bytes, fits);
}

static cuda_error get_name(const char **name, const void *kernel) {
    loaded_function *self = NULL;
    cuda_error refusal = function_find(kernel, &self);
    return refusal ? refusal : GIVE(name, self->ptx_name);
}

static cuda_error check_kernel(const void *kernel) {
    loaded_function *self = NULL;
    return function_find(kernel, &self);
}

static cuda_error get_handle(const void **found, const void *kernel) {
    cuda_error refusal = check_kernel(kernel);
    return refusal ? refusal : GIVE(found, kernel);
}

CALL(cudaFuncGetAttributes, (function_attributes * attributes, const void *kernel),
     get_attributes(attributes, kernel))
CALL(cudaFuncSetAttribute, (const void *kernel, int attribute, int value),
     set_attribute(kernel, attribute, value))
CALL(cudaFuncGetName, (const char **name, const void *kernel), get_name(name, kernel))
CALL(cudaGetKernel, (const void **found, const void *kernel), get_handle(found, kernel))
CALL(cudaFuncSetCacheConfig, (const void *kernel, int preference), prefer_cache(kernel, preference))
CALL(cudaDeviceSetCacheConfig, (int preference), store_preference(&device_cache_preference, preference))
CALL(cudaThreadSetCacheConfig, (int preference), store_preference(&device_cache_preference, preference))
CALL(cudaDeviceGetCacheConfig, (int *preference), GIVE(preference, device_cache_preference))
CALL(cudaThreadGetCacheConfig, (int *preference), GIVE(preference, device_cache_preference))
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
