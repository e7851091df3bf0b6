/* The objects of a context, by their handles. */
#ifndef SIM_RUNTIME_HANDLES_H
#define SIM_RUNTIME_HANDLES_H

#include "warpfit/context.h"

typedef struct {
    wf_object_kind kind;
    void *object; /* NULL once destroyed */
} handle_slot;

typedef struct {
    wf_handle first;
    WF_ARRAY(handle_slot) slots;
} handle_table;

/* The first takes an object from malloc, whether or not it succeeds. The second copies one. */
wf_result handle_adopt(wf_context *self, wf_object_kind kind, void *object, wf_handle *handle);
wf_result handle_create(wf_context *self, wf_object_kind kind, const void *object, size_t bytes,
                        wf_handle *handle);

/* NULL for a handle that is stale or of another kind. The second also says so to the `refused` hook. */
void *handle_find(const wf_context *self, wf_object_kind kind, wf_handle handle);
void *handle_require(const wf_context *self, wf_object_kind kind, wf_handle handle);

wf_result handle_destroy(wf_context *self, wf_object_kind kind, wf_handle handle);
void handles_destroy_all(handle_table *table);

#endif
