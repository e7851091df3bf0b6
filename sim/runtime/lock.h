/* A lock that threads get in turn, and on which they can sleep until something changes. */
#ifndef SIM_RUNTIME_LOCK_H
#define SIM_RUNTIME_LOCK_H

#include <pthread.h>
#include <stdint.h>

typedef struct {
    /* A mutex alone is not fair: a thread that unlocks and locks again at once nearly always keeps it. So the
     * thread that is next holds the turnstile, and the last owner has to queue behind it. */
    pthread_mutex_t mutex, turnstile;
    pthread_mutex_t change_mutex;
    pthread_cond_t changed;
    unsigned sleepers;
} fair_lock;

void fair_lock_init(fair_lock *self);
void fair_lock_destroy(fair_lock *self);
void fair_lock_take(fair_lock *self);

/* The rest are for the thread that holds the lock. */
void fair_lock_give(fair_lock *self);

/* Gives the lock to a thread that wants it, if there is one, and takes it back. */
void fair_lock_yield(fair_lock *self);

/* Sleeps without the lock until another thread announces a change, or until a time of host_nanoseconds(),
 * which may be WF_FOREVER. */
void fair_lock_await_change(fair_lock *self, uint64_t until_ns);
void fair_lock_announce_change(fair_lock *self);

/* Real time, which only goes forward. */
uint64_t host_nanoseconds(void);

#endif
