/* A cache's prefetcher. The policies are the rows of warpfit/prefetchers.def. */
#ifndef SIM_MEMORY_PREFETCH_PREFETCHER_H
#define SIM_MEMORY_PREFETCH_PREFETCHER_H

#include "memory/prefetch/policy.h"
#include "warpfit/parameters.h"

typedef struct {
    wf_prefetcher policy;
    void *state;
} prefetcher;

/* False when memory runs out. */
bool prefetcher_init(prefetcher *self, wf_prefetcher policy);
void prefetcher_release(prefetcher *self);

/* A cache asks this first, so that it spends no host time on a prefetcher that it does not have. */
static inline bool prefetcher_is_on(const prefetcher *self) {
    return __builtin_expect(self->policy != WF_PREFETCHER_none, 0);
}

/* The lines to fetch after a read. */
prefetch_list prefetcher_predict(prefetcher *self, const demand_read *read);

#endif
