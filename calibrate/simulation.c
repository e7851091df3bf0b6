#include "calibrate/simulation.h"

#include "calibrate/program_run.h"

#include <math.h>
#include <omp.h>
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
    int threads;
    progress *shown;
    program_cache *programs;
    const program_list *commands;
    void *memos; /* a tsearch tree */
    size_t simulated;
};

simulation *simulation_create(unsigned threads, const program_list *programs, progress *shown) {
    simulation *self = calloc(1, sizeof *self);
    if (!self || !(self->programs = program_cache_create())) {
        free(self);
        return NULL;
    }
    self->threads = threads ? (int)threads : omp_get_num_procs();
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

/* One run answers every job about its kernels. */
static bool run_program(const simulation *self, job *first, const job *end, wf_error *error) {
    sheet launches;
    bool ok = program_run(program_of(self, first), first->params, &launches, error);
    for (job *next = first; ok && next < end; next++)
        ok = !share_a_run(self, first, next) ||
             program_cycles(program_of(self, next), &launches, &next->result, error);
    sheet_release(&launches);
    return ok;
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

/* Runs the jobs whose result is NAN. Of several failures it reports the same one at any thread count. */
static bool run_open_jobs(simulation *self, job *jobs, size_t job_count, program_cache *programs,
                          wf_error *error) {
    job **open = calloc(job_count + 1, sizeof(job *));
    if (!open)
        return wf_fail_memory(error);
    size_t count = list_open_jobs(self, jobs, job_count, open), failed_turn = count;
#pragma omp parallel for schedule(dynamic) num_threads(self->threads)
    for (size_t turn = 0; turn < count; turn++) {
        job *next = open[count - 1 - turn]; /* the large points come last, and should start first */
        size_t failed_so_far = 0;
#pragma omp atomic read
        failed_so_far = failed_turn;
        if (failed_so_far < turn)
            continue;
        wf_error own_error;
        bool ok = program_of(self, next) ? run_program(self, next, jobs + job_count, &own_error)
                                         : benchmark_simulate(next->benchmark, next->point, next->params,
                                                              programs, &next->result, &own_error);
#pragma omp critical(simulation)
        {
            if (!ok && turn < failed_turn) {
#pragma omp atomic write
                failed_turn = turn;
                *error = own_error;
            }
            self->simulated++;
            progress_tick(self->shown);
        }
    }
    free(open);
    return failed_turn == count;
}

bool simulation_run(simulation *self, job *jobs, size_t count, wf_error *error) {
    for (size_t i = 0; i < count; i++)
        jobs[i].result = NAN;
    return run_open_jobs(self, jobs, count, NULL, error);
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
    if (!run_open_jobs(self, jobs, count, self->programs, error))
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
