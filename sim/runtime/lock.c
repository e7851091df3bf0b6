#include "runtime/lock.h"

#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

void fair_lock_init(fair_lock *self) {
    pthread_mutex_init(&self->mutex, NULL);
    pthread_mutex_init(&self->turnstile, NULL);
    pthread_mutex_init(&self->change_mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    self->sleepers = 0;
}

void fair_lock_destroy(fair_lock *self) {
    pthread_mutex_destroy(&self->mutex);
    pthread_mutex_destroy(&self->turnstile);
    pthread_mutex_destroy(&self->change_mutex);
    pthread_cond_destroy(&self->changed);
}

void fair_lock_take(fair_lock *self) {
    pthread_mutex_lock(&self->turnstile);
    pthread_mutex_lock(&self->mutex);
    pthread_mutex_unlock(&self->turnstile);
}

void fair_lock_give(fair_lock *self) {
    pthread_mutex_unlock(&self->mutex);
}

void fair_lock_yield(fair_lock *self) {
    fair_lock_give(self);
    fair_lock_take(self);
}

void fair_lock_await_change(fair_lock *self, uint64_t until_ns) {
    struct timespec until = {(time_t)(until_ns / NS_PER_SECOND), (long)(until_ns % NS_PER_SECOND)};
    self->sleepers++;
    pthread_mutex_lock(&self->change_mutex);
    fair_lock_give(self);
    pthread_cond_clockwait(&self->changed, &self->change_mutex, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&self->change_mutex);
    fair_lock_take(self);
    self->sleepers--;
}

void fair_lock_announce_change(fair_lock *self) {
    if (!self->sleepers)
        return;
    pthread_mutex_lock(&self->change_mutex);
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->change_mutex);
}

uint64_t host_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}
