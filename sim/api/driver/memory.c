/* Device memory, copies and textures. A CUdeviceptr is taken as the pointer that it is. */
#include "api/driver/calls.h"

static cuda_error allocate(char **address, size_t bytes) {
    return address ? ON_CONTEXT(allocate, bytes, WF_MEMORY_DEVICE, 0, address) : REFUSE_NULL();
}

static cuda_error release(const void *address) {
    return ON_CONTEXT(release, (wf_release){.address = address, .allocator = "cuMemAlloc"});
}

static cuda_error copy(void *to, const void *from, size_t bytes, bool is_to_device) {
    wf_transfer transfer = {.to = {to, bytes, 0},
                            .from = {(char *)from, bytes, 0},
                            .extent = {bytes, 1, 1},
                            .is_to_device = is_to_device,
                            .is_from_device = !is_to_device,
                            .takes_no_time = true};
    wf_mark copied;
    cuda_error refusal = ON_CONTEXT(transfer, &transfer, WF_DEFAULT_STREAM, &copied);
    return refusal ? refusal : ON_CONTEXT(wait, copied);
}

static cuda_error create_texture(uint64_t *texture, const CUDA_RESOURCE_DESC *resource) {
    if (!texture || !resource)
        return REFUSE_NULL();
    if (resource->resType != CU_RESOURCE_TYPE_LINEAR ||
        resource->res.linear.format != CU_AD_FORMAT_UNSIGNED_INT32 || resource->res.linear.numChannels != 1)
        return REFUSE(cudaErrorNotSupported, "only a texture of words in linear memory is supported");
    wf_texture_request words = {
        .source = WF_FROM_LINEAR_MEMORY,
        .memory = {.start = (const void *)resource->res.linear.devPtr, /* NOLINT(performance-no-int-to-ptr) */
                   .format = {.channels = 1, .channel_bits = 32, .kind = WF_TEXEL_UNSIGNED},
                   .pitch_bytes = resource->res.linear.sizeInBytes}};
    return ON_CONTEXT(create_texture, &words, texture);
}

CALL(cuMemGetInfo_v2, (size_t * free_bytes, size_t *total_bytes),
     wf_cuda_get_memory_sizes(free_bytes, total_bytes))
CALL(cuMemAlloc_v2, (char **address, size_t bytes), allocate(address, bytes))
CALL(cuMemFree_v2, (const void *address), release(address))
CALL(cuMemcpyHtoD_v2, (void *to, const void *from, size_t bytes), copy(to, from, bytes, true))
CALL(cuMemcpyDtoH_v2, (void *to, const void *from, size_t bytes), copy(to, from, bytes, false))
CALL(cuTexObjectCreate, (uint64_t * texture, const CUDA_RESOURCE_DESC *resource),
     create_texture(texture, resource))
CALL(cuTexObjectDestroy, (uint64_t texture), ON_CONTEXT(destroy_texture, texture))
