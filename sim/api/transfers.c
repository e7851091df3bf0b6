/* Every copy and fill, as a box of bytes: its checks, its time and its effect. */
#include "api/memory.h"
#include "api/queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    task queued;
    transfer wanted;
    memory_type to, from;
    char staged[]; /* the source's bytes, where the call does not wait for them to be read */
} transfer_task;

/* CUDA returns at once from a copy of up to this much pageable memory to the device. */
enum { MOST_STAGED_BYTES = 64 << 10 };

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

static bool is_on_device(memory_type type) {
    return type == MEMORY_DEVICE || type == MEMORY_MANAGED;
}

static double bytes_of(size3 extent) {
    return (double)extent.x * (double)extent.y * (double)extent.z;
}

static void move_bytes(const transfer *wanted, bool writes_device) {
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
            if (writes_device)
                wf_device_note_write(runtime.device, (uintptr_t)to, wanted->extent.x);
        }
}

/* Another thread or stream may have freed the memory since the call. */
static void finish_transfer(const task *finished) {
    const transfer_task *self = (const transfer_task *)finished;
    const transfer *wanted = &self->wanted;
    if (!check_side(&wanted->to, wanted->extent, self->to, false) &&
        (wanted->is_fill || !check_side(&wanted->from, wanted->extent, self->from, false)))
        move_bytes(wanted, is_on_device(self->to));
}

static uint64_t cycles_for(const transfer *wanted, copy_engine engine) {
    const wf_params *gpu = &runtime.settings.params;
    if (runtime.settings.is_functional)
        return 0;
    double bytes = bytes_of(wanted->extent);
    double bytes_per_microsecond = gpu->host_copy_gb_per_s * 1000;
    if (engine == ENGINE_WITHIN_DEVICE) {
        bytes_per_microsecond = 2 * gpu->dram_clock_mhz * gpu->dram_bus_bits / 8 * gpu->dram_efficiency;
        bytes *= wanted->is_fill ? 1 : 2; /* read, then written */
    }
    return (uint64_t)ceil(bytes / bytes_per_microsecond * gpu->gpu_core_clock_mhz);
}

/* CUDA's "API synchronization behavior". A call without a stream waits unless the host can reach neither end.
 * One with a stream waits for a copy within the host, and for pageable memory, which the program may reuse at
 * once. */
static bool call_waits(const transfer_task *self, handle stream) {
    if (stream == SYNCHRONOUS)
        return self->to != MEMORY_DEVICE || self->from != MEMORY_DEVICE;
    bool is_within_host = self->wanted.direction == HOST_TO_HOST
                              ? self->to != MEMORY_DEVICE && self->from != MEMORY_DEVICE
                              : !is_on_device(self->to) && !is_on_device(self->from);
    return !self->wanted.is_fill &&
           (is_within_host || self->to == MEMORY_PAGEABLE || self->from == MEMORY_PAGEABLE);
}

static void stage_source(transfer_task *self) {
    transfer staging = self->wanted;
    staging.to = (strided){self->staged, staging.extent.x, staging.extent.x * staging.extent.y};
    move_bytes(&staging, false);
    self->wanted.from = staging.to;
}

static cuda_error enqueue(const transfer *wanted, memory_type to, memory_type from, handle stream) {
    static const copy_engine engines[2][2] = {{ENGINE_NONE, ENGINE_TO_DEVICE},
                                              {ENGINE_TO_HOST, ENGINE_WITHIN_DEVICE}};
    copy_engine engine = engines[is_on_device(from)][is_on_device(to)];
    bool is_staged = stream != SYNCHRONOUS && from == MEMORY_PAGEABLE && to == MEMORY_DEVICE &&
                     bytes_of(wanted->extent) <= MOST_STAGED_BYTES;
    transfer_task *self = malloc(sizeof *self + (is_staged ? (size_t)bytes_of(wanted->extent) : 0));
    if (!self)
        return REFUSE_MEMORY();
    *self =
        (transfer_task){{.engine = engine, .cycles = cycles_for(wanted, engine), .finish = finish_transfer},
                        *wanted,
                        to,
                        from};
    if (is_staged)
        stage_source(self);
    bool waits = !is_staged && call_waits(self, stream);
    queue_mark place;
    cuda_error result = queue_add(&self->queued, stream == SYNCHRONOUS ? 0 : stream, &place);
    return result || !waits ? result : queue_finish(place);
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
    return result ? result : enqueue(wanted, to, from, stream);
}
