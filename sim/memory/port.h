/* Simulated time, and the ports, banks and buses that are busy for parts of it. */
#ifndef SIM_MEMORY_PORT_H
#define SIM_MEMORY_PORT_H

#include "warpfit/support.h"

#include <math.h>

typedef uint64_t cycle;
#define NEVER UINT64_MAX

/* A time that another component has yet to tell. It is later than any real one, and small numbers added to
 * it say more. */
#define PENDING ((cycle)1 << 62)

/* Rates are not whole cycles, so ports count in fractions. */
typedef uint64_t ticks;
enum { CYCLE_TICKS = 1024 };

static inline ticks ticks_of(double cycles) {
    return (ticks)llround(cycles * CYCLE_TICKS);
}

/* Cycles of a clock that is the core's if it is given as 0. */
static inline ticks ticks_in_clock(double cycles, double clock_mhz, double core_clock_mhz) {
    return ticks_of(clock_mhz > 0 ? cycles * core_clock_mhz / fmax(clock_mhz, 1) : cycles);
}

typedef struct {
    ticks free_at;
} port;

/* Takes the port for a while, from `now` or as soon after as it is free; returns that start. */
static inline cycle port_take(port *self, cycle now, ticks duration) {
    ticks start = WF_MAX(self->free_at, now * CYCLE_TICKS);
    self->free_at = start + duration;
    return start / CYCLE_TICKS;
}

static inline cycle port_free_at(const port *self) {
    return self->free_at / CYCLE_TICKS;
}

#endif
