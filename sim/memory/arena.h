/* Host memory for the state of a device's SMs, which is all freed together. A whole GPU's state is tens of
 * megabytes that are read at random, and on small pages the host spends a sixth of its time on finding them.
 */
#ifndef SIM_MEMORY_ARENA_H
#define SIM_MEMORY_ARENA_H

#include "warpfit/support.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    WF_ARRAY(void *) pieces, mappings; /* of calloc, and of huge pages */
    size_t taken_bytes, left_bytes;
    char *pages; /* of the last mapping */
} arena;

#define EMPTY_ARENA ((arena){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Zeros that start a line of the host, or NULL when memory runs out. Any thread may call it. */
void *arena_take(arena *self, size_t bytes);
void arena_release(arena *self);

/* Like malloc, but on huge pages where `bytes` is half of one or more. */
void *allocate_for_random_access(size_t bytes);

#endif
