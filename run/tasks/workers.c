#include "run/tasks/workers.h"

#include <omp.h>
#include <stdlib.h>

#define IDLE SIZE_MAX

typedef struct {
    const task_list *list;
    size_t started, first_failed;
    wf_error *error;
} shift;

static void note_failure(shift *self, size_t index, const wf_error *cause) {
    if (index < self->first_failed) {
        self->first_failed = index;
        *self->error = *cause;
    }
}

/* The index of the task, or IDLE when none is left. */
static size_t start_next(shift *self, task *next) {
    size_t index = IDLE;
    wf_error cause;
#pragma omp critical(workers)
    if (self->started < self->first_failed) {
        index = self->started++;
        if (!self->list->describe(self->list->context, index, next, &cause)) {
            note_failure(self, index, &cause);
            index = IDLE;
        }
    }
    return index;
}

static void hand_in(shift *self, size_t index, answer *reply) {
    wf_error cause;
#pragma omp critical(workers)
    if (!self->list->take(self->list->context, index, reply, &cause))
        note_failure(self, index, &cause);
    free(reply->launches);
}

static void work(shift *self) {
    task next;
    for (size_t index; (index = start_next(self, &next)) != IDLE;) {
        answer reply;
        task_run(&next, self->list->kernels, &reply);
        hand_in(self, index, &reply);
    }
}

static bool keep_busy(shift *self, const ranks *team, size_t helper, size_t *index) {
    task next;
    if ((*index = start_next(self, &next)) != IDLE)
        ranks_send(team, helper, &next);
    return *index != IDLE;
}

static void dispatch(shift *self, const ranks *team, size_t *indices) {
    size_t busy = 0, helper = 0;
    for (; helper < team->helpers.count; helper++)
        busy += keep_busy(self, team, helper, &indices[helper]);
    for (answer reply; busy > 0;) {
        if (!ranks_receive(team, &helper, &reply))
            continue;
        hand_in(self, indices[helper], &reply);
        busy -= !keep_busy(self, team, helper, &indices[helper]);
    }
}

bool workers_run(const ranks *team, const task_list *list, wf_error *error) {
    shift self = {list, 0, list->count, error};
    bool has_helpers = team->helpers.count > 0;
    size_t *indices = calloc(team->helpers.count + 1, sizeof *indices);
    if (!indices)
        return wf_fail_memory(error);
#pragma omp parallel num_threads((int)team->threads + has_helpers)
    {
        if (has_helpers && omp_get_thread_num() == 0)
            dispatch(&self, team, indices);
        else
            work(&self);
    }
    free(indices);
    return self.first_failed == list->count;
}
