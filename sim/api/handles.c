#include "api/runtime.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_HANDLE = STREAM_PER_THREAD + 1 };

typedef struct {
    handle_kind kind;
    void *contents; /* NULL once destroyed */
} slot;

static WF_ARRAY(slot) slots;

cuda_error handle_create(handle_kind kind, const void *contents, size_t bytes, handle *created) {
    if (!created)
        return REFUSE_NULL();
    void *copy = malloc(bytes);
    if (!copy || !WF_PUSH(slots, (slot){kind, copy})) {
        free(copy);
        return REFUSE_MEMORY();
    }
    memcpy(copy, contents, bytes);
    *created = FIRST_HANDLE + slots.count - 1;
    return cudaSuccess;
}

void *handle_find(handle_kind kind, handle wanted) {
    size_t index = wanted - FIRST_HANDLE;
    return index < slots.count && slots.items[index].kind == kind ? slots.items[index].contents : NULL;
}

cuda_error refuse_handle(handle_kind kind, handle wanted) {
    return REFUSE(cudaErrorInvalidResourceHandle, "%s %#" PRIxPTR " was never created, or has been destroyed",
                  wf_choice_name("stream|event|array|link|module|function", kind).text, wanted);
}

static void empty(slot *self) {
    free(self->contents);
    self->contents = NULL;
}

cuda_error handle_destroy(handle_kind kind, handle unwanted) {
    if (!handle_find(kind, unwanted))
        return refuse_handle(kind, unwanted);
    empty(&slots.items[unwanted - FIRST_HANDLE]);
    return cudaSuccess;
}

void handles_reset(void) {
    for (size_t i = 0; i < slots.count; i++)
        empty(&slots.items[i]);
}
