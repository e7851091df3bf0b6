/* A GPU's state is far larger than the host's caches, and a miss in them costs as much as all the rest of a
 * simulated access. So wherever the coming work is known, the host is asked to fetch for it ahead. */
#ifndef SIM_MEMORY_HOST_PREFETCH_H
#define SIM_MEMORY_HOST_PREFETCH_H

#include "exec/global_memory.h"

/* For a function that only prefetches. Unless it is inlined, gcc drops it as having no effect. */
#define HOST_PREFETCHER __attribute__((always_inline)) static inline

/* For bytes that start a line of the host. Of others, the last few may be left out. */
HOST_PREFETCHER void host_prefetch(const void *start, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += WF_HOST_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

/* For the halves of a 128-byte line that hold the first and the last of some sectors. */
HOST_PREFETCHER void host_prefetch_sectors(const uint8_t *line_bytes, sector_mask sectors) {
    __builtin_prefetch(line_bytes + first_half_with(sectors));
    __builtin_prefetch(line_bytes + last_half_with(sectors));
}

#endif
