/* Runs a list of tasks on this process's threads and on those of any other ranks. */
#ifndef RUN_TASKS_WORKERS_H
#define RUN_TASKS_WORKERS_H

#include "run/tasks/ranks.h"

/* The functions are called by one thread at a time. Tasks start in order, and end in any. */
typedef struct {
    size_t count;
    void *context;
    bool (*describe)(void *context, size_t index, task *work, wf_error *error);
    /* It may take `launches` over, by setting that to NULL. */
    bool (*take)(void *context, size_t index, task_result *result, wf_error *error);
    search_cache *cache;                            /* for tasks that use one */
    bool (*is_needed)(void *context, size_t index); /* asked when its turn has come; NULL if all are */
} task_list;

/* A failure of `describe` or `take` keeps later tasks from starting. Of several it reports the first in the
 * list, whoever ran them. */
bool workers_run(const ranks *team, const task_list *list, wf_error *error);

#endif
