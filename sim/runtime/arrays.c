/* Arrays of texels, which only textures and copies reach. */
#include "runtime/context.h"

enum { MAX_ARRAY_TEXELS = 131072 }; /* along any side */

static wf_size3 extent_in_bytes(const wf_array_shape *shape) {
    return (wf_size3){shape->extent.x * wf_texel_bytes(shape->format), WF_MAX(shape->extent.y, 1),
                      WF_MAX(shape->extent.z, 1)};
}

static wf_result check_shape(const wf_context *self, const wf_array_shape *shape) {
    wf_size3 extent = shape->extent;
    if (shape->is_cubemap &&
        (extent.x != extent.y || extent.z == 0 ||
         (shape->is_layered ? extent.z % WF_CUBEMAP_FACES : extent.z != WF_CUBEMAP_FACES)))
        return REFUSE(self, WF_RESULT_BAD_VALUE, "a cubemap has six square faces for each layer");
    if (extent.x == 0 || WF_MAX(extent.x, WF_MAX(extent.y, extent.z)) > MAX_ARRAY_TEXELS ||
        (shape->is_layered ? !extent.z : extent.z && !extent.y))
        return REFUSE(self, WF_RESULT_BAD_VALUE, "no array is %zu by %zu by %zu", extent.x, extent.y,
                      extent.z);
    return WF_RESULT_OK;
}

wf_result wf_context_create_array(wf_context *self, const wf_array_shape *shape, wf_handle *array) {
    texel_array texels = {.shape = *shape};
    wf_size3 size = extent_in_bytes(shape);
    wf_result refusal = check_shape(self, shape);
    if (!refusal)
        refusal = wf_context_allocate(self, size.x * size.y * size.z, WF_MEMORY_DEVICE, 0, &texels.start);
    return refusal ? refusal : handle_create(self, WF_ARRAY_OF_TEXELS, &texels, sizeof texels, array);
}

wf_result wf_context_destroy_array(wf_context *self, wf_handle array) {
    const texel_array *texels = handle_require(self, WF_ARRAY_OF_TEXELS, array);
    if (!texels)
        return WF_RESULT_BAD_HANDLE;
    wf_result result =
        wf_context_release(self, (wf_release){.address = texels->start, .allocator = "an array"});
    return result ? result : handle_destroy(self, WF_ARRAY_OF_TEXELS, array);
}

wf_result wf_context_array_shape(wf_context *self, wf_handle array, wf_array_shape *shape) {
    const texel_array *texels = handle_require(self, WF_ARRAY_OF_TEXELS, array);
    if (!texels)
        return WF_RESULT_BAD_HANDLE;
    *shape = texels->shape;
    return WF_RESULT_OK;
}

static bool fits(size_t start, size_t count, size_t size) {
    return start <= size && count <= size - start;
}

wf_result wf_context_array_box(wf_context *self, wf_handle array, wf_size3 corner, wf_size3 extent,
                               wf_strided *box) {
    const texel_array *texels = handle_require(self, WF_ARRAY_OF_TEXELS, array);
    if (!texels)
        return WF_RESULT_BAD_HANDLE;
    wf_size3 size = extent_in_bytes(&texels->shape);
    if (!fits(corner.x, extent.x, size.x) || !fits(corner.y, extent.y, size.y) ||
        !fits(corner.z, extent.z, size.z))
        return REFUSE(self, WF_RESULT_BAD_VALUE, "the copy runs past an array of %zu bytes by %zu by %zu",
                      size.x, size.y, size.z);
    *box = (wf_strided){texels->start + (corner.z * size.y + corner.y) * size.x + corner.x, size.x,
                        size.x * size.y};
    return WF_RESULT_OK;
}
