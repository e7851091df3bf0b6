/* The stand-in for libcuda: links, modules, their functions, and launches. */
#include "api/driver/image.h"
#include "api/report.h"
#include "api/runtime.h"
#include "warpfit/driver.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    void *image;
    size_t image_bytes;
} link_state;

typedef struct {
    wf_program *program;
    const wf_module *loaded;
    WF_ARRAY(handle)
    functions; /* those asked for so far; each holds what is known of a launch before the call */
} module_state;

static cuda_error add_ptx(handle link, CUjitInputType type, const char *ptx) {
    link_state *self = handle_find(HANDLE_LINK, link);
    if (!self)
        return refuse_handle(HANDLE_LINK, link);
    if (type != CU_JIT_INPUT_PTX || self->image)
        return REFUSE(cudaErrorNotSupported, "a link takes one PTX text");
    wf_error error;
    self->image =
        image_of_ptx(ptx, runtime.settings.params.fetch_instruction_bytes, &self->image_bytes, &error);
    return self->image ? cudaSuccess : REFUSE(cudaErrorInvalidPtx, "%s", error.message);
}

static cuda_error complete_link(handle link, void **image, size_t *bytes) {
    const link_state *self = handle_find(HANDLE_LINK, link);
    if (!self)
        return refuse_handle(HANDLE_LINK, link);
    if (!self->image || !image || !bytes)
        return REFUSE_NULL();
    *image = self->image;
    *bytes = self->image_bytes;
    return cudaSuccess;
}

static cuda_error destroy_link(handle link) {
    const link_state *self = handle_find(HANDLE_LINK, link);
    if (self)
        free(self->image);
    return handle_destroy(HANDLE_LINK, link);
}

static cuda_error unload(handle module) {
    const module_state *self = handle_find(HANDLE_MODULE, module);
    if (!self)
        return refuse_handle(HANDLE_MODULE, module);
    for (size_t i = 0; i < self->functions.count; i++)
        handle_destroy(HANDLE_FUNCTION, self->functions.items[i]);
    free(self->functions.items);
    wf_program_free(self->program);
    return handle_destroy(HANDLE_MODULE, module);
}

static cuda_error load(handle *module, const void *image) {
    const char *ptx = image_ptx(image);
    if (!ptx)
        return REFUSE(cudaErrorNotSupported, "only an image from cuLinkComplete can be loaded");
    wf_error error;
    module_state self = {.program = wf_program_parse(ptx, "module.ptx", WF_LANES_FASTEST, &error)};
    self.loaded = self.program ? wf_device_load(runtime.device, self.program, &error) : NULL;
    cuda_error result =
        self.loaded ? handle_create(HANDLE_MODULE, &self, sizeof self, module) : refuse_for(&error);
    if (result)
        wf_program_free(self.program);
    return result;
}

static cuda_error refuse_lookup(const wf_error *error) {
    return error->status == WF_BAD_INPUT ? REFUSE(cudaErrorSymbolNotFound, "%s", error->message)
                                         : refuse_for(error);
}

/* A kernel has one handle however often it is asked for, so that its attributes stay with it. */
static cuda_error get_function(handle *function, handle module, const char *name) {
    module_state *self = handle_find(HANDLE_MODULE, module);
    if (!self)
        return refuse_handle(HANDLE_MODULE, module);
    wf_error error;
    wf_launch known = {.module = self->loaded, .kernel = wf_program_kernel(self->program, name, &error)};
    if (!known.kernel)
        return refuse_lookup(&error);
    for (size_t i = 0; i < self->functions.count; i++) {
        const wf_launch *earlier = handle_find(HANDLE_FUNCTION, self->functions.items[i]);
        if (earlier->kernel == known.kernel)
            return GIVE(function, self->functions.items[i]);
    }
    cuda_error result = handle_create(HANDLE_FUNCTION, &known, sizeof known, function);
    if (result || WF_PUSH(self->functions, *function))
        return result;
    handle_destroy(HANDLE_FUNCTION, *function);
    return REFUSE_MEMORY();
}

static cuda_error set_attribute(handle function, CUfunction_attribute attribute, int value) {
    wf_launch *known = handle_find(HANDLE_FUNCTION, function);
    if (!known)
        return refuse_handle(HANDLE_FUNCTION, function);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        known->opt_in = true;
        return (uint32_t)value <= runtime.settings.params.shmem_per_block_opt_in_bytes
                   ? cudaSuccess
                   : cudaErrorInvalidValue;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return REFUSE(cudaErrorNotSupported, "attribute %u is not supported", attribute);
    known->carveout = (wf_carveout){value >= 0, (uint32_t)WF_MAX(value, 0)};
    return cudaSuccess;
}

static cuda_error get_variable(CUdeviceptr *address, size_t *bytes, handle module, const char *name) {
    const module_state *self = handle_find(HANDLE_MODULE, module);
    if (!self)
        return refuse_handle(HANDLE_MODULE, module);
    wf_error error;
    uint64_t start = 0, size = 0;
    if (!wf_module_variable(self->loaded, name, &start, &size, &error))
        return refuse_lookup(&error);
    if (address)
        *address = start;
    if (bytes)
        *bytes = size;
    return cudaSuccess;
}

static cuda_error describe_launch(wf_launch *wanted, handle function, wf_dim3 grid, wf_dim3 block,
                                  size_t shared_bytes) {
    const wf_launch *known = handle_find(HANDLE_FUNCTION, function);
    if (!known)
        return refuse_handle(HANDLE_FUNCTION, function);
    *wanted = *known;
    wanted->grid = grid;
    wanted->block = block;
    wanted->dynamic_shared_bytes = (uint32_t)shared_bytes;
    wanted->argument_count = wf_kernel_describe(wanted->kernel).parameter_count;
    return cudaSuccess;
}

static cuda_error get_occupancy(int *blocks, handle function, uint32_t threads, size_t shared_bytes) {
    wf_launch wanted = {0};
    cuda_error refusal =
        describe_launch(&wanted, function, (wf_dim3){1, 1, 1}, (wf_dim3){threads, 1, 1}, shared_bytes);
    return refusal ? refusal
                   : GIVE(blocks, (int)wf_device_check_launch(runtime.device, &wanted, &(wf_error){0}));
}

/* A benchmark of limits expects refusals, so they get no message. */
static cuda_error launch(handle function, wf_dim3 grid, wf_dim3 block, unsigned shared_bytes,
                         const void *const *arguments) {
    wf_launch wanted = {0};
    cuda_error refusal = describe_launch(&wanted, function, grid, block, shared_bytes);
    if (refusal)
        return refusal;
    wf_kernel_info info = wf_kernel_describe(wanted.kernel);
    wanted.arguments = arguments;
    wf_launch_record record = record_of_launch(&wanted);
    record.start_cycle = wf_device_cycle(runtime.device);
    wf_error error;
    if (!wf_device_launch(runtime.device, &wanted, &record.counters, &error)) {
        if (wf_is_refusal(error.status))
            return cudaErrorInvalidValue;
        runtime.fault = refuse_for(&error);
        return runtime.fault;
    }
    report_launch(record, info.name, info.name);
    return cudaSuccess;
}

/* These leave out last parameters that change nothing here. */
CALL(cuLinkCreate_v2, (unsigned count, const void *options, const void *values, handle *link),
     count && (options || values) ? REFUSE(cudaErrorNotSupported, "options are not supported")
                                  : handle_create(HANDLE_LINK, &(link_state){0}, sizeof(link_state), link))
CALL(cuLinkAddData_v2, (handle link, CUjitInputType type, const char *ptx), add_ptx(link, type, ptx))
CALL(cuLinkComplete, (handle link, void **image, size_t *bytes), complete_link(link, image, bytes))
CALL_DESPITE_FAULT(cuLinkDestroy, (handle link), destroy_link(link))
CALL(cuModuleLoadData, (handle * module, const void *image), load(module, image))
CALL_DESPITE_FAULT(cuModuleUnload, (handle module), unload(module))
CALL(cuModuleGetFunction, (handle * function, handle module, const char *name),
     get_function(function, module, name))
CALL(cuModuleGetGlobal_v2, (CUdeviceptr * address, size_t *bytes, handle module, const char *name),
     get_variable(address, bytes, module, name))
CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *blocks, handle function, uint32_t threads, size_t shared_bytes),
     get_occupancy(blocks, function, threads, shared_bytes))
CALL(cuFuncSetAttribute, (handle function, CUfunction_attribute attribute, int value),
     set_attribute(function, attribute, value))
CALL(cuLaunchKernel,
     (handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
      unsigned block_z, unsigned shared_bytes, handle stream, const void *const *arguments),
     stream ? REFUSE(cudaErrorNotSupported, "streams are not supported")
            : launch(function, (wf_dim3){grid_x, grid_y, grid_z}, (wf_dim3){block_x, block_y, block_z},
                     shared_bytes, arguments))
