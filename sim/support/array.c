#include "warpfit/support.h"

#include <stdlib.h>

void *wf_grow(void *items, size_t *capacity, size_t item_bytes) {
    size_t wanted = *capacity ? 2 * *capacity : 16;
    void *grown = reallocarray(items, wanted, item_bytes);
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}
