#include "exec/allocations.h"

#include <string.h>

const allocation *allocations_find(const allocation_list *self, uint64_t address) {
    const allocation *first = self->items;
    for (size_t count = self->count; count > 1; count -= count / 2)
        first += first[count / 2].address <= address ? count / 2 : 0;
    return self->count > 0 && address - first->address < first->bytes ? first : NULL;
}

static uint64_t start_of_gap(const allocation_list *self, size_t place, uint64_t base, uint64_t alignment) {
    return place ? wf_round_up(self->items[place - 1].address + self->items[place - 1].bytes, alignment)
                 : base;
}

size_t allocations_find_gap(allocation_list *self, uint64_t base, uint64_t bytes, uint64_t alignment,
                            uint64_t *address) {
    size_t place = bytes >= self->searched_bytes ? self->searched_place : 0;
    while (place < self->count &&
           start_of_gap(self, place, base, alignment) + bytes > self->items[place].address)
        place++;
    if (bytes <= self->searched_bytes || self->searched_place == 0) {
        self->searched_place = place;
        self->searched_bytes = bytes;
    }
    *address = start_of_gap(self, place, base, alignment);
    return place;
}

bool allocations_insert(allocation_list *self, size_t place, allocation added) {
    if (!WF_PUSH(*self, added))
        return false;
    memmove(&self->items[place + 1], &self->items[place], (self->count - 1 - place) * sizeof added);
    self->items[place] = added;
    return true;
}

void allocations_remove(allocation_list *self, const allocation *held) {
    size_t place = (size_t)(held - self->items);
    self->searched_place = WF_MIN(self->searched_place, place);
    memmove(&self->items[place], held + 1, (--self->count - place) * sizeof *held);
}
