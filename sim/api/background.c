/* Runs the queued work of a program that seems to be waiting for it in its own way, by polling memory. */
#include "api/patience.h"
#include "api/queue.h"
#include "support/thread.h"

#include <unistd.h>

/* Patience is counted in ticks, so that a long call, such as one that parses PTX, uses up only one. A program
 * that keeps adding work gets more of them, since a run of launches should be queued before any starts. */
enum { TICKS = 4, TICKS_WHILE_ADDING = 32 };

static patience with_program = {MILLISECONDS_AS_NS(250), MILLISECONDS_AS_NS(250)};

static bool is_same(queue_activity before) {
    queue_activity now = queue_activity_so_far();
    return now.steps == before.steps && now.tasks_added == before.tasks_added;
}

static void await_neglected_work(void) {
    for (unsigned quiet = 0, still = 0; quiet < TICKS && still < TICKS_WHILE_ADDING;) {
        while (queue_is_empty())
            runtime_await_change(WF_FOREVER);
        queue_activity before = queue_activity_so_far();
        useconds_t tick_us = (useconds_t)(with_program.ns / TICKS / 1000);
        runtime_unlock();
        usleep(tick_us);
        runtime_lock();
        bool is_neglected = queue_activity_so_far().steps == before.steps && !callback_holds_device();
        still = is_neglected ? still + 1 : 0;
        quiet = is_neglected && is_same(before) ? quiet + 1 : 0;
    }
}

static void run_until_program_returns(void) {
    queue_activity left;
    do {
        bool has_more = queue_run_slice();
        left = queue_activity_so_far();
        if (has_more)
            runtime_yield();
        else
            runtime_await_change(WF_FOREVER);
    } while (is_same(left));
}

static void *run_when_unattended(void *unused) {
    this_thread.call = "queued work";
    runtime_lock();
    for (;;) {
        await_neglected_work();
        uint64_t start_ns = host_nanoseconds();
        run_until_program_returns();
        patience_adapt(&with_program, host_nanoseconds() - start_ns);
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
