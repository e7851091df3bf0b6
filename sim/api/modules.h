/* The kernels and variables that a program registers. A module's PTX is parsed when it is first needed. */
#ifndef CUDA_MODULES_H
#define CUDA_MODULES_H

#include "api/runtime.h"

/* What cudaFuncSetAttribute and cudaFuncSetCacheConfig change. All zeros is the default. */
typedef struct {
    bool limits_dynamic_shared;
    uint32_t max_dynamic_shared_bytes;
    wf_carveout carveout;
    int cache_preference;
} function_settings;

typedef struct {
    const char *ptx_name;
    char *readable_name;
    const wf_module *module;
    const wf_kernel *kernel;
    wf_kernel_info info;
    uint32_t registers_per_thread, binary_architecture;
    function_settings settings;
} loaded_function;

/* `on_host` is the address that stands for the kernel or the variable in the program's host code. */
cuda_error function_find(const void *on_host, loaded_function **found);
cuda_error variable_find(const void *on_host, char **address, size_t *bytes);
bool is_managed_variable(const char *address);

/* Forgets what was loaded on a device that is gone, and gives managed variables their new places. */
cuda_error modules_reset(void);

/* functions.c */
uint32_t function_blocks_per_sm(const loaded_function *self, uint32_t threads, size_t dynamic_shared_bytes);

wf_carveout function_carveout(const loaded_function *self);

/* For kernels with no preference of their own. */
extern int device_cache_preference;

#endif
