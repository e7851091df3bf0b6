#include "memory/pool.h"

#include <stdlib.h>

enum { CHUNK_ITEMS = 16 };

bool pool_grow(pool *self, size_t item_bytes) {
    char *chunk = malloc(CHUNK_ITEMS * item_bytes);
    if (!chunk || !WF_PUSH(self->chunks, chunk)) {
        free(chunk);
        return false;
    }
    for (size_t i = CHUNK_ITEMS; i-- > 0;)
        pool_give_back(self, chunk + i * item_bytes);
    return true;
}

void pool_release(pool *self) {
    for (size_t i = 0; i < self->chunks.count; i++)
        free(self->chunks.items[i]);
    free(self->chunks.items);
}
