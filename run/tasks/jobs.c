#include "run/tasks/jobs.h"

#include "run/tasks/program_rows.h"
#include "run/tasks/workers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The jobs of a batch that each need a task. */
typedef struct {
    job_batch *batch;
    job **jobs;
    size_t count;
} pending_jobs;

/* NULL for a benchmark's point. */
static program_row *program_of(const job_batch *batch, const job *request) {
    return request->benchmark == &kernels_benchmark
               ? &batch->programs->items[(size_t)request->point->values[0]]
               : NULL;
}

static bool share_a_run(const job_batch *batch, const job *first, const job *second) {
    return first->params == second->params && program_of(batch, second) &&
           same_run(program_of(batch, first), program_of(batch, second));
}

/* Leaves out the jobs that have a result, and those that the run of an earlier job will answer. */
static void list_pending(pending_jobs *self) {
    const job_batch *batch = self->batch;
    for (job *request = batch->jobs; request < batch->jobs + batch->count; request++) {
        bool is_pending = isnan(request->result);
        for (size_t i = 0; is_pending && program_of(batch, request) && i < self->count; i++)
            is_pending = !share_a_run(batch, request, self->jobs[i]);
        if (is_pending)
            self->jobs[self->count++] = request;
    }
}

/* Tasks go through the jobs backwards, since the large points come last and should start first. */
static job *job_of_task(const pending_jobs *self, size_t index) {
    return self->jobs[self->count - 1 - index];
}

/* A program may fail, and whether that is seen must not depend on the threads. */
static bool is_job_needed(void *context, size_t index) {
    const pending_jobs *self = context;
    const job *request = job_of_task(self, index);
    job_filter filter = self->batch->filter;
    return !filter.is_needed || program_of(self->batch, request) || filter.is_needed(filter.context, request);
}

static bool describe_job(void *context, size_t index, task *work, wf_error *error) {
    const pending_jobs *self = context;
    const job *request = job_of_task(self, index);
    const program_row *row = program_of(self->batch, request);
    if (!row)
        task_of_point(work, request->benchmark, request->point, request->params);
    else if (!task_of_row(work, self->batch->programs, row, request->params, error))
        return wf_fail_at(error, "%s:%u: ", row->path, row->line);
    work->uses_cache = self->batch->cache != NULL;
    return true;
}

/* False if the row's failure ends the batch. */
static bool take_failure(const job_batch *batch, program_row *row, const wf_error *cause, wf_error *error) {
    if (batch->on_failure == FAILURE_IS_NOTED && !row->failure)
        return (row->failure = strdup(cause->message)) || wf_fail_memory(error);
    if (batch->on_failure != FAILURE_IS_FATAL)
        return true;
    *error = *cause;
    return wf_fail_at(error, "%s:%u: ", row->path, row->line);
}

/* One run of a program answers every job about its kernels. */
static bool take_launches(const job_batch *batch, job *first, const task_result *result, wf_error *error) {
    sheet launches = {0};
    bool has_run = result->error.status == WF_OK,
         ok = !has_run || launches_parse(&launches, result->launches, error);
    for (job *request = first; ok && request < batch->jobs + batch->count; request++) {
        program_row *row = program_of(batch, request);
        wf_error cause;
        if (share_a_run(batch, first, request) &&
            !(has_run && program_time(row, &launches, request->params, &request->result, &cause)))
            ok = take_failure(batch, row, has_run ? &cause : &result->error, error);
    }
    sheet_release(&launches);
    return ok;
}

static bool take_result(void *context, size_t index, task_result *result, wf_error *error) {
    const pending_jobs *self = context;
    job *request = job_of_task(self, index);
    self->batch->simulated++;
    progress_tick(self->batch->shown);
    if (program_of(self->batch, request))
        return take_launches(self->batch, request, result, error);
    request->result = result->value;
    if (result->error.status != WF_OK)
        *error = result->error;
    return result->error.status == WF_OK;
}

static bool run_batch(const void *team, job_batch *batch, wf_error *error) {
    pending_jobs pending = {batch, calloc(batch->count + 1, sizeof(job *)), 0};
    if (!pending.jobs)
        return wf_fail_memory(error);
    list_pending(&pending);
    task_list list = {pending.count, &pending, describe_job, take_result, batch->cache, is_job_needed};
    bool ok = workers_run(team, &list, error);
    free(pending.jobs);
    return ok;
}

job_runner job_runner_of(const ranks *team) {
    return (job_runner){run_batch, team};
}
