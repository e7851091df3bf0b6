/* One simulation, as a value that any thread or machine can carry out. */
#ifndef RUN_TASKS_TASK_H
#define RUN_TASKS_TASK_H

#include "calibrate/tables/sheet.h"
#include "ubench/benchmark.h"

enum { COMMAND_LIMIT_BYTES = 16384 };

/* The folder to run in, and then the last words of a `warpfit run`, each with its final zero. */
typedef struct {
    uint32_t bytes;
    char words[COMMAND_LIMIT_BYTES];
} packed_command;

bool command_add(packed_command *self, const char *word, wf_error *error);

/* A benchmark's point, or else a command. It holds no pointer. */
typedef struct {
    wf_params params;
    uint32_t benchmark; /* its place in all_benchmarks */
    bench_point point;
    bool uses_cache; /* as a search does, which comes back to the same points */
    packed_command command;
} task;

void task_of_point(task *self, const benchmark *bench, const bench_point *point, const wf_params *params);
void task_of_command(task *self, const packed_command *command, const wf_params *params);

/* The bytes of a task that are in use, which is all that has to be sent to another rank. */
static inline size_t task_bytes(const task *self) {
    return offsetof(task, command.words) + self->command.bytes;
}

typedef struct {
    double value;   /* of a point */
    char *launches; /* of a command: the text of its --stats, to be freed */
    wf_error error; /* WF_OK if it worked */
} task_result;

void task_run(const task *self, search_cache *cache, task_result *result);

/* Reads a task_result's launches. Release `launches` whether or not this succeeds. */
bool launches_parse(sheet *launches, const char *text, wf_error *error);

/* command_run.c: runs a command as `warpfit run`, in a process of its own. NULL if it or any of its launches
 * fails. */
char *command_run(const packed_command *command, const wf_params *params, wf_error *error);

#endif
