#include "memory/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A small device would not fill a huge page, and a large item, such as local memory, is mostly untouched. */
enum { HUGE_PAGE_BYTES = 2 << 20, SMALL_DEVICE_BYTES = 1 << 20, LARGE_ITEM_BYTES = 384 << 10 };

void *allocate_for_random_access(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES / 2)
        return malloc(bytes);
    bytes = wf_round_up(bytes, HUGE_PAGE_BYTES);
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, bytes);
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void *keep(arena *self, void *piece) {
    if (piece && WF_PUSH(self->pieces, piece))
        return piece;
    free(piece);
    return NULL;
}

static void *cut_from_huge_page(arena *self, size_t bytes) {
    if (self->left_bytes < bytes) {
        self->next = keep(self, allocate_for_random_access(HUGE_PAGE_BYTES));
        self->left_bytes = self->next ? HUGE_PAGE_BYTES : 0;
    }
    if (!self->next)
        return NULL;
    self->left_bytes -= bytes;
    return memset(self->next + self->left_bytes, 0, bytes);
}

void *arena_take(arena *self, size_t bytes) {
    pthread_mutex_lock(&self->lock);
    self->taken_bytes += bytes;
    void *item = self->taken_bytes <= SMALL_DEVICE_BYTES || bytes > LARGE_ITEM_BYTES
                     ? keep(self, calloc(bytes, 1))
                     : cut_from_huge_page(self, wf_round_up(bytes, WF_HOST_LINE_BYTES));
    pthread_mutex_unlock(&self->lock);
    return item;
}

void arena_release(arena *self) {
    for (size_t i = 0; i < self->pieces.count; i++)
        free(self->pieces.items[i]);
    free(self->pieces.items);
}
