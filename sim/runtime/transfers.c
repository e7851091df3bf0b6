/* Every copy and fill, as a box of bytes: its checks, its time and its effect. */
#include "runtime/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_US_AT_1_GB_PER_S = 1000, BOUNCE_BYTES = 4096 };

typedef struct {
    task queued;
    wf_transfer transfer;
    wf_memory_kind to_kind, from_kind;
    char staged[]; /* the source's bytes, if it was staged */
} transfer_task;

/* From the first byte to the last, or SIZE_MAX. */
static size_t span_bytes(const wf_strided *side, wf_size3 extent) {
    size_t rows_bytes = 0, slices_bytes = 0, bytes = 0;
    if (__builtin_mul_overflow(extent.y - 1, side->pitch_bytes, &rows_bytes) ||
        __builtin_mul_overflow(extent.z - 1, side->slice_bytes, &slices_bytes) ||
        __builtin_add_overflow(rows_bytes, slices_bytes, &bytes) ||
        __builtin_add_overflow(bytes, extent.x, &bytes))
        return SIZE_MAX;
    return bytes;
}

static wf_result check_side(wf_context *self, const wf_strided *side, wf_size3 extent,
                            bool must_be_allocated) {
    if (!side->start)
        return REFUSE_NULL(self);
    if (extent.x > side->pitch_bytes)
        return REFUSE(self, WF_RESULT_BAD_PITCH, "rows of %zu bytes are wider than their pitch of %zu",
                      extent.x, side->pitch_bytes);
    return must_be_allocated ? wf_context_check_range(self, side->start, span_bytes(side, extent))
                             : WF_RESULT_OK;
}

static wf_result check_sides(wf_context *self, const transfer_task *job) {
    const wf_transfer *transfer = &job->transfer;
    wf_result refusal = check_side(self, &transfer->to, transfer->extent,
                                   transfer->is_to_device || job->to_kind != WF_MEMORY_PAGEABLE);
    if (refusal || transfer->is_fill)
        return refusal;
    return check_side(self, &transfer->from, transfer->extent,
                      transfer->is_from_device || job->from_kind != WF_MEMORY_PAGEABLE);
}

static bool is_on_device(wf_memory_kind kind) {
    return kind == WF_MEMORY_DEVICE || kind == WF_MEMORY_MANAGED;
}

static double bytes_of(wf_size3 extent) {
    return (double)extent.x * (double)extent.y * (double)extent.z;
}

static void fill_bytes(char *to, size_t bytes, const wf_transfer *fill) {
    if (fill->value_bytes <= 1) {
        memset(to, fill->value, bytes);
        return;
    }
    memcpy(to, &fill->value, WF_MIN(fill->value_bytes, bytes));
    for (size_t done = fill->value_bytes; done < bytes; done *= 2)
        memcpy(to + done, to, WF_MIN(done, bytes - done));
}

static void move_mapped_row(wf_context *self, const transfer_task *job, char *to, const char *from) {
    wf_device_expect_write(self->device, (uintptr_t)to, job->transfer.extent.x);
    for (size_t done = 0, bytes = 0; done < job->transfer.extent.x; done += bytes) {
        bytes = job->transfer.extent.x - done;
        const char *source = mappings_on_host(&self->mapped, from + done, &bytes);
        char *target = mappings_on_host(&self->mapped, to + done, &bytes);
        if (job->transfer.is_fill)
            fill_bytes(target, bytes, &job->transfer);
        else
            memmove(target, source, bytes);
    }
    if (is_on_device(job->to_kind))
        wf_device_note_write(self->device, (uintptr_t)to, job->transfer.extent.x);
}

/* For a device whose addresses are not the host's. The ranges have been checked, so nothing here fails. */
static void move_unmapped_row(wf_context *self, const transfer_task *job, char *to, const char *from) {
    char bounce[BOUNCE_BYTES];
    wf_error error;
    for (size_t done = 0; done < job->transfer.extent.x; done += sizeof bounce) {
        size_t bytes = WF_MIN(sizeof bounce, job->transfer.extent.x - done);
        if (job->transfer.is_fill)
            fill_bytes(bounce, bytes, &job->transfer);
        else if (is_on_device(job->from_kind))
            wf_device_read(self->device, (uintptr_t)from + done, bounce, bytes, &error);
        else
            memcpy(bounce, from + done, bytes);
        if (is_on_device(job->to_kind))
            wf_device_write(self->device, (uintptr_t)to + done, bounce, bytes, &error);
        else
            memcpy(to + done, bounce, bytes);
    }
}

static char *row_of(const wf_strided *side, size_t slice, size_t row) {
    return side->start + slice * side->slice_bytes + row * side->pitch_bytes;
}

static void move_bytes(wf_context *self, const transfer_task *job) {
    const wf_transfer *transfer = &job->transfer;
    const wf_strided *source = transfer->is_fill ? &transfer->to : &transfer->from;
    for (size_t slice = 0; slice < transfer->extent.z; slice++)
        for (size_t row = 0; row < transfer->extent.y; row++)
            (self->options.device.maps_to_host ? move_mapped_row : move_unmapped_row)(
                self, job, row_of(&transfer->to, slice, row), row_of(source, slice, row));
}

/* Another thread or stream may have freed the memory since the call. */
static void finish_transfer(wf_context *self, const task *finished) {
    const transfer_task *job = (const transfer_task *)finished;
    if (!check_sides(self, job))
        move_bytes(self, job);
}

static copy_engine engine_between(wf_memory_kind from, wf_memory_kind to) {
    if (is_on_device(from))
        return is_on_device(to) ? ENGINE_WITHIN_DEVICE : ENGINE_TO_HOST;
    return is_on_device(to) ? ENGINE_TO_DEVICE : ENGINE_NONE;
}

static uint64_t cycles_for(const wf_context *self, const wf_transfer *transfer, copy_engine engine) {
    const wf_params *gpu = &self->params;
    if (context_is_functional(self))
        return 0;
    double bytes = bytes_of(transfer->extent);
    double bytes_per_microsecond = gpu->host_copy_gb_per_s * BYTES_PER_US_AT_1_GB_PER_S;
    if (engine == ENGINE_WITHIN_DEVICE) {
        bytes_per_microsecond =
            wf_dram_peak_bytes_per_us(gpu->dram_clock_mhz, gpu->dram_bus_bits) * gpu->dram_efficiency;
        bytes *= transfer->is_fill ? 1 : 2; /* read, then written */
    }
    return (uint64_t)ceil(bytes / bytes_per_microsecond * gpu->gpu_core_clock_mhz);
}

static void stage_source(wf_context *self, transfer_task *job) {
    wf_size3 extent = job->transfer.extent;
    transfer_task staging = *job;
    staging.transfer.to = (wf_strided){job->staged, extent.x, extent.x * extent.y};
    staging.to_kind = WF_MEMORY_PAGEABLE;
    move_bytes(self, &staging);
    job->transfer.from = staging.transfer.to;
    job->transfer.is_from_device = false;
    job->from_kind = WF_MEMORY_PAGEABLE;
}

static transfer_task job_for(const wf_context *self, const wf_transfer *transfer) {
    wf_memory_kind to_kind = wf_context_allocation_at(self, transfer->to.start).kind;
    return (transfer_task){
        .transfer = *transfer,
        .to_kind = to_kind,
        .from_kind = transfer->is_fill ? to_kind : wf_context_allocation_at(self, transfer->from.start).kind};
}

wf_result transfer_check(wf_context *self, const wf_transfer *transfer) {
    transfer_task job = job_for(self, transfer);
    return bytes_of(transfer->extent) == 0 ? WF_RESULT_OK : check_sides(self, &job);
}

wf_result wf_context_transfer(wf_context *self, const wf_transfer *transfer, wf_handle stream,
                              wf_mark *mark) {
    if (bytes_of(transfer->extent) == 0) {
        if (mark)
            *mark = (wf_mark){0};
        return WF_RESULT_OK;
    }
    if (wf_context_captures(self, stream)) {
        wf_work work = {transfer->is_fill ? WF_NODE_FILL : WF_NODE_COPY, .transfer = *transfer};
        return capture_work(self, stream, work, mark);
    }
    transfer_task job = job_for(self, transfer);
    wf_result refusal = check_sides(self, &job);
    if (refusal)
        return refusal;
    copy_engine engine = engine_between(job.from_kind, job.to_kind);
    job.queued =
        (task){.engine = engine, .cycles = cycles_for(self, transfer, engine), .finish = finish_transfer};
    transfer_task *added =
        malloc(sizeof job + (transfer->stages_source ? (size_t)bytes_of(transfer->extent) : 0));
    if (!added)
        return REFUSE_MEMORY(self);
    *added = job;
    if (transfer->stages_source)
        stage_source(self, added);
    return queue_add(self, &added->queued, stream, mark);
}
