/* Host functions in a stream run one at a time and on a thread of their own, as under CUDA. So one that
 * blocks holds up its stream, but not the thread that happened to be waiting for other work. */
#include "api/patience.h"
#include "api/queue.h"
#include "support/thread.h"

static patience with_callbacks = {MILLISECONDS_AS_NS(1000), MILLISECONDS_AS_NS(1000)};
static bool is_running;
static uint64_t overdue_ns; /* when the device stops waiting for the one that is running */

static void *run_callback(void *started) {
    task *self = started;
    this_thread.is_in_callback = true;
    self->finish(self);
    runtime_lock();
    uint64_t now_ns = host_nanoseconds();
    if (now_ns > overdue_ns)
        patience_adapt(&with_callbacks, now_ns - overdue_ns);
    is_running = false;
    self->end_cycle = 0;
    runtime_announce_change();
    runtime_unlock();
    return NULL;
}

bool callback_start(task *self) {
    pthread_t thread;
    if (!start_quiet_thread(&thread, run_callback, self))
        return false;
    pthread_detach(thread);
    is_running = true;
    overdue_ns = host_nanoseconds() + with_callbacks.ns;
    self->end_cycle = WF_FOREVER;
    return true;
}

bool callback_is_running(void) {
    return is_running;
}

bool callback_holds_device(void) {
    return is_running && host_nanoseconds() < overdue_ns;
}

bool callback_await(void) {
    if (!callback_holds_device())
        return false;
    runtime_await_change(overdue_ns);
    return true;
}
