/* Links, each of which turns one PTX text into an image that can be loaded. */
#include "api/common/ptx_image.h"
#include "api/driver/calls.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct link_state {
    handle handle;
    void *image;
    size_t image_bytes;
    struct link_state *older;
} link_state;

static link_state *newest_link;
static handle links_created;

/* The pointer of the list that leads to a link; NULL, with a message, if there is none. */
static link_state **require_link(handle link) {
    for (link_state **place = &newest_link; *place; place = &(*place)->older)
        if ((*place)->handle == link)
            return place;
    return REFUSE(NULL, "link %#" PRIxPTR " was never created, or has been destroyed", link);
}

static cuda_error create(bool has_options, handle *link) {
    if (has_options)
        return REFUSE(cudaErrorNotSupported, "options are not supported");
    if (!link)
        return REFUSE_NULL();
    link_state *state = malloc(sizeof *state);
    if (!state)
        return REFUSE_MEMORY();
    *link = ++links_created;
    *state = (link_state){.handle = *link, .older = newest_link};
    newest_link = state;
    return cudaSuccess;
}

static cuda_error add_ptx(handle link, CUjitInputType type, const char *ptx) {
    link_state **place = require_link(link);
    if (!place)
        return cudaErrorInvalidResourceHandle;
    link_state *state = *place;
    if (type != CU_JIT_INPUT_PTX || state->image)
        return REFUSE(cudaErrorNotSupported, "a link takes one PTX text");
    return wf_cuda_image_of_ptx(ptx, &state->image, &state->image_bytes);
}

static cuda_error complete(handle link, void **image, size_t *bytes) {
    link_state **place = require_link(link);
    if (!place)
        return cudaErrorInvalidResourceHandle;
    const link_state *state = *place;
    if (!state->image || !image || !bytes)
        return REFUSE_NULL();
    *image = state->image;
    *bytes = state->image_bytes;
    return cudaSuccess;
}

static cuda_error destroy(handle link) {
    link_state **place = require_link(link);
    if (!place)
        return cudaErrorInvalidResourceHandle;
    link_state *state = *place;
    *place = state->older;
    free(state->image);
    free(state);
    return cudaSuccess;
}

CALL(cuLinkCreate_v2, (unsigned count, const void *options, const void *values, handle *link),
     create(count && (options || values), link))
CALL(cuLinkAddData_v2, (handle link, CUjitInputType type, const char *ptx), add_ptx(link, type, ptx))
CALL(cuLinkComplete, (handle link, void **image, size_t *bytes), complete(link, image, bytes))
CALL_DESPITE_FAULT(cuLinkDestroy, (handle link), destroy(link))
