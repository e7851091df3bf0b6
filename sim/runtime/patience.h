/* Host code takes no simulated time, so the device stands still while it runs. But that code may be polling
 * for something that the device has yet to do, and only real time can tell. So the device goes on after a
 * while. */
#ifndef SIM_RUNTIME_PATIENCE_H
#define SIM_RUNTIME_PATIENCE_H

#include "warpfit/support.h"

enum { NS_PER_MILLISECOND = 1000000 };

typedef struct {
    uint64_t ns, most_ns;
} patience;

static inline patience patience_of(uint64_t milliseconds) {
    return (patience){milliseconds * NS_PER_MILLISECOND, milliseconds * NS_PER_MILLISECOND};
}

/* Takes how long the host code went on after the device did. If it ended promptly it was probably polling,
 * and will do so again; if not, it was only slow. */
static inline void patience_adapt(patience *self, uint64_t further_ns) {
    self->ns = further_ns < self->ns ? WF_MAX(self->ns / 2, NS_PER_MILLISECOND)
                                     : WF_MIN(self->ns * 2, self->most_ns);
}

#endif
