#include "api/modules.h"

#include "api/queue.h"
#include "api/report.h"
#include "api/units.h"
#include "warpfit/driver.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

/* Cubins are padded and hold slow paths, so small differences mean nothing. */
enum { FAR_FACTOR = 3, FAR_BYTES = 4096 };
enum { SIZE_WARNINGS_SHOWN = 5 };

typedef struct symbol {
    const void *on_host;
    code_module *module; /* NULL once that has been unloaded */
    const char *name;
    bool is_kernel;
    char **managed_pointer; /* through which the host reaches a managed variable */
    size_t bytes;
    loaded_function function;
    struct symbol *older;
} symbol;

static symbol *newest_symbol;
static void *symbols_by_address;

static int compare_addresses(const void *left, const void *right) {
    uintptr_t first = (uintptr_t)((const symbol *)left)->on_host,
              second = (uintptr_t)((const symbol *)right)->on_host;
    return (first > second) - (first < second);
}

static symbol *symbol_at(const void *on_host, bool is_kernel) {
    symbol **found = tfind(&(symbol){.on_host = on_host}, &symbols_by_address, compare_addresses);
    return found && (*found)->module && (*found)->is_kernel == is_kernel ? *found : NULL;
}

/* Registration cannot fail; a symbol that memory ran out for is unknown when it is used. */
static void add_symbol(symbol added) {
    symbol *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    runtime_lock();
    added.older = newest_symbol;
    *copy = added;
    newest_symbol = copy;
    symbol **place = tsearch(copy, &symbols_by_address, compare_addresses);
    if (place && !(*place)->module)
        *place = copy;
    runtime_unlock();
}

static bool is_far_above(uint64_t bytes, uint64_t other_bytes) {
    return bytes > other_bytes * FAR_FACTOR && bytes - other_bytes > FAR_BYTES;
}

static void compare_sizes(const loaded_function *self, cubin_kernel compiled) {
    static unsigned warnings;
    uint64_t modelled_bytes = (uint64_t)self->info.machine_instructions * CUBIN_INSTRUCTION_BYTES;
    bool is_far = is_far_above(modelled_bytes, compiled.code_bytes) ||
                  is_far_above(compiled.own_code_bytes, modelled_bytes);
    if (!is_far || !compiled.code_bytes || runtime.settings.is_functional || warnings == SIZE_WARNINGS_SHOWN)
        return;
    warnings++;
    report_message("warning: ptxas made %" PRIu64 " bytes of %.100s, but its PTX is modelled as %" PRIu64
                   ", so its timing may be far from a GPU's%s",
                   compiled.code_bytes, self->readable_name, modelled_bytes,
                   warnings == SIZE_WARNINGS_SHOWN ? "; later kernels are not checked" : "");
}

static cuda_error load_function(symbol *self) {
    const wf_kernel *kernel = NULL;
    cuda_error refusal = module_load(self->module, self->name);
    refusal = refusal ? refusal : module_find_kernel(self->module, self->name, &kernel);
    if (refusal)
        return refusal;
    char *readable_name = readable_name_of(self->name);
    if (!readable_name)
        return REFUSE_MEMORY();
    wf_kernel_info info = wf_kernel_describe(kernel);
    cubin_kernel compiled = cubin_describe(&self->module->cubin, self->name);
    self->function = (loaded_function){
        .ptx_name = self->name,
        .readable_name = readable_name,
        .module = self->module->on_device,
        .kernel = kernel,
        .info = info,
        .registers_per_thread =
            compiled.registers_per_thread ? compiled.registers_per_thread : info.estimated_registers,
        .binary_architecture =
            compiled.code_bytes ? self->module->cubin.architecture : runtime_architecture()};
    compare_sizes(&self->function, compiled);
    return cudaSuccess;
}

cuda_error function_find(const void *on_host, loaded_function **found) {
    symbol *self = symbol_at(on_host, true);
    if (!self)
        return REFUSE(cudaErrorInvalidDeviceFunction, "%p is not a kernel", on_host);
    *found = &self->function;
    return self->function.kernel ? cudaSuccess : load_function(self);
}

static cuda_error locate(const symbol *self, char **address, size_t *bytes) {
    cuda_error refusal = module_load(self->module, self->name);
    if (refusal)
        return refusal;
    uint64_t start = 0;
    wf_error error;
    if (!wf_module_variable(self->module->on_device, self->name, &start, bytes, &error))
        return REFUSE(cudaErrorInvalidSymbol, "%s", error.message);
    *address = as_pointer(start);
    return cudaSuccess;
}

static const symbol *managed_variable_at(const char *address) {
    for (const symbol *each = newest_symbol; each; each = each->older)
        if (each->module && each->managed_pointer &&
            (uintptr_t)address - (uintptr_t)*each->managed_pointer < each->bytes)
            return each;
    return NULL;
}

bool is_managed_variable(const char *address) {
    return managed_variable_at(address) != NULL;
}

cuda_error variable_find(const void *on_host, char **address, size_t *bytes) {
    const symbol *self = symbol_at(on_host, false);
    self = self ? self : managed_variable_at(on_host);
    return self ? locate(self, address, bytes)
                : REFUSE(cudaErrorInvalidSymbol, "%p is not a __device__ or __constant__ variable", on_host);
}

static cuda_error place_managed_variables(void) {
    cuda_error result = cudaSuccess;
    for (symbol *each = newest_symbol; each && !result; each = each->older)
        if (each->module && each->managed_pointer) {
            background_start();
            result = locate(each, each->managed_pointer, &each->bytes);
        }
    return result;
}

cuda_error modules_reset(void) {
    for (symbol *each = newest_symbol; each; each = each->older) {
        free(each->function.readable_name);
        each->function = (loaded_function){0};
        if (each->module)
            each->module->on_device = NULL;
    }
    return place_managed_variables();
}

/* Code that nvcc generates calls the rest. NOLINTBEGIN(bugprone-reserved-identifier) */

EXPORTED code_module *__cudaRegisterFatBinary(const fat_binary_wrapper *wrapper) {
    code_module *module = calloc(1, sizeof *module);
    if (module)
        module->wrapper = wrapper;
    return module;
}

EXPORTED void __cudaRegisterFatBinaryEnd(const code_module *module) {
    (void)module;
}

/* The device keeps the module's code, but its names go away with the library that held them. */
EXPORTED void __cudaUnregisterFatBinary(const code_module *module) {
    if (!runtime_finish_queued_work())
        return;
    runtime_lock();
    for (symbol *each = newest_symbol; each; each = each->older)
        if (each->module == module)
            each->module = NULL;
    runtime_unlock();
}

/* These three leave out the last parameters, which say nothing that the PTX does not. */
EXPORTED void __cudaRegisterFunction(code_module *module, const void *on_host, const char *unused,
                                     const char *name) {
    (void)unused;
    add_symbol((symbol){.on_host = on_host, .module = module, .name = name, .is_kernel = true});
}

EXPORTED void __cudaRegisterVar(code_module *module, const void *on_host, const char *name) {
    add_symbol((symbol){.on_host = on_host, .module = module, .name = name});
}

EXPORTED void __cudaRegisterManagedVar(code_module *module, char **pointer, const char *name) {
    add_symbol((symbol){.on_host = pointer, .module = module, .name = name, .managed_pointer = pointer});
}

/* Comes before the host's first use of a managed variable. */
EXPORTED char __cudaInitModule(const code_module *module) {
    (void)module;
    cuda_error refusal = runtime_enter("__managed__", STREAM_LEGACY, true);
    return (char)(runtime_leave(refusal ? refusal : place_managed_variables()) == cudaSuccess);
}

/* NOLINTEND(bugprone-reserved-identifier) */
