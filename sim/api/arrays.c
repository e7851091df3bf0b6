/* CUDA arrays, kept as plain rows of texels, and the copies that may have one at either end. */
#include "api/memory.h"

size_t texel_bytes_of(const channel_format *format) {
    const int *bits = format->bits;
    size_t channels = bits[2] || bits[3] ? 4 : bits[1] ? 2 : 1;
    bool is_valid = (bits[0] == 16 || bits[0] == 32 || (bits[0] == 8 && format->kind != CHANNEL_FLOAT)) &&
                    format->kind >= CHANNEL_SIGNED && format->kind <= CHANNEL_FLOAT;
    for (size_t i = 1; i < channels; i++)
        is_valid &= bits[i] == bits[0];
    if (!is_valid)
        return REFUSE(0, "texels of %d, %d, %d and %d bits, of kind %d, are not supported", bits[0], bits[1],
                      bits[2], bits[3], format->kind);
    return channels * (size_t)bits[0] / 8;
}

static size3 extent_in_bytes(const cuda_array *self) {
    return (size3){self->extent.x * self->texel_bytes, WF_MAX(self->extent.y, 1), WF_MAX(self->extent.z, 1)};
}

static cuda_error create(handle *array, const channel_format *format, size3 extent, unsigned flags) {
    if (!array || !format)
        return REFUSE_NULL();
    if (flags & ARRAY_CUBEMAP &&
        (extent.x != extent.y || extent.z == 0 ||
         (flags & ARRAY_LAYERED ? extent.z % CUBEMAP_FACES : extent.z != CUBEMAP_FACES)))
        return REFUSE(cudaErrorInvalidValue, "a cubemap has six square faces for each layer");
    cuda_array self = {
        .format = *format, .extent = extent, .texel_bytes = texel_bytes_of(format), .flags = flags};
    if (!self.texel_bytes)
        return cudaErrorInvalidChannelDescriptor;
    size_t most = (size_t)device_attribute(cudaDevAttrMaxTexture2DWidth);
    if (extent.x == 0 || WF_MAX(extent.x, WF_MAX(extent.y, extent.z)) > most ||
        (flags & ARRAY_LAYERED ? !extent.z : extent.z && !extent.y))
        return REFUSE(cudaErrorInvalidValue, "no array is %zu by %zu by %zu", extent.x, extent.y, extent.z);
    size3 size = extent_in_bytes(&self);
    cuda_error result = memory_allocate(&self.start, size.x * size.y * size.z, MEMORY_DEVICE, 0);
    return result ? result : handle_create(HANDLE_ARRAY, &self, sizeof self, array);
}

static cuda_error destroy(handle array) {
    const cuda_array *self = handle_find(HANDLE_ARRAY, array);
    if (!self)
        return array ? refuse_handle(HANDLE_ARRAY, array) : cudaSuccess;
    cuda_error result = memory_release(self->start, false);
    return result ? result : handle_destroy(HANDLE_ARRAY, array);
}

static cuda_error describe(channel_format *format, size3 *extent, unsigned *flags, handle array) {
    const cuda_array *self = handle_find(HANDLE_ARRAY, array);
    if (!self)
        return refuse_handle(HANDLE_ARRAY, array);
    if (format)
        *format = self->format;
    if (extent)
        *extent = self->extent;
    if (flags)
        *flags = self->flags;
    return cudaSuccess;
}

static strided within(pitched_pointer whole, size3 corner) {
    size_t slice_bytes = whole.pitch_bytes * whole.rows;
    size_t offset = corner.z * slice_bytes + corner.y * whole.pitch_bytes + corner.x;
    return (strided){whole.address ? whole.address + offset : NULL, whole.pitch_bytes, slice_bytes};
}

static bool fits(size_t start, size_t count, size_t size) {
    return start <= size && count <= size - start;
}

/* One end of a copy, which is the array or else the pointer. Widths are in bytes. */
static cuda_error locate(handle array, pitched_pointer pointer, size3 corner, size3 extent, strided *side) {
    const cuda_array *self = handle_find(HANDLE_ARRAY, array);
    if (array && !self)
        return refuse_handle(HANDLE_ARRAY, array);
    if (!array == !pointer.address)
        return REFUSE(cudaErrorInvalidValue, "each end of a copy must be either an array or a pointer");
    if (self) {
        size3 size = extent_in_bytes(self);
        if (!fits(corner.x, extent.x, size.x) || !fits(corner.y, extent.y, size.y) ||
            !fits(corner.z, extent.z, size.z))
            return REFUSE(cudaErrorInvalidValue, "the copy runs past an array of %zu bytes by %zu by %zu",
                          size.x, size.y, size.z);
        pointer = (pitched_pointer){self->start, size.x, size.x, size.y};
    }
    *side = within(pointer, corner);
    return cudaSuccess;
}

static cuda_error copy_bytes(const copy_3d *box, handle stream) {
    transfer wanted = {.extent = box->extent, .direction = box->direction};
    cuda_error refusal = locate(box->to_array, box->to, box->to_position, box->extent, &wanted.to);
    refusal =
        refusal ? refusal : locate(box->from_array, box->from, box->from_position, box->extent, &wanted.from);
    return refusal ? refusal : transfer_add(&wanted, stream);
}

/* Where an array takes part, widths count its texels. */
static cuda_error copy_texels(const copy_3d *given, handle stream) {
    if (!given)
        return REFUSE_NULL();
    copy_3d box = *given;
    const cuda_array *to = handle_find(HANDLE_ARRAY, box.to_array),
                     *from = handle_find(HANDLE_ARRAY, box.from_array);
    if (to && from && to->texel_bytes != from->texel_bytes)
        return REFUSE(cudaErrorInvalidValue, "the arrays have texels of %zu and %zu bytes", from->texel_bytes,
                      to->texel_bytes);
    box.to_position.x *= to ? to->texel_bytes : 1;
    box.from_position.x *= from ? from->texel_bytes : 1;
    box.extent.x *= to ? to->texel_bytes : from ? from->texel_bytes : 1;
    return copy_bytes(&box, stream);
}

static cuda_error copy_rows_in(handle array, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                               size_t rows, int direction, handle stream) {
    copy_3d box = {.to_array = array,
                   .to_position = {x, y, 0},
                   .from = {(char *)from, pitch, width, rows},
                   .extent = {width, rows, 1},
                   .direction = direction};
    return copy_bytes(&box, stream);
}

static cuda_error copy_rows_out(void *to, size_t pitch, handle array, size_t x, size_t y, size_t width,
                                size_t rows, int direction, handle stream) {
    copy_3d box = {.from_array = array,
                   .from_position = {x, y, 0},
                   .to = {to, pitch, width, rows},
                   .extent = {width, rows, 1},
                   .direction = direction};
    return copy_bytes(&box, stream);
}

static cuda_error copy_rows_across(handle to, size3 to_corner, handle from, size3 from_corner, size3 extent,
                                   int direction) {
    copy_3d box = {.from_array = from,
                   .from_position = from_corner,
                   .to_array = to,
                   .to_position = to_corner,
                   .extent = extent,
                   .direction = direction};
    return copy_bytes(&box, SYNCHRONOUS);
}

/* The old calls take an array as one run of bytes that starts at a column and a row. */
static cuda_error copy_run(handle array, size_t x, size_t y, const void *other, size_t bytes, int direction,
                           bool is_inward, handle stream) {
    const cuda_array *self = handle_find(HANDLE_ARRAY, array);
    if (!self)
        return refuse_handle(HANDLE_ARRAY, array);
    size3 size = extent_in_bytes(self);
    if (x >= size.x || y >= size.y)
        return REFUSE(cudaErrorInvalidValue, "byte %zu of row %zu is outside the array", x, y);
    strided inside = {self->start + y * size.x + x, bytes, 0}, outside = {(char *)other, bytes, 0};
    transfer wanted = {.to = is_inward ? inside : outside,
                       .from = is_inward ? outside : inside,
                       .extent = {bytes, 1, 1},
                       .direction = direction};
    return transfer_add(&wanted, stream);
}

EXPORTED channel_format cudaCreateChannelDesc(int x_bits, int y_bits, int z_bits, int w_bits, int kind) {
    return (channel_format){{x_bits, y_bits, z_bits, w_bits}, kind};
}

CALL(cudaMallocArray,
     (handle * array, const channel_format *format, size_t width, size_t rows, unsigned flags),
     create(array, format, (size3){width, rows, 0}, flags))
CALL(cudaMalloc3DArray, (handle * array, const channel_format *format, size3 extent, unsigned flags),
     create(array, format, extent, flags))
CALL(cudaFreeArray, (handle array), destroy(array))
CALL(cudaArrayGetInfo, (channel_format * format, size3 *extent, unsigned *flags, handle array),
     describe(format, extent, flags, array))
CALL(cudaGetChannelDesc, (channel_format * format, handle array), describe(format, NULL, NULL, array))

TRANSFER_CALLS(cudaMemcpy3D, copy_texels, (box), const copy_3d *box)
TRANSFER_CALLS(cudaMemcpy2DToArray, copy_rows_in, (array, x, y, from, pitch, width, rows, direction),
               handle array, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t rows,
               int direction)
TRANSFER_CALLS(cudaMemcpy2DFromArray, copy_rows_out, (to, pitch, array, x, y, width, rows, direction),
               void *to, size_t pitch, handle array, size_t x, size_t y, size_t width, size_t rows,
               int direction)
TRANSFER_CALLS(cudaMemcpyToArray, copy_run, (array, x, y, from, bytes, direction, true), handle array,
               size_t x, size_t y, const void *from, size_t bytes, int direction)
TRANSFER_CALLS(cudaMemcpyFromArray, copy_run, (array, x, y, to, bytes, direction, false), void *to,
               handle array, size_t x, size_t y, size_t bytes, int direction)
BLOCKING_CALL(cudaMemcpy2DArrayToArray,
              (handle to, size_t to_x, size_t to_y, handle from, size_t from_x, size_t from_y, size_t width,
               size_t rows, int direction),
              copy_rows_across(to, (size3){to_x, to_y, 0}, from, (size3){from_x, from_y, 0},
                               (size3){width, rows, 1}, direction))
