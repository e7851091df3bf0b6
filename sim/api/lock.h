/* The one lock of the stand-in. A call holds it throughout, except where it waits: there it lets other
 * threads in, so whatever it looked up before a wait may be gone afterwards. */
#ifndef CUDA_LOCK_H
#define CUDA_LOCK_H

#include <stdint.h>

void runtime_lock(void);
void runtime_unlock(void);

/* Gives the lock to a thread that wants it, if there is one, and takes it back. */
void runtime_yield(void);

/* Sleeps without the lock until another thread announces a change, or until a time of host_nanoseconds(),
 * which may be WF_FOREVER. */
void runtime_await_change(uint64_t until_ns);
void runtime_announce_change(void);

/* Real time, which only goes forward. */
uint64_t host_nanoseconds(void);

#endif
