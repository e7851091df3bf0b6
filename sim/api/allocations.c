#include "api/memory.h"
#include "api/modules.h"
#include "api/queue.h"

#include <search.h>
#include <stdlib.h>

static void *allocations;
static size_t pinned_bytes;

/* Ranges that overlap are equal, so a search by any address finds the allocation that holds it. */
static int compare_ranges(const void *left, const void *right) {
    const allocation *first = left, *second = right;
    uintptr_t first_start = (uintptr_t)first->start, second_start = (uintptr_t)second->start;
    if (first_start < second_start)
        return second_start - first_start < first->bytes ? 0 : -1;
    return first_start - second_start < second->bytes ? 0 : 1;
}

static allocation *tracked_in(const void *start, size_t bytes) {
    allocation **found =
        tfind(&(allocation){.start = (char *)start, .bytes = bytes}, &allocations, compare_ranges);
    return found ? *found : NULL;
}

static cuda_error track(allocation added) {
    allocation *copy = malloc(sizeof *copy);
    if (copy)
        *copy = added;
    if (copy && tsearch(copy, &allocations, compare_ranges))
        return cudaSuccess;
    free(copy);
    return REFUSE_MEMORY();
}

static void forget(allocation *self) {
    tdelete(self, &allocations, compare_ranges);
    free(self);
}

allocation allocation_at(const void *address) {
    const allocation *tracked = tracked_in(address, 1);
    if (tracked)
        return *tracked;
    uint64_t start = 0, bytes = 0; /* of a module's variables, or the kernels' heap */
    if (!wf_device_allocation_at(runtime.device, (uintptr_t)address, &start, &bytes))
        return (allocation){0};
    return (allocation){.start = as_pointer(start),
                        .bytes = bytes,
                        .type = is_managed_variable(address) ? MEMORY_MANAGED : MEMORY_DEVICE};
}

cuda_error memory_check_range(const void *start, size_t bytes) {
    allocation found = allocation_at(start);
    if (found.type == MEMORY_PAGEABLE)
        return REFUSE(cudaErrorInvalidValue, "%p is not in device memory, or has been freed", start);
    if (bytes > found.bytes - (size_t)((const char *)start - found.start))
        return REFUSE(cudaErrorInvalidValue, "%zu bytes at %p run past the %zu that were allocated at %p",
                      bytes, start, found.bytes, (void *)found.start);
    return cudaSuccess;
}

cuda_error memory_allocate(char **address, size_t bytes, memory_type type, unsigned flags) {
    if (!address)
        return REFUSE_NULL();
    *address = NULL;
    if (bytes == 0)
        return cudaSuccess;
    uint64_t start = 0;
    wf_error error;
    if (!wf_device_allocate(runtime.device, bytes, &start, &error))
        return REFUSE(cudaErrorMemoryAllocation, "%s", error.message);
    cuda_error result =
        track((allocation){.start = as_pointer(start), .bytes = bytes, .type = type, .flags = flags});
    if (result) {
        wf_device_release(runtime.device, start, &error);
        return result;
    }
    *address = as_pointer(start);
    pinned_bytes += type == MEMORY_PINNED ? bytes : 0;
    if (type != MEMORY_DEVICE)
        background_start();
    return cudaSuccess;
}

static cuda_error check_release(const void *address, bool is_pinned) {
    const allocation *found = tracked_in(address, 1);
    if (found && found->start == address && !found->is_registered &&
        (found->type == MEMORY_PINNED) == is_pinned)
        return cudaSuccess;
    return REFUSE(cudaErrorInvalidValue, "%p did not come from %s, or has been freed", address,
                  is_pinned ? "cudaMallocHost" : "cudaMalloc");
}

static cuda_error release_now(const void *address, bool is_pinned) {
    cuda_error refusal = check_release(address, is_pinned);
    if (refusal)
        return refusal;
    allocation *found = tracked_in(address, 1);
    pinned_bytes -= is_pinned ? found->bytes : 0;
    forget(found);
    wf_error error;
    return wf_device_release(runtime.device, (uintptr_t)address, &error) ? cudaSuccess : refuse_for(&error);
}

cuda_error memory_release(const void *address, bool is_pinned) {
    if (!address)
        return cudaSuccess;
    cuda_error fault = queue_finish_all();
    return fault ? fault : release_now(address, is_pinned);
}

typedef struct {
    task queued;
    const void *address;
} release_task;

static void finish_release(const task *finished) {
    release_now(((const release_task *)finished)->address, false);
}

cuda_error memory_release_in_order(const void *address, handle stream) {
    if (!address)
        return cudaSuccess;
    cuda_error refusal = check_release(address, false);
    release_task added = {{.finish = finish_release}, address};
    return refusal ? refusal : queue_add_copy_of(&added.queued, sizeof added, stream, NULL);
}

void allocations_reset(void) {
    tdestroy(allocations, free);
    allocations = NULL;
    pinned_bytes = 0;
}

static cuda_error allocate_pitched(char **address, size_t *pitch_bytes, size3 extent) {
    if (!pitch_bytes)
        return REFUSE_NULL();
    *pitch_bytes = wf_round_up(extent.x, PITCH_ALIGNMENT_BYTES);
    size_t bytes = 0;
    if (*pitch_bytes < extent.x || __builtin_mul_overflow(*pitch_bytes, extent.y, &bytes) ||
        __builtin_mul_overflow(bytes, extent.z, &bytes))
        return REFUSE(cudaErrorMemoryAllocation, "%zu by %zu by %zu bytes is more than any device has",
                      extent.x, extent.y, extent.z);
    return memory_allocate(address, bytes, MEMORY_DEVICE, 0);
}

static cuda_error allocate_3d(pitched_pointer *result, size3 extent) {
    if (!result)
        return REFUSE_NULL();
    *result = (pitched_pointer){.width_bytes = extent.x, .rows = extent.y};
    return allocate_pitched(&result->address, &result->pitch_bytes, extent);
}

static cuda_error register_host(const void *start, size_t bytes, unsigned flags) {
    if (!start || bytes == 0)
        return REFUSE(cudaErrorInvalidValue, "there is nothing to register");
    if (tracked_in(start, bytes))
        return REFUSE(cudaErrorHostMemoryAlreadyRegistered,
                      "some of the %zu bytes at %p are registered already", bytes, start);
    background_start();
    return track((allocation){(char *)start, bytes, MEMORY_PINNED, flags, true});
}

static cuda_error unregister_host(const void *start) {
    cuda_error fault = queue_finish_all();
    allocation *found = tracked_in(start, 1);
    if (!found || !found->is_registered || found->start != start)
        return REFUSE(cudaErrorHostMemoryNotRegistered, "%p is not registered", start);
    forget(found);
    return fault;
}

static cuda_error map_host(const void **on_device, const void *on_host) {
    allocation found = allocation_at(on_host);
    if (found.is_registered)
        return REFUSE(cudaErrorNotSupported,
                      "kernels cannot reach memory from cudaHostRegister; use cudaHostAlloc");
    if (found.type != MEMORY_PINNED && found.type != MEMORY_MANAGED)
        return REFUSE(cudaErrorInvalidValue, "%p is not pinned memory", on_host);
    return GIVE(on_device, on_host);
}

static cuda_error get_flags(unsigned *flags, const void *on_host) {
    allocation found = allocation_at(on_host);
    return found.type == MEMORY_PINNED ? GIVE(flags, found.flags)
                                       : REFUSE(cudaErrorInvalidValue, "%p is not pinned memory", on_host);
}

static cuda_error describe(pointer_attributes *attributes, const void *address) {
    allocation found = allocation_at(address);
    bool is_known = found.type != MEMORY_PAGEABLE;
    pointer_attributes result = {found.type, is_known ? 0 : DEVICE_NONE,
                                 is_known && !found.is_registered ? address : NULL,
                                 found.type == MEMORY_DEVICE ? NULL : address};
    return GIVE(attributes, result);
}

cuda_error memory_get_sizes(size_t *free_bytes, size_t *total_bytes) {
    size_t total = WF_MIB(runtime.settings.params.dram_size_mib),
           used = wf_device_allocated_bytes(runtime.device) - pinned_bytes;
    if (free_bytes)
        *free_bytes = total - WF_MIN(used, total);
    if (total_bytes)
        *total_bytes = total;
    return cudaSuccess;
}

CALL(cudaMalloc, (char **address, size_t bytes), memory_allocate(address, bytes, MEMORY_DEVICE, 0))
CALL(cudaMallocHost, (char **address, size_t bytes), memory_allocate(address, bytes, MEMORY_PINNED, 0))
CALL(cudaHostAlloc, (char **address, size_t bytes, unsigned flags),
     memory_allocate(address, bytes, MEMORY_PINNED, flags))
CALL(cudaMallocManaged, (char **address, size_t bytes, unsigned flags),
     memory_allocate(address, bytes, MEMORY_MANAGED, flags))
CALL(cudaMallocPitch, (char **address, size_t *pitch_bytes, size_t width_bytes, size_t rows),
     allocate_pitched(address, pitch_bytes, (size3){width_bytes, rows, 1}))
CALL(cudaMalloc3D, (pitched_pointer * result, size3 extent), allocate_3d(result, extent))
CALL(cudaFree, (const void *address), memory_release(address, false))
CALL(cudaFreeHost, (const void *address), memory_release(address, true))
CALL(cudaHostRegister, (const void *start, size_t bytes, unsigned flags), register_host(start, bytes, flags))
CALL(cudaHostUnregister, (const void *start), unregister_host(start))
CALL(cudaHostGetDevicePointer, (const void **on_device, const void *on_host), map_host(on_device, on_host))
CALL(cudaHostGetFlags, (unsigned *flags, const void *on_host), get_flags(flags, on_host))
CALL(cudaPointerGetAttributes, (pointer_attributes * attributes, const void *address),
     describe(attributes, address))
CALL(cudaMemGetInfo, (size_t * free_bytes, size_t *total_bytes), memory_get_sizes(free_bytes, total_bytes))

/* Managed memory never migrates, so of a hint only the range matters. The later parameters, in which CUDA 12
 * and 13 differ, are left out. */
CALL(cudaMemAdvise, (const void *start, size_t bytes), memory_check_range(start, bytes))
CALL(cudaMemAdvise_v2, (const void *start, size_t bytes), memory_check_range(start, bytes))
STREAM_CALL(cudaMemPrefetchAsync, (const void *start, size_t bytes), memory_check_range(start, bytes))
STREAM_CALL(cudaMemPrefetchAsync_v2, (const void *start, size_t bytes), memory_check_range(start, bytes))
STREAM_CALL(cudaStreamAttachMemAsync, (handle stream, const void *start, size_t bytes),
            ((void)stream, memory_check_range(start, bytes)))
