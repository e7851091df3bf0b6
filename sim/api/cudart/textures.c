/* Texture objects. */
#include "api/cudart/memory.h"

#include <string.h>

/* What the program said of a texture, which it may ask for again. */
typedef struct {
    texture_resource resource;
    texture_sampling sampling;
} texture_note;

static cuda_error take_resource(wf_texture_request *request, const texture_resource *resource) {
    if (resource->type == RESOURCE_ARRAY) {
        request->source = WF_FROM_ARRAY;
        request->array = resource->of.array;
        return cudaSuccess;
    }
    request->memory.start = resource->of.memory.address;
    if (resource->type == RESOURCE_LINEAR) {
        request->source = WF_FROM_LINEAR_MEMORY;
        request->memory.pitch_bytes = resource->of.memory.width;
    } else {
        request->source = WF_FROM_PITCHED_MEMORY;
        request->memory.width = resource->of.memory.width;
        request->memory.rows = resource->of.memory.rows;
        request->memory.pitch_bytes = resource->of.memory.pitch_bytes;
    }
    return texel_format_of(&resource->of.memory.format, &request->memory.format);
}

static cuda_error take_sampling(wf_texture_request *request, const texture_sampling *sampling) {
    if (sampling->is_srgb || sampling->is_seamless_cubemap)
        return REFUSE(cudaErrorNotSupported, "sRGB textures and seamless cubemaps are not supported");
    memcpy(request->addressing, sampling->addressing, sizeof request->addressing);
    memcpy(request->border, sampling->border, sizeof request->border);
    request->has_normalized_coordinates = sampling->has_normalized_coordinates;
    request->filters_linearly = sampling->filters_linearly;
    request->reads_normalized_floats = sampling->reads_normalized_floats;
    return cudaSuccess;
}

static cuda_error create(uint64_t *object, const texture_resource *resource, const texture_sampling *sampling,
                         const void *view) {
    if (!object || !resource || !sampling)
        return REFUSE_NULL();
    if (view || (resource->type != RESOURCE_ARRAY && resource->type != RESOURCE_LINEAR &&
                 resource->type != RESOURCE_PITCHED))
        return REFUSE(cudaErrorNotSupported, "mipmaps and resource views are not supported");
    texture_note note = {*resource, *sampling};
    wf_texture_request request = {.note = &note, .note_bytes = sizeof note};
    cuda_error refusal = take_resource(&request, resource);
    refusal = refusal ? refusal : take_sampling(&request, sampling);
    return refusal ? refusal : ON_CONTEXT(create_texture, &request, object);
}

static cuda_error get_resource(texture_resource *resource, uint64_t object) {
    texture_note note;
    cuda_error refusal = ON_CONTEXT(texture_note, object, &note, sizeof note);
    return refusal ? refusal : GIVE(resource, note.resource);
}

static cuda_error get_sampling(texture_sampling *sampling, uint64_t object) {
    texture_note note;
    cuda_error refusal = ON_CONTEXT(texture_note, object, &note, sizeof note);
    return refusal ? refusal : GIVE(sampling, note.sampling);
}

CALL(cudaCreateTextureObject,
     (uint64_t * object, const texture_resource *resource, const texture_sampling *sampling,
      const void *view),
     create(object, resource, sampling, view))
CALL(cudaDestroyTextureObject, (uint64_t object), object ? ON_CONTEXT(destroy_texture, object) : cudaSuccess)
CALL(cudaGetTextureObjectResourceDesc, (texture_resource * resource, uint64_t object),
     get_resource(resource, object))
CALL(cudaGetTextureObjectTextureDesc, (texture_sampling * sampling, uint64_t object),
     get_sampling(sampling, object))
