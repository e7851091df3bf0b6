#include "memory/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A small device would not fill a huge page, and a large item, such as local memory, is mostly untouched. */
enum { HUGE_PAGE_BYTES = 2 << 20, SMALL_DEVICE_BYTES = 1 << 20, LARGE_ITEM_BYTES = 384 << 10 };

enum { MAPPING_BYTES = 2 * HUGE_PAGE_BYTES };

void *allocate_for_random_access(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES / 2)
        return malloc(bytes);
    bytes = wf_round_up(bytes, HUGE_PAGE_BYTES);
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, bytes);
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void *take_from_heap(arena *self, size_t bytes) {
    void *piece = calloc(bytes, 1);
    if (piece && WF_PUSH(self->pieces, piece))
        return piece;
    free(piece);
    return NULL;
}

/* A mapping of twice the size holds an aligned page. Unlike the heap's, it is blank, and goes back to the
 * host. */
static bool map_huge_page(arena *self) {
    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (!WF_PUSH(self->mappings, mapping)) {
        munmap(mapping, MAPPING_BYTES);
        return false;
    }
    self->page = mapping + -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    self->left_bytes = HUGE_PAGE_BYTES;
    madvise(self->page, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return true;
}

static void *cut_from_huge_page(arena *self, size_t bytes) {
    if (self->left_bytes < bytes && !map_huge_page(self))
        return NULL;
    self->left_bytes -= bytes;
    return self->page + self->left_bytes;
}

void *arena_take(arena *self, size_t bytes) {
    pthread_mutex_lock(&self->lock);
    self->taken_bytes += bytes;
    void *item = self->taken_bytes <= SMALL_DEVICE_BYTES || bytes > LARGE_ITEM_BYTES
                     ? take_from_heap(self, bytes)
                     : cut_from_huge_page(self, wf_round_up(bytes, WF_HOST_LINE_BYTES));
    pthread_mutex_unlock(&self->lock);
    return item;
}

void arena_release(arena *self) {
    for (size_t i = 0; i < self->pieces.count; i++)
        free(self->pieces.items[i]);
    for (size_t i = 0; i < self->mappings.count; i++)
        munmap(self->mappings.items[i], MAPPING_BYTES);
    free(self->pieces.items);
    free(self->mappings.items);
}
