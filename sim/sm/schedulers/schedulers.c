#include "sm/schedulers/schedulers.h"

#include "sm/schedulers/all_policies.h"

uint32_t scheduler_choose(const sm *self, scheduler *owner, warp_mask candidates) {
    const warp_choice choice = {self, owner, candidates};
    switch (self->params->sm_scheduling) {
#define SCHEDULER(name, help)                                                                                \
    case WF_SCHEDULER_##name:                                                                                \
        return name##_pick(&choice);
#include "warpfit/schedulers.def"
#undef SCHEDULER
    default:
        __builtin_unreachable();
    }
}
