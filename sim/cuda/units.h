/* The device code of one source file. A module has one, or with nvcc -rdc one for each file that was linked.
 */
#ifndef CUDA_UNITS_H
#define CUDA_UNITS_H

#include "cuda/binary/fat_binary.h"
#include "cuda/runtime.h"

typedef struct {
    image ptx;
    wf_program *program;
    const wf_module *on_device;
} code_unit;

typedef struct {
    const fat_binary_wrapper *wrapper;
    bool is_unpacked;
    WF_ARRAY(code_unit) units;
    image cubin;
} code_module;

/* Finds the unit that defines a kernel or a variable, and loads it. */
cuda_error unit_load(code_module *module, const char *name, bool is_kernel, const code_unit **loaded);

/* Reports why a kernel or its PTX cannot be used. */
cuda_error unit_refuse(const code_unit *self, const wf_error *error);

#endif
