/* Makes Ctrl-C, SIGTERM and SIGHUP wait while files are in a state that must not be left behind. */
#ifndef CALIBRATE_SIGNALS_H
#define CALIBRATE_SIGNALS_H

#include <signal.h>

enum { ENDING_SIGNAL_COUNT = 3 };

typedef struct {
    struct sigaction before[ENDING_SIGNAL_COUNT];
} signal_hold;

signal_hold signals_hold(void);

/* What it points to turns from 0 to the number of a signal that comes during a hold. */
const volatile sig_atomic_t *signals_held(void);

/* A signal that came meanwhile now takes effect. */
void signals_release(const signal_hold *self);

#endif
