#include "cuda/queue.h"

#include <signal.h>
#include <time.h>

/* Long beside the gaps in a run of calls, which should all be queued before any starts. */
static const struct timespec PATIENCE = {.tv_nsec = 250000000};

static void *run_when_unattended(void *unused) {
    for (;;) {
        uint64_t calls = runtime.calls_begun;
        nanosleep(&PATIENCE, NULL);
        pthread_mutex_lock(&runtime.lock);
        this_thread.call = "queued work";
        for (bool has_work = true; has_work && runtime.calls_begun == calls;)
            has_work = queue_run_briefly();
        pthread_mutex_unlock(&runtime.lock);
    }
    return unused;
}

void background_start(void) {
    static bool has_started;
    if (has_started)
        return;
    /* Signals belong to the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    has_started = pthread_create(&thread, NULL, run_when_unattended, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_detach(thread);
}
