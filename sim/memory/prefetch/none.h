#ifndef SIM_MEMORY_PREFETCH_NONE_H
#define SIM_MEMORY_PREFETCH_NONE_H

#include "memory/prefetch/policy.h"

typedef struct {
} none_state;

static inline void none_predict(none_state *state, const demand_read *read, prefetch_list *wanted) {
    (void)state, (void)read, (void)wanted;
}

#endif
