/* The device code in a fat binary: that of one source file, or with nvcc -rdc of each that was linked. It is
 * unpacked, parsed and loaded into the context when something of it is first needed. */
#ifndef SIM_API_COMMON_FAT_MODULE_H
#define SIM_API_COMMON_FAT_MODULE_H

#include "api/common/process.h"

typedef struct fat_module fat_module;

/* Needs no context. NULL when memory runs out. */
EXPORTED fat_module *wf_cuda_fat_module(const fat_binary_wrapper *wrapper);

typedef struct {
    wf_handle handle;
    unsigned binary_architecture; /* of its cubin, or else the GPU's */
} fat_function;

EXPORTED cuda_error wf_cuda_fat_function(fat_module *module, const char *name, fat_function *function);
EXPORTED cuda_error wf_cuda_fat_variable(fat_module *module, const char *name, bool is_managed,
                                         char **address, size_t *bytes);

#endif
