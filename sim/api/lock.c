#include "api/lock.h"

#include "api/runtime.h"

#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

/* A mutex alone is not fair: a thread that unlocks and locks again at once nearly always keeps it. So the
 * thread that is next holds the turnstile, and the last owner has to queue behind it. */
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t change_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

void runtime_lock(void) {
    pthread_mutex_lock(&turnstile);
    pthread_mutex_lock(&runtime.lock);
    pthread_mutex_unlock(&turnstile);
}

void runtime_unlock(void) {
    pthread_mutex_unlock(&runtime.lock);
}

void runtime_yield(void) {
    runtime_unlock();
    runtime_lock();
}

void runtime_await_change(uint64_t until_ns) {
    struct timespec until = {(time_t)(until_ns / NS_PER_SECOND), (long)(until_ns % NS_PER_SECOND)};
    pthread_mutex_lock(&change_lock);
    runtime_unlock();
    pthread_cond_clockwait(&changed, &change_lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&change_lock);
    runtime_lock();
}

void runtime_announce_change(void) {
    pthread_mutex_lock(&change_lock);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&change_lock);
}

uint64_t host_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}
