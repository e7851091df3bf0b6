/* Every copy and fill, as a box of bytes: its checks, its time and its effect. */
#include "cuda/memory.h"
#include "cuda/queue.h"

#include <math.h>
#include <string.h>

typedef struct {
    task queued;
    transfer wanted;
    bool writes_device;
} transfer_task;

/* From the first byte to the last, or SIZE_MAX. */
static size_t span_bytes(const strided *side, size3 extent) {
    size_t rows_bytes = 0, slices_bytes = 0, bytes = 0;
    if (__builtin_mul_overflow(extent.y - 1, side->pitch_bytes, &rows_bytes) ||
        __builtin_mul_overflow(extent.z - 1, side->slice_bytes, &slices_bytes) ||
        __builtin_add_overflow(rows_bytes, slices_bytes, &bytes) ||
        __builtin_add_overflow(bytes, extent.x, &bytes))
        return SIZE_MAX;
    return bytes;
}

static cuda_error check_side(const strided *side, size3 extent, memory_type type, bool must_be_on_device) {
    if (!side->start)
        return REFUSE_NULL();
    if (extent.x > side->pitch_bytes)
        return REFUSE(cudaErrorInvalidPitchValue, "rows of %zu bytes are wider than their pitch of %zu",
                      extent.x, side->pitch_bytes);
    return type == MEMORY_PAGEABLE && !must_be_on_device
               ? cudaSuccess
               : memory_check_range(side->start, span_bytes(side, extent));
}

static void finish_transfer(const task *finished) {
    const transfer_task *self = (const transfer_task *)finished;
    const transfer *wanted = &self->wanted;
    for (size_t slice = 0; slice < wanted->extent.z; slice++)
        for (size_t row = 0; row < wanted->extent.y; row++) {
            char *to = wanted->to.start + slice * wanted->to.slice_bytes + row * wanted->to.pitch_bytes;
            if (wanted->is_fill)
                memset(to, wanted->value, wanted->extent.x);
            else
                memmove(to,
                        wanted->from.start + slice * wanted->from.slice_bytes +
                            row * wanted->from.pitch_bytes,
                        wanted->extent.x);
            if (self->writes_device)
                wf_device_note_write(runtime.device, (uintptr_t)to, wanted->extent.x);
        }
}

static uint64_t cycles_for(const transfer *wanted, copy_engine engine) {
    const wf_params *gpu = &runtime.settings.params;
    if (runtime.settings.is_functional)
        return 0;
    double bytes = (double)wanted->extent.x * (double)wanted->extent.y * (double)wanted->extent.z;
    double bytes_per_microsecond = gpu->host_copy_gb_per_s * 1000;
    if (engine == ENGINE_WITHIN_DEVICE) {
        bytes_per_microsecond = 2 * gpu->dram_clock_mhz * gpu->dram_bus_bits / 8 * gpu->dram_efficiency;
        bytes *= wanted->is_fill ? 1 : 2; /* read, then written */
    }
    return (uint64_t)ceil(bytes / bytes_per_microsecond * gpu->gpu_core_clock_mhz);
}

static bool is_on_device(memory_type type) {
    return type == MEMORY_DEVICE || type == MEMORY_MANAGED;
}

cuda_error transfer_add(const transfer *wanted, handle stream) {
    int direction = wanted->direction;
    if (direction < HOST_TO_HOST || direction > DIRECTION_INFERRED)
        return REFUSE(cudaErrorInvalidMemcpyDirection, "unknown direction %d", direction);
    if (wanted->extent.x == 0 || wanted->extent.y == 0 || wanted->extent.z == 0)
        return cudaSuccess;
    memory_type to = allocation_at(wanted->to.start).type,
                from = wanted->is_fill ? to : allocation_at(wanted->from.start).type;
    cuda_error result = check_side(&wanted->to, wanted->extent, to,
                                   direction == HOST_TO_DEVICE || direction == DEVICE_TO_DEVICE);
    if (!result && !wanted->is_fill)
        result = check_side(&wanted->from, wanted->extent, from,
                            direction == DEVICE_TO_HOST || direction == DEVICE_TO_DEVICE);
    if (result)
        return result;

    static const copy_engine engines[2][2] = {{ENGINE_NONE, ENGINE_TO_DEVICE},
                                              {ENGINE_TO_HOST, ENGINE_WITHIN_DEVICE}};
    copy_engine engine = engines[is_on_device(from)][is_on_device(to)];
    transfer_task added = {
        {.engine = engine, .cycles = cycles_for(wanted, engine), .finish = finish_transfer},
        *wanted,
        is_on_device(to)};
    queue_mark place;
    result = queue_add_copy_of(&added.queued, sizeof added, stream == SYNCHRONOUS ? 0 : stream, &place);
    /* The program may reuse pageable memory as soon as any call returns, and cannot look at device memory. */
    bool waits = stream == SYNCHRONOUS ? to != MEMORY_DEVICE || from != MEMORY_DEVICE
                                       : to == MEMORY_PAGEABLE || from == MEMORY_PAGEABLE;
    return result || !waits ? result : queue_finish(place);
}
