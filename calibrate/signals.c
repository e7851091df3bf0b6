#include "calibrate/signals.h"

#include <stddef.h>

static const int ending_signals[ENDING_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

signal_hold signals_hold(void) {
    signal_hold self;
    for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++) {
        sigaction(ending_signals[i], NULL, &self.before[i]);
        if (self.before[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(ending_signals[i], &(struct sigaction){.sa_handler = hold_signal}, NULL);
    }
    return self;
}

const volatile sig_atomic_t *signals_held(void) {
    return &held_signal;
}

void signals_release(const signal_hold *self) {
    for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++)
        sigaction(ending_signals[i], &self->before[i], NULL);
    int number = held_signal;
    held_signal = 0;
    if (number)
        raise(number);
}
