/* Tagged next-line prefetching: a prefetch that proves useful asks for another, so a stream misses once. */
#ifndef SIM_MEMORY_PREFETCH_NEXT_LINE_H
#define SIM_MEMORY_PREFETCH_NEXT_LINE_H

#include "memory/prefetch/policy.h"

typedef struct {
} next_line_state;

static inline void next_line_predict(next_line_state *state, const demand_read *read, prefetch_list *wanted) {
    (void)state;
    if (read->is_miss || read->used_prefetch)
        prefetch_at(wanted, read, 1);
}

#endif
