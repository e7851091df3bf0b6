/* Host threads that share a list of tasks with their caller. Each keeps to the same part of the list from
 * round to round, and then takes what the others have not begun, so a thread that the host holds up delays
 * little. */
#ifndef SIM_CORE_CREW_H
#define SIM_CORE_CREW_H

#include <stdint.h>

typedef struct crew crew;

/* `threads` counts the caller. NULL when memory runs out; threads that cannot be started are done without. */
crew *crew_create(uint32_t threads, uint32_t most_tasks, void (*run_task)(void *context, uint32_t task),
                  void *context);
void crew_free(crew *self);

/* Runs each of the first `tasks` once, and returns when all have ended. */
void crew_run(crew *self, uint32_t tasks);

#endif
