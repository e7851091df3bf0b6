/* What a kernel can ask of a texture object. */
#include "exec/lanes/lanewise.h"
#include "exec/texture.h"

static u32 answer(const wf_texture *texture, texture_query query) {
    /* PTX numbers these as OpenGL does. */
    static const u32 addressing[] = {[WF_WRAP] = 0, [WF_MIRROR] = 1, [WF_CLAMP] = 3, [WF_BORDER] = 4};
    bool has_layers_of_rows = texture->layers && !texture->size[2];
    const u32 answers[TEXTURE_QUERIES] = {[QUERY_WIDTH] = texture->size[0],
                                          [QUERY_HEIGHT] =
                                              has_layers_of_rows ? 1 : WF_MAX(texture->size[1], 1),
                                          [QUERY_DEPTH] = texture->layers ? 1 : WF_MAX(texture->size[2], 1),
                                          [QUERY_LAYERS] = texture->layers,
                                          [QUERY_NORMALIZED] = texture->has_normalized_coordinates,
                                          [QUERY_FILTER] = texture->filters_linearly,
                                          [QUERY_ADDRESSING_X] = addressing[texture->addressing[0]],
                                          [QUERY_ADDRESSING_Y] = addressing[texture->addressing[1]],
                                          [QUERY_ADDRESSING_Z] = addressing[texture->addressing[2]],
                                          [QUERY_DATA_TYPE] = texture->kind,
                                          [QUERY_ORDER] = texture->kind,
                                          [QUERY_EXISTS] = true};
    return answers[query];
}

HANDLER(query_texture) {
    FOR_EACH_BIT (lane, in->lanes) {
        const wf_texture *texture = texture_of_handle(in->warp->block->launch->device, LANE(u64, in->a));
        ((u32 *)in->d)[lane] = texture ? answer(texture, in->instruction->query) : 0;
    }
}
