/* PTX text, parsed and decoded. A program belongs to no device, and threads may share it. */
#ifndef WARPFIT_PROGRAM_H
#define WARPFIT_PROGRAM_H

#include "warpfit/support.h"

typedef struct wf_program wf_program;
typedef struct wf_kernel wf_kernel;

/* Both give the same bits. */
typedef enum { WF_LANES_FASTEST, WF_LANES_PORTABLE } wf_lanes;

/* `file_name` is for messages. A kernel with an unsupported instruction fails only when it is asked for. */
wf_program *wf_program_parse(const char *text, const char *file_name, wf_lanes lanes, wf_error *error);
void wf_program_free(wf_program *self);

const wf_kernel *wf_program_kernel(const wf_program *self, const char *name, wf_error *error);

/* Instructions after ptxas, by the cost table. */
uint32_t wf_kernel_machine_instructions(const wf_kernel *self);

#endif
