#include "calibrate/simulation.h"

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
    job_runner runner;
    progress *shown;
    search_cache *cache;
    const program_list *programs;
    void *memos; /* a tsearch tree */
    failure_handling on_failure;
    size_t simulated;
};

simulation *simulation_create(job_runner runner, const program_list *programs, progress *shown) {
    simulation *self = calloc(1, sizeof *self);
    if (!self || !(self->cache = search_cache_create())) {
        free(self);
        return NULL;
    }
    self->runner = runner;
    self->shown = shown;
    self->programs = programs;
    return self;
}

void simulation_forget(simulation *self) {
    tdestroy(self->memos, free);
    self->memos = NULL;
    search_cache_drop_warm_starts(self->cache);
}

void simulation_free(simulation *self) {
    if (!self)
        return;
    simulation_forget(self);
    search_cache_free(self->cache);
    free(self);
}

void simulation_handle_failures(simulation *self, failure_handling on_failure) {
    self->on_failure = on_failure;
}

size_t simulation_count(const simulation *self) {
    return self->simulated;
}

static bool run_open_jobs(simulation *self, job_batch batch, wf_error *error) {
    batch.programs = self->programs;
    batch.shown = self->shown;
    batch.on_failure = self->on_failure;
    bool ok = self->runner.run(self->runner.context, &batch, error);
    self->simulated += batch.simulated;
    return ok;
}

bool simulation_run(simulation *self, job *jobs, size_t count, wf_error *error) {
    for (size_t i = 0; i < count; i++)
        jobs[i].result = NAN;
    return run_open_jobs(self, (job_batch){.jobs = jobs, .count = count}, error);
}

static memo memo_of(const job *done) {
    memo entry = {.key = {done->benchmark, *done->point, {0}}, .result = done->result};
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        entry.key.params[param] = wf_param_get(done->params, param);
    return entry;
}

static int compare_memos(const void *left, const void *right) {
    return memcmp(left, right, offsetof(memo, result));
}

double simulation_recall(const simulation *self, const job *wanted) {
    memo key = memo_of(wanted);
    memo **node = tfind(&key, &self->memos, compare_memos);
    return node ? (*node)->result : NAN;
}

bool simulation_search(simulation *self, job *jobs, size_t count, job_filter filter, wf_error *error) {
    for (size_t i = 0; i < count; i++)
        jobs[i].result = simulation_recall(self, &jobs[i]);
    job_batch batch = {.jobs = jobs, .count = count, .cache = self->cache, .filter = filter};
    if (!run_open_jobs(self, batch, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (isnan(jobs[i].result))
            continue;
        memo *entry = malloc(sizeof *entry);
        if (!entry)
            return wf_fail_memory(error);
        *entry = memo_of(&jobs[i]);
        memo **kept = tsearch(entry, &self->memos, compare_memos);
        if (!kept || *kept != entry)
            free(entry);
    }
    return true;
}
