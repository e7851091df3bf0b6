/* Allocations, arrays and transfers. Pinned and managed memory are device memory, which the host can reach.
 */
#ifndef CUDA_MEMORY_H
#define CUDA_MEMORY_H

#include "api/runtime.h"

enum { PITCH_ALIGNMENT_BYTES = 512 };

/* allocations.c */

typedef struct {
    char *start;
    size_t bytes;
    memory_type type;
    unsigned flags;
    bool is_registered; /* the program's own memory, which copies take as pinned and kernels cannot reach */
} allocation;

/* Of type MEMORY_PAGEABLE and with no bytes for an address that CUDA does not know. */
allocation allocation_at(const void *address);

cuda_error memory_allocate(char **address, size_t bytes, memory_type type, unsigned flags);
cuda_error memory_release(const void *address, bool is_pinned);
cuda_error memory_release_in_order(const void *address, handle stream);
cuda_error memory_check_range(const void *start, size_t bytes);
cuda_error memory_get_sizes(size_t *free_bytes, size_t *total_bytes);
void allocations_reset(void);

/* transfers.c */

typedef struct {
    char *start;
    size_t pitch_bytes, slice_bytes;
} strided;

typedef struct {
    strided to, from;
    size3 extent; /* bytes, rows and slices */
    int direction;
    bool is_fill; /* with `value`, in place of a copy */
    int value;
} transfer;

/* The stream of a call that has none, and waits for its transfer. */
#define SYNCHRONOUS UINTPTR_MAX

cuda_error transfer_add(const transfer *wanted, handle stream);

/* Defines NAME and NAMEAsync, whose parameters come last here. They pass `arguments` and a stream on. */
#define LISTED(...) __VA_ARGS__
#define TRANSFER_CALLS(name, function, arguments, ...)                                                       \
    BLOCKING_CALL(name, (__VA_ARGS__), function(LISTED arguments, SYNCHRONOUS))                              \
    STREAM_CALL(name##Async, (__VA_ARGS__, handle stream), function(LISTED arguments, stream))

/* arrays.c */

typedef struct {
    char *start;
    channel_format format;
    size3 extent; /* in texels, as the program gave it: 0 for a dimension that is not used */
    size_t texel_bytes;
    unsigned flags;
} cuda_array;

/* 0, with a message, for a format that no texture has. */
size_t texel_bytes_of(const channel_format *format);

/* textures.c */
void textures_reset(void);

#endif
