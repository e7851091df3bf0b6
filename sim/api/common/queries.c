/* The questions that the runtime and the driver answer alike. */
#include "api/common/process.h"

#include <math.h>

unsigned wf_cuda_architecture(void) {
    return (unsigned)lround(gpu_params()->gpu_compute_capability * 10);
}

cuda_error wf_cuda_get_attribute(int *value, int attribute, int device) {
    if (attribute <= 0 || attribute >= ATTRIBUTE_LIMIT)
        return REFUSE(cudaErrorInvalidValue, "unknown attribute %d", attribute);
    const wf_params *gpu = gpu_params();
    unsigned architecture = wf_cuda_architecture();
    const int64_t values[ATTRIBUTE_LIMIT] = {
#define ATTRIBUTE(name, number, value) [number] = (value),
#include "api/abi/attributes.def"
#undef ATTRIBUTE
    };
    return device ? check_device(device) : GIVE(value, (int)values[attribute]);
}

cuda_error wf_cuda_get_memory_sizes(size_t *free_bytes, size_t *total_bytes) {
    size_t capacity_bytes = WF_MIB(gpu_params()->dram_size_mib),
           used_bytes = wf_context_used_bytes(wf_cuda_context);
    if (free_bytes)
        *free_bytes = capacity_bytes - WF_MIN(used_bytes, capacity_bytes);
    if (total_bytes)
        *total_bytes = capacity_bytes;
    return cudaSuccess;
}

cuda_error wf_cuda_get_elapsed(float *milliseconds, handle start, handle end) {
    double elapsed_ms = 0;
    wf_result result = wf_context_elapsed(wf_cuda_context, start, end, &elapsed_ms);
    if (result == WF_RESULT_UNTIMED_EVENT)
        wf_cuda_explain("an event was never recorded, or has cudaEventDisableTiming");
    return result ? wf_cuda_code(result) : GIVE(milliseconds, (float)elapsed_ms);
}
