/* Kernel launches. */
#include "api/memory.h"
#include "api/modules.h"
#include "api/queue.h"
#include "api/report.h"

#include <stdlib.h>
#include <string.h>

/* A kernel's arguments may launch kernels, so configurations nest. */
enum { CONFIG_DEPTH = 16, GRID_WORKSPACE_BYTES = 256 };

static _Thread_local launch_config pushed[CONFIG_DEPTH];
static _Thread_local size_t pushed_count;

typedef struct {
    task queued;
    const loaded_function *function;
    wf_launch launch;
    wf_launch_record record;
    const void *arguments[]; /* and then their values */
} kernel_task;

static uint64_t stream_label(handle stream) {
    return stream == STREAM_LEGACY ? 0 : stream;
}

static void finish_kernel(const task *finished) {
    const kernel_task *self = (const kernel_task *)finished;
    wf_launch_record record = self->record;
    record.stream = stream_label(finished->place.stream);
    record.start_cycle = finished->completion.start_cycle;
    record.tag = finished->completion.tag;
    record.counters = finished->completion.counters;
    report_launch(record, self->function->ptx_name, self->function->readable_name);
}

static bool are_launches_blocking(void) {
    const char *setting = getenv("CUDA_LAUNCH_BLOCKING");
    return setting && strcmp(setting, "1") == 0;
}

static cuda_error enqueue(const loaded_function *function, const wf_launch *launch, handle stream) {
    size_t count = launch->argument_count, bytes = sizeof(kernel_task) + count * sizeof(void *);
    for (size_t i = 0; i < count; i++)
        bytes += wf_kernel_parameter_bytes(launch->kernel, i);
    kernel_task *self = calloc(1, bytes);
    if (!self)
        return REFUSE_MEMORY();
    char *value = (char *)&self->arguments[count];
    for (size_t i = 0; i < count; i++) {
        self->arguments[i] = value;
        value = mempcpy(value, launch->arguments[i], wf_kernel_parameter_bytes(launch->kernel, i));
    }
    self->queued = (task){.launch = &self->launch, .finish = finish_kernel};
    self->function = function;
    self->launch = *launch;
    self->launch.stream = stream_label(stream);
    self->launch.arguments = self->arguments;
    self->record = record_of_launch(launch);
    queue_mark place;
    cuda_error refusal = queue_add(&self->queued, stream, &place);
    return refusal || !are_launches_blocking() ? refusal : queue_finish(place);
}

static cuda_error take_attribute(const launch_attribute *attribute, wf_launch *launch, bool *is_cooperative) {
    const int *words = attribute->value.words;
    switch (attribute->id) {
    case LAUNCH_IGNORE:
    case LAUNCH_SYNCHRONIZATION_POLICY:
    case LAUNCH_PRIORITY:
    case LAUNCH_ACCESS_POLICY:
    case LAUNCH_MAY_START_EARLY:
        return cudaSuccess;
    case LAUNCH_COOPERATIVE:
        *is_cooperative = words[0] != 0;
        return cudaSuccess;
    case LAUNCH_CARVEOUT:
        launch->carveout = (wf_carveout){true, WF_MIN((uint32_t)words[0], 100)};
        return cudaSuccess;
    case LAUNCH_CLUSTER_SIZE:
        return words[0] == 1 && words[1] == 1 && words[2] == 1
                   ? cudaSuccess
                   : REFUSE(cudaErrorNotSupported, "thread block clusters are not supported");
    default:
        return REFUSE(cudaErrorNotSupported, "launch attribute %d is not supported", attribute->id);
    }
}

/* Its blocks wait for each other, so all must be resident at once. */
static cuda_error enqueue_cooperative(const loaded_function *function, wf_launch *launch, handle stream) {
    uint64_t blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    uint64_t most = (uint64_t)runtime.settings.params.gpu_sm_count *
                    function_blocks_per_sm(function, launch->block.x * launch->block.y * launch->block.z,
                                           launch->dynamic_shared_bytes);
    if (blocks > most)
        return REFUSE(cudaErrorCooperativeLaunchTooLarge,
                      "%s has %zu blocks, but only %zu can be resident at once", function->readable_name,
                      blocks, most);
    char *workspace = NULL;
    cuda_error result = memory_allocate(&workspace, GRID_WORKSPACE_BYTES, MEMORY_DEVICE, 0);
    if (result)
        return result;
    launch->grid_workspace = (uintptr_t)workspace;
    result = enqueue(function, launch, stream);
    cuda_error released = memory_release_in_order(workspace, result ? STREAM_LEGACY : stream);
    return result ? result : released;
}

static cuda_error try_launch(const void *kernel, const launch_config *config, const void *const *arguments,
                             bool is_cooperative) {
    loaded_function *function = NULL;
    cuda_error refusal = config ? function_find(kernel, &function) : REFUSE_NULL();
    if (refusal)
        return refusal;
    if (!arguments && function->info.parameter_count)
        return REFUSE_NULL();
    const function_settings *settings = &function->settings;
    if (settings->limits_dynamic_shared && config->dynamic_shared_bytes > settings->max_dynamic_shared_bytes)
        return REFUSE(
            cudaErrorInvalidValue, "%s asks for %zu bytes of dynamic shared memory, but opted in to %u",
            function->readable_name, config->dynamic_shared_bytes, settings->max_dynamic_shared_bytes);
    wf_launch launch = {.module = function->module,
                        .kernel = function->kernel,
                        .grid = {config->grid.x, config->grid.y, config->grid.z},
                        .block = {config->block.x, config->block.y, config->block.z},
                        .arguments = arguments,
                        .argument_count = function->info.parameter_count,
                        .dynamic_shared_bytes = (uint32_t)WF_MIN(config->dynamic_shared_bytes, INT32_MAX),
                        .opt_in = settings->limits_dynamic_shared,
                        .registers_per_thread = function->registers_per_thread};
    launch.carveout = function_carveout(function);
    for (unsigned i = 0; i < config->attribute_count; i++)
        if ((refusal = take_attribute(&config->attributes[i], &launch, &is_cooperative)))
            return refusal;
    wf_error error;
    if (!wf_device_check_launch(runtime.device, &launch, &error))
        return refuse_for(&error);
    return is_cooperative ? enqueue_cooperative(function, &launch, config->stream)
                          : enqueue(function, &launch, config->stream);
}

static cuda_error launch_kernel(const void *kernel, const launch_config *config, const void *const *arguments,
                                bool is_cooperative) {
    cuda_error refusal = try_launch(kernel, config, arguments, is_cooperative);
    if (refusal)
        report_failed_launch("it was refused");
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
        return this_thread.last_error = cudaErrorMemoryAllocation;
    pushed[pushed_count++] = *LAUNCH_CONFIG;
    return cudaSuccess;
}

EXPORTED cuda_error __cudaPopCallConfiguration(cuda_dim3 *grid, cuda_dim3 *block, size_t *shared_bytes,
                                               handle *stream) {
    if (pushed_count == 0)
        return this_thread.last_error = cudaErrorMissingConfiguration;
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
