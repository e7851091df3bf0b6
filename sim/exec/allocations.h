/* Ranges of addresses that are in use, in order. */
#ifndef SIM_EXEC_ALLOCATIONS_H
#define SIM_EXEC_ALLOCATIONS_H

#include "warpfit/support.h"

typedef struct {
    uint64_t address, bytes;
} allocation;

typedef struct {
    allocation *items;
    size_t count, capacity;
    /* No gap before this place holds so many bytes, which spares a run of allocations the search. */
    size_t searched_place;
    uint64_t searched_bytes;
} allocation_list;

/* The one that holds an address, or NULL. */
const allocation *allocations_find(const allocation_list *self, uint64_t address);

/* Finds the first gap from `base` on that is large enough, and returns its place in the list. A larger size
 * may not come with a smaller alignment. */
size_t allocations_find_gap(allocation_list *self, uint64_t base, uint64_t bytes, uint64_t alignment,
                            uint64_t *address);

bool allocations_insert(allocation_list *self, size_t place, allocation added);
void allocations_remove(allocation_list *self, const allocation *held);

#endif
