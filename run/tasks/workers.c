#include "run/tasks/workers.h"

#include <omp.h>
#include <stdlib.h>

#define IDLE SIZE_MAX

typedef struct {
    const task_list *list;
    size_t started, first_failed;
    wf_error *error;
} task_queue;

static void note_failure(task_queue *self, size_t index, const wf_error *cause) {
    if (index < self->first_failed) {
        self->first_failed = index;
        *self->error = *cause;
    }
}

/* False when none is left. */
static bool skip_to_needed_task(task_queue *self) {
    const task_list *list = self->list;
    while (self->started < self->first_failed && list->is_needed &&
           !list->is_needed(list->context, self->started))
        self->started++;
    return self->started < self->first_failed;
}

/* The index of the task, or IDLE when none is left. */
static size_t start_task(task_queue *self, task *work) {
    size_t index = IDLE;
    wf_error cause;
#pragma omp critical(workers)
    if (skip_to_needed_task(self)) {
        index = self->started++;
        if (!self->list->describe(self->list->context, index, work, &cause)) {
            note_failure(self, index, &cause);
            index = IDLE;
        }
    }
    return index;
}

static void finish_task(task_queue *self, size_t index, task_result *result) {
    wf_error cause;
#pragma omp critical(workers)
    if (!self->list->take(self->list->context, index, result, &cause))
        note_failure(self, index, &cause);
    free(result->launches);
}

static void run_local_tasks(task_queue *self) {
    task work;
    for (size_t index; (index = start_task(self, &work)) != IDLE;) {
        task_result result;
        task_run(&work, self->list->cache, &result);
        finish_task(self, index, &result);
    }
}

static bool send_task_to(task_queue *self, const ranks *team, size_t helper, size_t *index) {
    task work;
    if ((*index = start_task(self, &work)) != IDLE)
        ranks_send(team, helper, &work);
    return *index != IDLE;
}

static void dispatch(task_queue *self, const ranks *team, size_t *indices) {
    size_t busy = 0, helper = 0;
    for (; helper < team->helpers.count; helper++)
        busy += send_task_to(self, team, helper, &indices[helper]);
    for (task_result result; busy > 0;) {
        if (!ranks_receive(team, &helper, &result))
            continue;
        finish_task(self, indices[helper], &result);
        busy -= !send_task_to(self, team, helper, &indices[helper]);
    }
}

bool workers_run(const ranks *team, const task_list *list, wf_error *error) {
    task_queue self = {list, 0, list->count, error};
    bool has_helpers = team->helpers.count > 0;
    size_t *indices = calloc(team->helpers.count + 1, sizeof *indices);
    if (!indices)
        return wf_fail_memory(error);
#pragma omp parallel num_threads((int)team->threads + has_helpers)
    {
        if (has_helpers && omp_get_thread_num() == 0)
            dispatch(&self, team, indices);
        else
            run_local_tasks(&self);
    }
    free(indices);
    return self.first_failed == list->count;
}
