#include "memory/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A small device would not fill a huge page, and a large item, such as local memory, is mostly untouched. */
enum { HUGE_PAGE_BYTES = 2 << 20, SMALL_DEVICE_BYTES = 1 << 20, LARGE_ITEM_BYTES = 384 << 10 };

/* Items may straddle the pages of a mapping, which become resident only as they are reached. */
enum { USABLE_BYTES = 8 * HUGE_PAGE_BYTES, MAPPING_BYTES = USABLE_BYTES + HUGE_PAGE_BYTES };

/* The C library gives a request of this size a mapping of its own. In its heap, the holes that one device's
 * caches leave would stay resident beside the next one's. */
enum { OWN_MAPPING_BYTES = 32 << 20 };

void *allocate_for_random_access(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES / 2)
        return malloc(bytes);
    bytes = wf_round_up(bytes, HUGE_PAGE_BYTES);
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, WF_MAX(bytes, OWN_MAPPING_BYTES));
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void *take_from_heap(arena *self, size_t bytes) {
    char *piece = calloc(bytes + WF_HOST_LINE_BYTES, 1);
    if (piece && WF_PUSH(self->pieces, piece))
        return piece + -(uintptr_t)piece % WF_HOST_LINE_BYTES;
    free(piece);
    return NULL;
}

/* A mapping has a page to spare, so that the others are aligned. Unlike the heap's, they are blank, and go
 * back to the host. */
static bool map_huge_pages(arena *self) {
    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (!WF_PUSH(self->mappings, mapping)) {
        munmap(mapping, MAPPING_BYTES);
        return false;
    }
    self->pages = mapping + -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    self->left_bytes = USABLE_BYTES;
    madvise(self->pages, USABLE_BYTES, MADV_HUGEPAGE);
    return true;
}

static void *cut_from_huge_pages(arena *self, size_t bytes) {
    if (self->left_bytes < bytes && !map_huge_pages(self))
        return NULL;
    self->left_bytes -= bytes;
    return self->pages + self->left_bytes;
}

void *arena_take(arena *self, size_t bytes) {
    pthread_mutex_lock(&self->lock);
    self->taken_bytes += bytes;
    void *item = self->taken_bytes <= SMALL_DEVICE_BYTES || bytes > LARGE_ITEM_BYTES
                     ? take_from_heap(self, bytes)
                     : cut_from_huge_pages(self, wf_round_up(bytes, WF_HOST_LINE_BYTES));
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
