#include "memory/pool.h"

enum { CHUNK_ITEMS = 16 };

bool pool_grow(pool *self, size_t item_bytes) {
    char *chunk = arena_take(self->source, CHUNK_ITEMS * item_bytes);
    for (size_t i = CHUNK_ITEMS; chunk && i-- > 0;)
        pool_give_back(self, chunk + i * item_bytes);
    return chunk;
}
