#include "ubench/program_cache.h"

#include <stdlib.h>
#include <string.h>

/* A decoded program is about three times the size of its text. */
#define TEXT_LIMIT_BYTES WF_MIB(48)

typedef struct {
    char *ptx;
    size_t length;
    wf_program *program;
} entry;

struct program_cache {
    WF_ARRAY(entry) entries;
    size_t text_bytes;
};

program_cache *program_cache_create(void) {
    return calloc(1, sizeof(program_cache));
}

void program_cache_free(program_cache *self) {
    for (size_t i = 0; self && i < self->entries.count; i++) {
        free(self->entries.items[i].ptx);
        wf_program_free(self->entries.items[i].program);
    }
    if (self)
        free(self->entries.items);
    free(self);
}

const wf_program *program_cache_find(program_cache *self, const char *ptx) {
    const wf_program *found = NULL;
    size_t length = strlen(ptx);
#pragma omp critical(program_cache)
    for (size_t i = 0; i < self->entries.count && !found; i++)
        if (self->entries.items[i].length == length && memcmp(self->entries.items[i].ptx, ptx, length) == 0)
            found = self->entries.items[i].program;
    return found;
}

bool program_cache_keep(program_cache *self, const char *ptx, wf_program *program) {
    entry added = {strdup(ptx), strlen(ptx), program};
    bool kept = false;
#pragma omp critical(program_cache)
    {
        kept =
            added.ptx && self->text_bytes + added.length <= TEXT_LIMIT_BYTES && WF_PUSH(self->entries, added);
        self->text_bytes += kept ? added.length : 0;
    }
    if (!kept)
        free(added.ptx);
    return kept;
}
