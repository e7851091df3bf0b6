/* Runs the queued work of a program that seems to be waiting for it in its own way, by polling memory. */
#include "runtime/context.h"
#include "support/thread.h"

#include <unistd.h>

/* Patience is counted in ticks, so that a long call, such as one that parses PTX, uses up only one. A program
 * that keeps adding work gets more of them, since a run of launches should be queued before any starts. */
enum { TICKS = 4, TICKS_WHILE_ADDING = 32 };
enum { NS_PER_MICROSECOND = 1000 };

static bool is_untouched_since(const wf_context *self, queue_activity before) {
    const queue_activity *now = &self->queue.activity;
    return now->steps == before.steps && now->tasks_added == before.tasks_added;
}

static void sleep_for_tick(wf_context *self) {
    useconds_t tick_us = (useconds_t)(self->background.with_program.ns / TICKS / NS_PER_MICROSECOND);
    wf_context_unlock(self);
    usleep(tick_us);
    wf_context_lock(self);
}

/* False if the thread is to stop. */
static bool await_neglected_work(wf_context *self) {
    for (unsigned quiet_ticks = 0, neglected_ticks = 0;
         quiet_ticks < TICKS && neglected_ticks < TICKS_WHILE_ADDING;) {
        while (queue_is_empty(&self->queue) && !self->background.must_stop)
            fair_lock_await_change(&self->lock, WF_FOREVER);
        if (self->background.must_stop)
            break;
        queue_activity before = self->queue.activity;
        sleep_for_tick(self);
        bool is_neglected = self->queue.activity.steps == before.steps && !callback_holds_device(self);
        neglected_ticks = is_neglected ? neglected_ticks + 1 : 0;
        quiet_ticks = is_neglected && is_untouched_since(self, before) ? quiet_ticks + 1 : 0;
    }
    return !self->background.must_stop;
}

static void run_until_program_returns(wf_context *self) {
    queue_activity after_slice;
    do {
        bool has_more = queue_run_slice(self);
        after_slice = self->queue.activity;
        if (has_more || self->background.must_stop)
            fair_lock_yield(&self->lock);
        else
            fair_lock_await_change(&self->lock, WF_FOREVER);
    } while (is_untouched_since(self, after_slice) && !self->background.must_stop);
}

static void *run_when_unattended(void *context) {
    wf_context *self = context;
    wf_context_lock(self);
    while (await_neglected_work(self)) {
        uint64_t start_ns = host_nanoseconds();
        run_until_program_returns(self);
        patience_adapt(&self->background.with_program, host_nanoseconds() - start_ns);
    }
    wf_context_unlock(self);
    return NULL;
}

void background_start(wf_context *self) {
    background_runner *background = &self->background;
    if (!background->has_started)
        background->has_started = start_quiet_thread(&background->thread, run_when_unattended, self);
}

void background_stop(wf_context *self) {
    if (!self->background.has_started)
        return;
    wf_context_lock(self);
    self->background.must_stop = true;
    fair_lock_announce_change(&self->lock);
    wf_context_unlock(self);
    pthread_join(self->background.thread, NULL);
}
