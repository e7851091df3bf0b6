#include "ptx/names.h"

static uint32_t bucket_of(span name) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < name.length; i++)
        hash = hash * 31 + (unsigned char)name.start[i];
    return hash % NAME_BUCKETS;
}

bool names_add(name_table *self, name_entry entry) {
    uint32_t *newest = &self->newest[bucket_of(entry.name)];
    entry.older = *newest;
    if (!WF_PUSH(self->entries, entry))
        return false;
    *newest = (uint32_t)self->entries.count;
    return true;
}

const name_entry *names_find(const name_table *self, span name) {
    for (uint32_t at = self->newest[bucket_of(name)]; at; at = self->entries.items[at - 1].older)
        if (span_equal(self->entries.items[at - 1].name, name))
            return &self->entries.items[at - 1];
    return NULL;
}

void names_truncate(name_table *self, size_t count) {
    while (self->entries.count > count) {
        const name_entry *dropped = &self->entries.items[--self->entries.count];
        self->newest[bucket_of(dropped->name)] = dropped->older;
    }
}
