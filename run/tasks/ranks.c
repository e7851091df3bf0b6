#include "run/tasks/ranks.h"

#include "run/tasks/processors.h"
#include <dlfcn.h>
#include <limits.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Ranks poll and sleep, since MPI's blocking calls would keep a core busy. */
enum { SHORTEST_POLL_MICROSECONDS = 20, LONGEST_POLL_MICROSECONDS = 1000, DISPATCH_POLL_MICROSECONDS = 200 };

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : -1;
}

/* This process's rank, or -1 if no MPI launcher started it. */
static long launched_rank(void) {
    long rank = -1;
    for (const char *const *name = (const char *[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
         rank < 0 && *name; name++)
        rank = number_in(*name);
    return rank;
}

static bool list_helpers(ranks *self, mpi_world world, uint64_t command_digest, wf_error *error) {
    uint64_t *digests = calloc(2 * (size_t)world.size, sizeof *digests), *threads = digests + world.size;
    if (!digests)
        return wf_fail_memory(error);
    self->link->gather(command_digest, digests);
    self->link->gather(self->threads, threads);
    bool agree = true, ok = true;
    for (int rank = 0; rank < world.size; rank++)
        agree &= digests[rank] == command_digest;
    self->is_helper = agree && world.rank > 0;
    for (int rank = 1; agree && world.rank == 0 && rank < world.size; rank++)
        for (int thread = 0; ok && thread < (int)threads[rank]; thread++)
            ok = WF_PUSH(self->helpers, (mpi_address){rank, thread}) || wf_fail_memory(error);
    if (world.rank == 0 && world.size > 1)
        fprintf(stderr,
                agree ? "warpfit: %d ranks share the simulations\n"
                      : "warpfit: the %d ranks differ in their commands or folders, so each works alone\n",
                world.size);
    free(digests);
    return ok;
}

ranks ranks_alone(unsigned threads) {
    return (ranks){.threads = threads ? threads : usable_processors()};
}

bool ranks_join(ranks *self, const char *module_folder, uint64_t command_digest, unsigned threads,
                wf_error *error) {
    *self = ranks_alone(threads);
    if (launched_rank() < 0) {
        if (number_in("SLURM_STEP_NUM_TASKS") > 1 && number_in("SLURM_PROCID") == 0)
            fputs("warpfit: srun gave its tasks no MPI, so each works alone; add --mpi=pmix\n", stderr);
        return true;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" MPI_LINK_FILE, module_folder);
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!module || !(self->link = dlsym(module, MPI_LINK_SYMBOL))) {
        if (launched_rank() == 0)
            fprintf(
                stderr,
                "warpfit: each rank works alone, since MPI is missing; install it, and build again (%s)\n",
                dlerror());
        return true;
    }
    mpi_world world;
    if (!self->link->start(&world))
        return wf_fail(error, WF_UNSUPPORTED, "this MPI library does not allow threads");
    unsigned quota = cgroup_cpu_quota(""),
             share = WF_MIN((unsigned)world.processors, quota) / (unsigned)world.on_this_machine;
    self->threads = threads ? threads : WF_MIN(self->threads, WF_MAX(share, 1));
    /* Every thread that is announced has to answer. */
    omp_set_dynamic(false);
    self->threads = WF_MIN(self->threads, (unsigned)omp_get_thread_limit());
    return list_helpers(self, world, command_digest, error);
}

/* An empty message lets a helper go. */
void ranks_leave(ranks *self) {
    for (size_t i = 0; i < self->helpers.count; i++)
        self->link->send(self->helpers.items[i], "", 0);
    free(self->helpers.items);
    if (self->link)
        self->link->finish();
}

static task *await_task(const ranks *self, mpi_address root) {
    size_t bytes = 0;
    task *work = NULL;
    for (unsigned sleep_microseconds = SHORTEST_POLL_MICROSECONDS;
         !(work = self->link->try_receive(&root, &bytes)); sleep_microseconds += sleep_microseconds / 8)
        usleep(sleep_microseconds = WF_MIN(sleep_microseconds, LONGEST_POLL_MICROSECONDS));
    if (bytes == 0)
        free(work);
    return bytes ? work : NULL;
}

/* The text of the launches follows the task_result in the same message. */
static void send_result(const ranks *self, mpi_address root, task_result *result) {
    size_t length = result->launches ? strlen(result->launches) : 0;
    char *message = malloc(sizeof *result + length);
    if (!message) {
        wf_error_set(&result->error, WF_SYSTEM, "out of memory");
        self->link->send(root, result, sizeof *result);
        return;
    }
    memcpy(mempcpy(message, result, sizeof *result), length ? result->launches : "", length);
    self->link->send(root, message, sizeof *result + length);
    free(message);
}

void ranks_serve(const ranks *self) {
    search_cache *cache = search_cache_create();
#pragma omp parallel num_threads((int)self->threads)
    {
        mpi_address root = {0, omp_get_thread_num()};
        for (task *work; (work = await_task(self, root)); free(work)) {
            task_result result;
            task_run(work, cache, &result);
            send_result(self, root, &result);
            free(result.launches);
        }
    }
    search_cache_free(cache);
}

void ranks_send(const ranks *self, size_t helper, const task *work) {
    self->link->send(self->helpers.items[helper], work, task_bytes(work));
}

bool ranks_receive(const ranks *self, size_t *helper, task_result *result) {
    mpi_address from = {FROM_ANY, FROM_ANY};
    size_t bytes = 0;
    char *message = self->link->try_receive(&from, &bytes);
    if (!message) {
        usleep(DISPATCH_POLL_MICROSECONDS);
        return false;
    }
    for (*helper = 0; memcmp(&self->helpers.items[*helper], &from, sizeof from) != 0;)
        ++*helper;
    memcpy(result, message, sizeof *result);
    result->launches = memmove(message, message + sizeof *result, bytes - sizeof *result + 1);
    return true;
}
