/* The stand-in for libcuda: modules of one kernel each, and their launches. */
#include "cuda/driver/image.h"
#include "cuda/report.h"
#include "cuda/runtime.h"
#include "warpfit/driver.h"

#include <stdlib.h>
#include <string.h>

struct CUlinkState_st {
    void *image;
    size_t image_bytes;
};

struct CUfunc_st {
    wf_launch launch; /* what is known of it before the call */
};

struct CUmod_st {
    wf_program *program;
    struct CUfunc_st function;
};

static cuda_error create_link(CUlinkState *link) {
    if (!link)
        return REFUSE_NULL();
    return (*link = calloc(1, sizeof **link)) ? cudaSuccess : REFUSE_MEMORY();
}

static cuda_error add_ptx(CUlinkState link, CUjitInputType type, const char *ptx) {
    if (type != CU_JIT_INPUT_PTX || link->image)
        return REFUSE(cudaErrorNotSupported, "a link takes one PTX text");
    wf_error error;
    link->image =
        image_of_ptx(ptx, runtime.settings.params.fetch_instruction_bytes, &link->image_bytes, &error);
    return link->image ? cudaSuccess : REFUSE(cudaErrorInvalidPtx, "%s", error.message);
}

static cuda_error complete_link(CUlinkState link, void **image, size_t *bytes) {
    if (!link->image || !image || !bytes)
        return REFUSE_NULL();
    *image = link->image;
    *bytes = link->image_bytes;
    return cudaSuccess;
}

static cuda_error destroy_link(CUlinkState link) {
    free(link->image);
    free(link);
    return cudaSuccess;
}

static cuda_error unload(CUmodule module) {
    wf_program_free(module->program);
    free(module);
    return cudaSuccess;
}

static cuda_error load(CUmodule *loaded, const void *image) {
    const char *ptx = image_ptx(image);
    if (!ptx)
        return REFUSE(cudaErrorNotSupported, "only an image from cuLinkComplete can be loaded");
    CUmodule module = calloc(1, sizeof *module);
    if (!module)
        return REFUSE_MEMORY();
    wf_error error;
    if (!(module->program = wf_program_parse(ptx, "module.ptx", WF_LANES_FASTEST, &error)) ||
        !(module->function.launch.module = wf_device_load(runtime.device, module->program, &error))) {
        unload(module);
        return refuse_for(&error);
    }
    *loaded = module;
    return cudaSuccess;
}

static cuda_error get_function(CUfunction *function, CUmodule module, const char *name) {
    wf_error error;
    module->function.launch.kernel = wf_program_kernel(module->program, name, &error);
    return module->function.launch.kernel ? GIVE(function, &module->function) : refuse_for(&error);
}

static cuda_error set_attribute(CUfunction function, CUfunction_attribute attribute, int value) {
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        function->launch.opt_in = true;
        return (uint32_t)value <= runtime.settings.params.shmem_per_block_opt_in_bytes
                   ? cudaSuccess
                   : cudaErrorInvalidValue;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return REFUSE(cudaErrorNotSupported, "attribute %u is not supported", attribute);
    function->launch.carveout = (wf_carveout){value >= 0, (uint32_t)WF_MAX(value, 0)};
    return cudaSuccess;
}

static cuda_error get_variable(CUdeviceptr *address, CUmodule module, const char *name) {
    wf_error error;
    uint64_t start = 0, bytes = 0;
    return wf_module_variable(module->function.launch.module, name, &start, &bytes, &error)
               ? GIVE(address, start)
               : refuse_for(&error);
}

static wf_launch launch_of(CUfunction function, wf_dim3 grid, wf_dim3 block, size_t shared_bytes) {
    wf_launch wanted = function->launch;
    wanted.grid = grid;
    wanted.block = block;
    wanted.dynamic_shared_bytes = (uint32_t)shared_bytes;
    wanted.argument_count = wf_kernel_describe(wanted.kernel).parameter_count;
    return wanted;
}

static int blocks_per_sm(CUfunction function, uint32_t threads, size_t shared_bytes) {
    wf_launch wanted = launch_of(function, (wf_dim3){1, 1, 1}, (wf_dim3){threads, 1, 1}, shared_bytes);
    return (int)wf_device_check_launch(runtime.device, &wanted, &(wf_error){0});
}

/* A benchmark of limits expects refusals, so they get no message. */
static cuda_error launch(CUfunction function, wf_dim3 grid, wf_dim3 block, unsigned shared_bytes,
                         const void *const *arguments) {
    wf_launch wanted = launch_of(function, grid, block, shared_bytes);
    wf_kernel_info info = wf_kernel_describe(wanted.kernel);
    wanted.arguments = arguments;
    wf_launch_record record = record_of_launch(&wanted);
    record.start_cycle = wf_device_cycle(runtime.device);
    wf_error error;
    if (!wf_device_launch(runtime.device, &wanted, &record.counters, &error))
        return wf_is_refusal(error.status) ? cudaErrorInvalidValue : (runtime.fault = refuse_for(&error));
    report_launch(record, info.name, info.name);
    return cudaSuccess;
}

/* These leave out last parameters that change nothing here. */
CALL(cuLinkCreate_v2, (unsigned count, const void *options, const void *values, CUlinkState *link),
     count && (options || values) ? REFUSE(cudaErrorNotSupported, "options are not supported")
                                  : create_link(link))
CALL(cuLinkAddData_v2, (CUlinkState link, CUjitInputType type, const char *ptx), add_ptx(link, type, ptx))
CALL(cuLinkComplete, (CUlinkState link, void **image, size_t *bytes), complete_link(link, image, bytes))
CALL_DESPITE_FAULT(cuLinkDestroy, (CUlinkState link), destroy_link(link))
CALL(cuModuleLoadData, (CUmodule * module, const void *image), load(module, image))
CALL_DESPITE_FAULT(cuModuleUnload, (CUmodule module), unload(module))
CALL(cuModuleGetFunction, (CUfunction * function, CUmodule module, const char *name),
     get_function(function, module, name))
CALL(cuModuleGetGlobal_v2, (CUdeviceptr * address, const size_t *bytes, CUmodule module, const char *name),
     bytes ? REFUSE(cudaErrorNotSupported, "sizes are not supported") : get_variable(address, module, name))
CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *blocks, CUfunction function, uint32_t threads, size_t shared_bytes),
     GIVE(blocks, blocks_per_sm(function, threads, shared_bytes)))
CALL(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value),
     set_attribute(function, attribute, value))
CALL(cuLaunchKernel,
     (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
      unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,
      const void *const *arguments),
     stream ? REFUSE(cudaErrorNotSupported, "streams are not supported")
            : launch(function, (wf_dim3){grid_x, grid_y, grid_z}, (wf_dim3){block_x, block_y, block_z},
                     shared_bytes, arguments))
