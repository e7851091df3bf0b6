#ifndef SIM_SUPPORT_THREAD_H
#define SIM_SUPPORT_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Signals belong to the program's own threads, so this one takes none. */
static inline bool start_quiet_thread(pthread_t *thread, void *(*run)(void *context), void *context) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

#endif
