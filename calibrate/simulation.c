#include "calibrate/simulation.h"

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
    void *memos; /* a tsearch tree */
    size_t simulated;
};

simulation *simulation_create(unsigned threads, progress *shown) {
    simulation *self = calloc(1, sizeof *self);
    if (!self || !(self->programs = program_cache_create())) {
        free(self);
        return NULL;
    }
    self->threads = threads ? (int)threads : omp_get_num_procs();
    self->shown = shown;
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

/* Runs the jobs whose result is NAN. Of several failures it reports the same one at any thread count. */
static bool run_open_jobs(simulation *self, job *jobs, size_t count, program_cache *programs,
                          wf_error *error) {
    size_t failed_turn = count;
#pragma omp parallel for schedule(dynamic) num_threads(self->threads)
    for (size_t turn = 0; turn < count; turn++) {
        job *next = &jobs[count - 1 - turn]; /* the large points come last, and should start first */
        size_t failed_so_far = 0;
#pragma omp atomic read
        failed_so_far = failed_turn;
        if (!isnan(next->result) || failed_so_far < turn)
            continue;
        wf_error own_error;
        bool ok = benchmark_simulate(next->benchmark, next->point, next->params, programs, &next->result,
                                     &own_error);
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
