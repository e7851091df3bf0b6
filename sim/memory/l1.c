#include "memory/l1.h"

#include <stdlib.h>
#include <string.h>

bool l1_reset(l1_cache *self, uint32_t capacity_bytes, uint32_t ways) {
    uint32_t lines = capacity_bytes / LINE_BYTES;
    ways = WF_MIN(ways, lines);
    if (self->contents && self->tags.ways == ways && self->tags.sets.count == lines / ways) {
        cache_invalidate(&self->tags);
        return true;
    }
    l1_release(self);
    return cache_init(&self->tags, lines, ways) && (self->contents = malloc(lines * sizeof *self->contents));
}

void l1_release(l1_cache *self) {
    cache_release(&self->tags);
    free(self->contents);
    self->contents = NULL;
}

void l1_expect(l1_cache *self, cache_line *line, request *read) {
    line->pending |= read->sectors;
    FOR_EACH_BIT (sector, read->sectors)
        l1_contents_of(self, line)->fills[sector] = read;
}

void l1_fill(l1_cache *self, const request *answer) {
    cache_line *line = cache_find(&self->tags, answer->line);
    if (!line)
        return;
    l1_contents *contents = l1_contents_of(self, line);
    FOR_EACH_BIT (sector, line->pending & answer->sectors) {
        if (contents->fills[sector] != answer)
            continue;
        memcpy(contents->bytes + sector * SECTOR_BYTES, answer->bytes + sector * SECTOR_BYTES, SECTOR_BYTES);
        line->pending &= (uint8_t) ~(1U << sector);
        line->valid |= (uint8_t)(1U << sector);
        line->ready = answer->time;
    }
}

void apply_write(const request *write, uint8_t *line_bytes) {
    FOR_EACH_BIT (sector, write->sectors) {
        size_t start = sector * SECTOR_BYTES;
        if (write->written_bytes[sector] == UINT32_MAX)
            memcpy(line_bytes + start, write->bytes + start, SECTOR_BYTES);
        else
            FOR_EACH_BIT (byte, write->written_bytes[sector])
                line_bytes[start + byte] = write->bytes[start + byte];
    }
}

void l1_write_through(l1_cache *self, const request *write) {
    cache_line *line = cache_find(&self->tags, write->line);
    if (!line)
        return;
    /* A fill that is on its way is older than this write. */
    line->pending &= (uint8_t)~write->sectors;
    apply_write(write, l1_contents_of(self, line)->bytes);
}

void l1_drop(l1_cache *self, line_number line, sector_mask sectors) {
    cache_line *found = cache_find(&self->tags, line);
    if (found) {
        found->valid &= (uint8_t)~sectors;
        found->pending &= (uint8_t)~sectors;
    }
}
