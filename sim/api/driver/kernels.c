/* Modules, their functions and variables, and launches. */
#include "api/common/ptx_image.h"
#include "api/driver/calls.h"

static cuda_error get_variable(char **address, size_t *bytes, handle module, const char *name) {
    return ON_CONTEXT(find_variable, module, name, false, address ? address : &(char *){NULL},
                      bytes ? bytes : &(size_t){0});
}

static cuda_error set_attribute(handle kernel, CUfunction_attribute attribute, int value) {
    wf_function *function = NULL;
    cuda_error refusal = ON_CONTEXT(function, kernel, &function);
    if (refusal)
        return refusal;
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        uint32_t limit_bytes = gpu_params()->shmem_per_block_opt_in_bytes;
        function->settings.has_opted_in = true;
        function->settings.max_dynamic_shared_bytes = limit_bytes;
        return (uint32_t)value <= limit_bytes ? cudaSuccess : cudaErrorInvalidValue;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return REFUSE(cudaErrorNotSupported, "attribute %u is not supported", attribute);
    function->settings.carveout = (wf_carveout){value >= 0, (uint32_t)WF_MAX(value, 0)};
    return cudaSuccess;
}

static cuda_error get_occupancy(int *blocks, handle kernel, uint32_t threads, size_t shared_bytes) {
    wf_function *function = NULL;
    cuda_error refusal = ON_CONTEXT(function, kernel, &function);
    wf_launch_request request = {.function = function,
                                 .grid = {1, 1, 1},
                                 .block = {threads, 1, 1},
                                 .dynamic_shared_bytes = shared_bytes};
    return refusal ? refusal : GIVE(blocks, (int)wf_context_check_launch(wf_cuda_context, &request));
}

/* A launch has ended by the time that its call returns. */
static cuda_error launch(handle kernel, wf_launch_request request, handle stream) {
    if (stream)
        return REFUSE(cudaErrorNotSupported, "streams are not supported");
    wf_function *function = NULL;
    cuda_error refusal = ON_CONTEXT(function, kernel, &function);
    if (refusal)
        return refusal;
    request.function = function;
    /* A benchmark of limits expects refusals, so they get no message of their own. */
    if (!wf_context_check_launch(wf_cuda_context, &request)) {
        wf_cuda_report_failed_launch("it was refused");
        return cudaErrorInvalidValue;
    }
    wf_mark launched;
    refusal = ON_CONTEXT(launch, &request, WF_DEFAULT_STREAM, &launched);
    return refusal ? refusal : ON_CONTEXT(wait, launched);
}

CALL(cuModuleLoadData, (handle * module, const void *image), wf_cuda_load_image(image, module))
CALL_DESPITE_FAULT(cuModuleUnload, (handle module), ON_CONTEXT(unload_module, module))
CALL(cuModuleGetFunction, (handle * function, handle module, const char *name),
     ON_CONTEXT(find_function, module, (wf_function_request){.name = name}, function))
CALL(cuModuleGetGlobal_v2, (char **address, size_t *bytes, handle module, const char *name),
     get_variable(address, bytes, module, name))
CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *blocks, handle function, uint32_t threads, size_t shared_bytes),
     get_occupancy(blocks, function, threads, shared_bytes))
CALL(cuFuncSetAttribute, (handle function, CUfunction_attribute attribute, int value),
     set_attribute(function, attribute, value))
CALL(cuLaunchKernel,
     (handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
      unsigned block_z, unsigned shared_bytes, handle stream, const void *const *arguments),
     launch(function,
            (wf_launch_request){.grid = {grid_x, grid_y, grid_z},
                                .block = {block_x, block_y, block_z},
                                .dynamic_shared_bytes = shared_bytes,
                                .arguments = arguments},
            stream))
