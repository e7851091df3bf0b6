/* What a kernel asks of the device rather than computes: traps, a larger stack, printf, assert, malloc and
 * free. */
#ifndef SIM_EXEC_SERVICES_H
#define SIM_EXEC_SERVICES_H

#include "exec/access.h"

#include <stdio.h>

/* Runs a KIND_SERVICE instruction for each of `lanes`. */
bool service_run(warp_state *self, const ir_instruction *call, lane_mask lanes, wf_error *error);

/* One thread's view of generic addresses. */
typedef struct {
    const warp_state *warp;
    uint32_t lane;
} thread_view;

/* False if the bytes are not all in a space that the thread can read. */
bool thread_read(thread_view thread, uint64_t address, void *to, size_t bytes);

/* Copies a string, cut short at the buffer's end or at bytes that cannot be read. */
void thread_read_string(thread_view thread, uint64_t address, char *text, size_t text_bytes);

/* printf.c: returns the number of arguments used. */
unsigned thread_printf(thread_view thread, uint64_t format_address, uint64_t arguments_address, FILE *out);

#endif
