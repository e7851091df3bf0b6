/* From IR to what the machine would run. */
#ifndef SIM_BACKEND_COMPILE_H
#define SIM_BACKEND_COMPILE_H

#include "ir/kernel.h"

/* Rewrites the program with each pass in turn, and fills in the back end's part of the kernel. */
bool compile_kernel(wf_kernel *kernel, ir_program *program, wf_error *error);

#endif
