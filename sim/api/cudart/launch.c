/* Kernel launches. */
#include "api/cudart/symbols.h"

#include <stdlib.h>
#include <string.h>

/* A kernel's arguments may launch kernels, so configurations nest. */
enum { CONFIG_DEPTH = 16 };

static _Thread_local launch_config pushed[CONFIG_DEPTH];
static _Thread_local size_t pushed_count;

static bool are_launches_blocking(void) {
    const char *setting = getenv("CUDA_LAUNCH_BLOCKING");
    return setting && strcmp(setting, "1") == 0;
}

static cuda_error take_attribute(const launch_attribute *attribute, wf_launch_request *request) {
    const int *words = attribute->value.words;
    switch (attribute->id) {
    case LAUNCH_IGNORE:
    case LAUNCH_SYNCHRONIZATION_POLICY:
    case LAUNCH_PRIORITY:
    case LAUNCH_ACCESS_POLICY:
    case LAUNCH_MAY_START_EARLY:
        return cudaSuccess;
    case LAUNCH_COOPERATIVE:
        request->is_cooperative = words[0] != 0;
        return cudaSuccess;
    case LAUNCH_CARVEOUT:
        request->carveout = (wf_carveout){true, WF_MIN((uint32_t)words[0], 100)};
        return cudaSuccess;
    case LAUNCH_CLUSTER_SIZE:
        return words[0] == 1 && words[1] == 1 && words[2] == 1
                   ? cudaSuccess
                   : REFUSE(cudaErrorNotSupported, "thread block clusters are not supported");
    default:
        return REFUSE(cudaErrorNotSupported, "launch attribute %d is not supported", attribute->id);
    }
}

static cuda_error try_launch(const void *on_host, const launch_config *config, const void *const *arguments,
                             bool is_cooperative) {
    registered_kernel kernel;
    cuda_error refusal = config ? symbols_find_kernel(on_host, &kernel) : REFUSE_NULL();
    if (refusal)
        return refusal;
    wf_launch_request request = {.function = kernel.function,
                                 .grid = {config->grid.x, config->grid.y, config->grid.z},
                                 .block = {config->block.x, config->block.y, config->block.z},
                                 .dynamic_shared_bytes = config->dynamic_shared_bytes,
                                 .arguments = arguments,
                                 .is_cooperative = is_cooperative};
    for (unsigned i = 0; i < config->attribute_count && !refusal; i++)
        refusal = take_attribute(&config->attributes[i], &request);
    wf_mark launched = {0};
    refusal = refusal ? refusal : ON_CONTEXT(launch, &request, stream_of(config->stream), &launched);
    return refusal || !are_launches_blocking() ? refusal : ON_CONTEXT(wait, launched);
}

static cuda_error launch_kernel(const void *kernel, const launch_config *config, const void *const *arguments,
                                bool is_cooperative) {
    cuda_error refusal = try_launch(kernel, config, arguments, is_cooperative);
    if (refusal)
        wf_cuda_report_failed_launch("it was refused");
    return refusal;
}

#define LAUNCH_PARAMETERS                                                                                    \
    (const void *kernel, cuda_dim3 grid, cuda_dim3 block, const void *const *arguments, size_t shared_bytes, \
     handle stream)
#define LAUNCH_CONFIG (&(launch_config){grid, block, shared_bytes, stream, NULL, 0})

STREAM_CALL(cudaLaunchKernel, LAUNCH_PARAMETERS, launch_kernel(kernel, LAUNCH_CONFIG, arguments, false))
STREAM_CALL(cudaLaunchCooperativeKernel, LAUNCH_PARAMETERS,
            launch_kernel(kernel, LAUNCH_CONFIG, arguments, true))
STREAM_CALL(cudaLaunchKernelExC,
            (const launch_config *config, const void *kernel, const void *const *arguments),
            launch_kernel(kernel, config, arguments, false))

/* What <<<...>>> becomes. NOLINTBEGIN(bugprone-reserved-identifier) */

EXPORTED cuda_error __cudaPushCallConfiguration(cuda_dim3 grid, cuda_dim3 block, size_t shared_bytes,
                                                handle stream) {
    if (pushed_count == CONFIG_DEPTH)
        return set_last_error(cudaErrorMemoryAllocation);
    pushed[pushed_count++] = *LAUNCH_CONFIG;
    return cudaSuccess;
}

EXPORTED cuda_error __cudaPopCallConfiguration(cuda_dim3 *grid, cuda_dim3 *block, size_t *shared_bytes,
                                               handle *stream) {
    if (pushed_count == 0)
        return set_last_error(cudaErrorMissingConfiguration);
    const launch_config *config = &pushed[--pushed_count];
    *grid = config->grid;
    *block = config->block;
    *shared_bytes = config->dynamic_shared_bytes;
    *stream = config->stream;
    return cudaSuccess;
}

/* A kernel's handle is its address on the host, so either does wherever a kernel is named. */
EXPORTED cuda_error __cudaGetKernel(const void **kernel, const void *on_host) {
    *kernel = on_host;
    return cudaSuccess;
}

DEFINE_CALL(__cudaLaunchKernel, "cudaLaunchKernel", STREAM_LEGACY, false, LAUNCH_PARAMETERS,
            launch_kernel(kernel, LAUNCH_CONFIG, arguments, false))
DEFINE_CALL(__cudaLaunchKernel_ptsz, "cudaLaunchKernel", STREAM_PER_THREAD, false, LAUNCH_PARAMETERS,
            launch_kernel(kernel, LAUNCH_CONFIG, arguments, false))

/* NOLINTEND(bugprone-reserved-identifier) */
