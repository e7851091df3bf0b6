/* What the calls on memory, copies, arrays and textures share. */
#ifndef SIM_API_CUDART_MEMORY_H
#define SIM_API_CUDART_MEMORY_H

#include "api/cudart/calls.h"

static inline wf_size3 size_of(size3 size) {
    return (wf_size3){size.x, size.y, size.z};
}

/* allocations.c. A request for no bytes gives NULL. */
cuda_error memory_allocate(char **address, size_t bytes, wf_memory_kind kind, unsigned flags);

/* transfers.c */

/* The stream of a call that has none, and waits for its transfer. */
#define SYNCHRONOUS UINTPTR_MAX

/* Checks a transfer against its direction, queues it, and waits where CUDA would. */
cuda_error transfer_add(wf_transfer transfer, int direction, handle stream);

/* Defines NAME and NAMEAsync, whose parameters come last here. They pass `arguments` and a stream on. */
#define LISTED(...) __VA_ARGS__
#define TRANSFER_CALLS(name, function, arguments, ...)                                                       \
    BLOCKING_CALL(name, (__VA_ARGS__), function(LISTED arguments, SYNCHRONOUS))                              \
    STREAM_CALL(name##Async, (__VA_ARGS__, handle stream), function(LISTED arguments, stream))

/* arrays.c. Refuses a format that no texture has. */
cuda_error texel_format_of(const channel_format *channels, wf_texel_format *format);

#endif
