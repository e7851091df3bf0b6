#include "ubench/search_cache.h"

#include <stdlib.h>
#include <string.h>

/* A decoded program is about three times the size of its text. */
#define TEXT_LIMIT_BYTES WF_MIB(48)

/* Enough for the points of one stage of a fit. */
#define WARM_LIMIT_BYTES WF_MIB(96)

typedef struct {
    char *ptx;
    size_t length;
    wf_program *program;
} kept_program;

struct search_cache {
    WF_ARRAY(kept_program) programs;
    size_t text_bytes;
    WF_ARRAY(warm_start) warm_starts; /* in order of use, and all of one benchmark */
    size_t warm_bytes;
};

search_cache *search_cache_create(void) {
    return calloc(1, sizeof(search_cache));
}

void search_cache_free(search_cache *self) {
    if (!self)
        return;
    for (size_t i = 0; i < self->programs.count; i++) {
        free(self->programs.items[i].ptx);
        wf_program_free(self->programs.items[i].program);
    }
    search_cache_drop_warm_starts(self);
    free(self->programs.items);
    free(self->warm_starts.items);
    free(self);
}

const wf_program *search_cache_find_program(search_cache *self, const char *ptx) {
    const wf_program *found = NULL;
    size_t length = strlen(ptx);
#pragma omp critical(search_cache)
    for (size_t i = 0; i < self->programs.count && !found; i++)
        if (self->programs.items[i].length == length && memcmp(self->programs.items[i].ptx, ptx, length) == 0)
            found = self->programs.items[i].program;
    return found;
}

bool search_cache_keep_program(search_cache *self, const char *ptx, wf_program *program) {
    kept_program added = {strdup(ptx), strlen(ptx), program};
    bool kept = false;
#pragma omp critical(search_cache)
    {
        kept = added.ptx && self->text_bytes + added.length <= TEXT_LIMIT_BYTES &&
               WF_PUSH(self->programs, added);
        self->text_bytes += kept ? added.length : 0;
    }
    if (!kept)
        free(added.ptx);
    return kept;
}

static warm_start remove_warm_start(search_cache *self, size_t index) {
    warm_start *place = &self->warm_starts.items[index], removed = *place;
    memmove(place, place + 1, (--self->warm_starts.count - index) * sizeof *place);
    self->warm_bytes -= removed.bytes;
    return removed;
}

static void trim_warm_starts(search_cache *self, size_t most_bytes) {
    while (self->warm_bytes > most_bytes) {
        warm_start oldest = remove_warm_start(self, 0);
        warm_start_release(&oldest);
    }
}

void search_cache_drop_warm_starts(search_cache *self) {
    trim_warm_starts(self, 0);
}

void search_cache_take_warm_start(search_cache *self, warm_start *wanted) {
#pragma omp critical(search_cache)
    {
        /* The search has moved on, and the next benchmark's devices may need the room. */
        if (self->warm_starts.count && self->warm_starts.items->benchmark != wanted->benchmark)
            search_cache_drop_warm_starts(self);
        size_t index = 0;
        while (index < self->warm_starts.count &&
               !warm_start_stands_for(&self->warm_starts.items[index], wanted))
            index++;
        if (index < self->warm_starts.count)
            *wanted = remove_warm_start(self, index);
    }
}

void search_cache_keep_warm_start(search_cache *self, warm_start *kept) {
#pragma omp critical(search_cache)
    {
        if (WF_PUSH(self->warm_starts, *kept))
            self->warm_bytes += kept->bytes;
        else
            warm_start_release(kept);
        trim_warm_starts(self, WARM_LIMIT_BYTES);
    }
}
