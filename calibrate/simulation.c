#include "calibrate/simulation.h"

#include "run/tasks/program_rows.h"
#include "run/tasks/workers.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    struct {
        const benchmark *benchmark;
        bench_point point;
        double params[WF_PARAM_COUNT];
    } key;
    double result;
} memo;

struct simulation {
    const ranks *team;
    progress *shown;
    program_cache *programs;
    const program_list *commands;
    void *memos; /* a tsearch tree */
    size_t simulated;
};

simulation *simulation_create(const ranks *team, const program_list *programs, progress *shown) {
    simulation *self = calloc(1, sizeof *self);
    if (!self || !(self->programs = program_cache_create())) {
        free(self);
        return NULL;
    }
    self->team = team;
    self->shown = shown;
    self->commands = programs;
    return self;
}

void simulation_free(simulation *self) {
    if (!self)
        return;
    program_cache_free(self->programs);
    tdestroy(self->memos, free);
    free(self);
}

size_t simulation_count(const simulation *self) {
    return self->simulated;
}

static const program_row *program_of(const simulation *self, const job *own) {
    return own->benchmark == &kernels_benchmark ? &self->commands->items[(size_t)own->point->values[0]]
                                                : NULL;
}

static bool share_a_run(const simulation *self, const job *a, const job *b) {
    return a->params == b->params && program_of(self, b) &&
           same_command(program_of(self, a), program_of(self, b));
}

/* The jobs that have no result, and that no earlier one will answer. */
static size_t list_open_jobs(const simulation *self, job *jobs, size_t count, job **open) {
    size_t listed = 0;
    for (job *next = jobs; next < jobs + count; next++) {
        bool is_open = isnan(next->result);
        for (size_t i = 0; is_open && program_of(self, next) && i < listed; i++)
            is_open = !share_a_run(self, next, open[i]);
        if (is_open)
            open[listed++] = next;
    }
    return listed;
}

typedef struct {
    simulation *owner;
    job **open, *end; /* the second is past all jobs */
    size_t count;
    bool is_search;
} batch;

/* The large points come last, and should start first. */
static job *job_at(const batch *self, size_t turn) {
    return self->open[self->count - 1 - turn];
}

static bool describe(void *context, size_t turn, task *next, wf_error *error) {
    const batch *self = context;
    const job *wanted = job_at(self, turn);
    const program_row *row = program_of(self->owner, wanted);
    packed_command command;
    if (row && !command_of_row(&command, row, error))
        return false;
    if (row)
        task_of_command(next, &command, wanted->params);
    else
        task_of_point(next, wanted->benchmark, wanted->point, wanted->params);
    next->keeps_kernels = self->is_search;
    return true;
}

/* One run answers every job about its kernels. */
static bool take_launches(const batch *self, job *first, const char *text, wf_error *error) {
    sheet launches;
    bool ok = launches_parse(&launches, text, error);
    for (job *next = first; ok && next < self->end; next++)
        ok = !share_a_run(self->owner, first, next) ||
             program_cycles(program_of(self->owner, next), &launches, &next->result, error);
    sheet_release(&launches);
    return ok;
}

static bool take(void *context, size_t turn, answer *reply, wf_error *error) {
    const batch *self = context;
    job *done = job_at(self, turn);
    const program_row *row = program_of(self->owner, done);
    self->owner->simulated++;
    progress_tick(self->owner->shown);
    if (reply->error.status != WF_OK) {
        *error = reply->error;
        return row && wf_fail_at(error, "%s:%u: ", row->path, row->line);
    }
    done->result = reply->result;
    return !row || take_launches(self, done, reply->launches, error);
}

/* Runs the jobs whose result is NAN. */
static bool run_open_jobs(simulation *self, job *jobs, size_t job_count, bool is_search, wf_error *error) {
    batch open = {self, calloc(job_count + 1, sizeof(job *)), jobs + job_count, 0, is_search};
    if (!open.open)
        return wf_fail_memory(error);
    open.count = list_open_jobs(self, jobs, job_count, open.open);
    bool ok = workers_run(self->team, &(task_list){open.count, &open, describe, take, self->programs}, error);
    free(open.open);
    return ok;
}

bool simulation_run(simulation *self, job *jobs, size_t count, wf_error *error) {
    for (size_t i = 0; i < count; i++)
        jobs[i].result = NAN;
    return run_open_jobs(self, jobs, count, false, error);
}

static memo memo_of(const job *done) {
    memo made = {.key = {done->benchmark, *done->point, {0}}, .result = done->result};
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        made.key.params[param] = wf_param_get(done->params, param);
    return made;
}

static int compare_memos(const void *a, const void *b) {
    return memcmp(a, b, offsetof(memo, result));
}

bool simulation_search(simulation *self, job *jobs, size_t count, wf_error *error) {
    for (size_t i = 0; i < count; i++) {
        memo wanted = memo_of(&jobs[i]);
        memo **found = tfind(&wanted, &self->memos, compare_memos);
        jobs[i].result = found ? (*found)->result : NAN;
    }
    if (!run_open_jobs(self, jobs, count, true, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        memo *made = malloc(sizeof *made);
        if (!made)
            return wf_fail_memory(error);
        *made = memo_of(&jobs[i]);
        memo **kept = tsearch(made, &self->memos, compare_memos);
        if (!kept || *kept != made)
            free(made);
    }
    return true;
}
