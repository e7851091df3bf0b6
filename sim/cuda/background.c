#include "cuda/queue.h"
#include "support/thread.h"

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
    pthread_t thread;
    has_started = start_quiet_thread(&thread, run_when_unattended, NULL);
    if (has_started)
        pthread_detach(thread);
}
