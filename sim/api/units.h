/* The device code of a module: that of one source file, or with nvcc -rdc of each that was linked. */
#ifndef CUDA_UNITS_H
#define CUDA_UNITS_H

#include "api/binary/fat_binary.h"
#include "api/runtime.h"

typedef struct {
    const fat_binary_wrapper *wrapper;
    bool is_unpacked;
    WF_ARRAY(char *) ptx_texts; /* one for each source file */
    unsigned ptx_architecture;
    image cubin;
    wf_program *program;
    const wf_module *on_device;
} code_module;

/* Parses and links the module's PTX, and puts it on the device. `name` is what is wanted of it, for messages.
 */
cuda_error module_load(code_module *module, const char *name);

/* Finds a kernel of a module that is loaded. */
cuda_error module_find_kernel(const code_module *module, const char *name, const wf_kernel **found);

#endif
