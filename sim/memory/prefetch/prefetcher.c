#include "memory/prefetch/prefetcher.h"

#include "memory/prefetch/all_policies.h"
#include "memory/request.h"

#include <stdlib.h>

bool prefetcher_init(prefetcher *self, wf_prefetcher policy) {
    static const size_t state_bytes[] = {
#define PREFETCHER(name, help) sizeof(name##_state),
#include "warpfit/prefetchers.def"
#undef PREFETCHER
    };
    *self = (prefetcher){.policy = policy};
    return state_bytes[policy] == 0 || (self->state = calloc(1, state_bytes[policy]));
}

void prefetcher_release(prefetcher *self) {
    free(self->state);
}

prefetch_list prefetcher_predict(prefetcher *self, const demand_read *read) {
    prefetch_list wanted = {0};
    if (!is_global_line(read->line))
        return wanted;
    switch (self->policy) {
#define PREFETCHER(name, help)                                                                               \
    case WF_PREFETCHER_##name:                                                                               \
        name##_predict(self->state, read, &wanted);                                                          \
        break;
#include "warpfit/prefetchers.def"
#undef PREFETCHER
    default:
        __builtin_unreachable();
    }
    return wanted;
}
