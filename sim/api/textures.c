/* Texture objects. */
#include "api/memory.h"
#include "api/queue.h"

#include <string.h>

typedef struct {
    uint64_t object; /* which the program and its kernels hold */
    texture_resource resource;
    texture_sampling sampling;
} texture;

static WF_ARRAY(texture) textures;

static cuda_error take_format(wf_texture *made, const channel_format *format, size_t *texel_bytes) {
    *texel_bytes = texel_bytes_of(format);
    if (!*texel_bytes)
        return cudaErrorInvalidChannelDescriptor;
    made->channel_bits = (uint32_t)format->bits[0];
    made->channels = (uint32_t)*texel_bytes * 8 / made->channel_bits;
    made->kind = (unsigned)format->kind;
    return cudaSuccess;
}

static cuda_error take_array(wf_texture *made, handle array) {
    const cuda_array *found = handle_find(HANDLE_ARRAY, array);
    if (!found)
        return refuse_handle(HANDLE_ARRAY, array);
    size3 extent = found->extent;
    made->address = (uintptr_t)found->start;
    made->row_bytes = extent.x * found->texel_bytes;
    made->size[0] = (uint32_t)extent.x;
    made->size[1] = (uint32_t)(extent.y ? extent.y : extent.z); /* layers of one row each */
    made->size[2] = (uint32_t)(extent.y ? extent.z : 0);
    if (found->flags & ARRAY_LAYERED)
        made->layers = (uint32_t)(found->flags & ARRAY_CUBEMAP ? extent.z / CUBEMAP_FACES : extent.z);
    return take_format(made, &found->format, &(size_t){0});
}

static cuda_error take_memory(wf_texture *made, const texture_resource *resource) {
    size_t texel_bytes = 0, width = resource->of.memory.width, rows = 1, pitch_bytes = width;
    cuda_error refusal = take_format(made, &resource->of.memory.format, &texel_bytes);
    if (refusal)
        return refusal;
    made->is_linear_memory = resource->type == RESOURCE_LINEAR;
    if (made->is_linear_memory) {
        width /= texel_bytes;
    } else {
        rows = resource->of.memory.rows;
        pitch_bytes = resource->of.memory.pitch_bytes;
    }
    if (width == 0 || rows == 0 || WF_MAX(width, rows) > INT32_MAX || pitch_bytes > UINT32_MAX ||
        width * texel_bytes > pitch_bytes)
        return REFUSE(cudaErrorInvalidValue, "no texture has %zu rows of %zu texels, %zu bytes apart", rows,
                      width, pitch_bytes);
    made->address = (uintptr_t)resource->of.memory.address;
    made->row_bytes = pitch_bytes;
    made->size[0] = (uint32_t)width;
    made->size[1] = (uint32_t)rows;
    return memory_check_range(resource->of.memory.address, (rows - 1) * pitch_bytes + width * texel_bytes);
}

static cuda_error take_sampling(wf_texture *made, const texture_sampling *sampling) {
    if (sampling->is_srgb || sampling->is_seamless_cubemap)
        return REFUSE(cudaErrorNotSupported, "sRGB textures and seamless cubemaps are not supported");
    bool is_float = made->kind == WF_TEXEL_FLOAT;
    made->reads_normalized_floats = sampling->reads_normalized_floats && !is_float;
    if (made->reads_normalized_floats && made->channel_bits == 32)
        return REFUSE(cudaErrorInvalidNormSetting, "32-bit integers cannot be read as normalized floats");
    memcpy(made->border, sampling->border, sizeof made->border);
    if (made->is_linear_memory) /* which is only ever indexed */
        return cudaSuccess;
    made->filters_linearly = sampling->filters_linearly;
    made->has_normalized_coordinates = sampling->has_normalized_coordinates;
    if (made->filters_linearly && !is_float && !made->reads_normalized_floats)
        return REFUSE(cudaErrorInvalidFilterSetting, "only a texture that is read as floats can be filtered");
    for (size_t i = 0; i < WF_COUNT(made->addressing); i++) {
        unsigned mode = (unsigned)sampling->addressing[i];
        if (mode > WF_BORDER)
            return REFUSE(cudaErrorInvalidValue, "unknown address mode %u", mode);
        made->addressing[i] = mode;
    }
    return cudaSuccess;
}

static cuda_error create(uint64_t *object, const texture_resource *resource, const texture_sampling *sampling,
                         const void *view) {
    if (!object || !resource || !sampling)
        return REFUSE_NULL();
    if (view || (resource->type != RESOURCE_ARRAY && resource->type != RESOURCE_LINEAR &&
                 resource->type != RESOURCE_PITCHED))
        return REFUSE(cudaErrorNotSupported, "mipmaps and resource views are not supported");
    wf_texture made = {0};
    cuda_error refusal = resource->type == RESOURCE_ARRAY ? take_array(&made, resource->of.array)
                                                          : take_memory(&made, resource);
    refusal = refusal ? refusal : take_sampling(&made, sampling);
    if (refusal)
        return refusal;
    wf_error error;
    if (!wf_device_create_texture(runtime.device, &made, object, &error))
        return refuse_for(&error);
    return WF_PUSH(textures, (texture){*object, *resource, *sampling}) ? cudaSuccess : REFUSE_MEMORY();
}

static texture *find(uint64_t object) {
    for (size_t i = 0; i < textures.count; i++)
        if (textures.items[i].object == object)
            return &textures.items[i];
    return REFUSE(NULL, "texture %#zx was never created, or has been destroyed", object);
}

/* Kernels that were launched with it may not have run yet. */
static cuda_error destroy(uint64_t object) {
    cuda_error fault = object ? queue_finish_all() : cudaSuccess;
    if (fault || !object)
        return fault;
    texture *found = find(object);
    if (!found)
        return cudaErrorInvalidValue;
    *found = textures.items[--textures.count];
    wf_error error;
    return wf_device_destroy_texture(runtime.device, object, &error) ? cudaSuccess : refuse_for(&error);
}

void textures_reset(void) {
    textures.count = 0;
}

static cuda_error get_resource(texture_resource *resource, uint64_t object) {
    const texture *found = find(object);
    return found ? GIVE(resource, found->resource) : cudaErrorInvalidValue;
}

static cuda_error get_sampling(texture_sampling *sampling, uint64_t object) {
    const texture *found = find(object);
    return found ? GIVE(sampling, found->sampling) : cudaErrorInvalidValue;
}

CALL(cudaCreateTextureObject,
     (uint64_t * object, const texture_resource *resource, const texture_sampling *sampling,
      const void *view),
     create(object, resource, sampling, view))
CALL(cudaDestroyTextureObject, (uint64_t object), destroy(object))
CALL(cudaGetTextureObjectResourceDesc, (texture_resource * resource, uint64_t object),
     get_resource(resource, object))
CALL(cudaGetTextureObjectTextureDesc, (texture_sampling * sampling, uint64_t object),
     get_sampling(sampling, object))
