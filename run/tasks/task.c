#include "run/tasks/task.h"

#include <string.h>

bool command_add(packed_command *self, const char *word, wf_error *error) {
    size_t bytes = strlen(word) + 1;
    if (self->bytes + bytes > COMMAND_LIMIT_BYTES)
        return wf_fail(error, WF_BAD_INPUT, "the command is longer than the limit of %d bytes",
                       COMMAND_LIMIT_BYTES);
    memcpy(self->words + self->bytes, word, bytes);
    self->bytes += (uint32_t)bytes;
    return true;
}

static void start_task(task *self, const wf_params *params) {
    memset(self, 0, offsetof(task, command.words));
    self->params = *params;
}

void task_of_point(task *self, const benchmark *bench, const bench_point *point, const wf_params *params) {
    start_task(self, params);
    self->point = *point;
    while (all_benchmarks[self->benchmark] != bench)
        self->benchmark++;
}

void task_of_command(task *self, const packed_command *command, const wf_params *params) {
    start_task(self, params);
    self->command = *command;
}

void task_run(const task *self, search_cache *cache, task_result *result) {
    *result = (task_result){0};
    wf_error error;
    bool ok = self->command.bytes
                  ? (result->launches = command_run(&self->command, &self->params, &error)) != NULL
                  : benchmark_simulate(all_benchmarks[self->benchmark], &self->point, &self->params,
                                       self->uses_cache ? cache : NULL, &result->value, &error);
    if (!ok)
        result->error = error;
}

static bool is_cycles(const char *name) {
    return strcmp(name, "cycles") == 0;
}

bool launches_parse(sheet *launches, const char *text, wf_error *error) {
    return sheet_parse(launches, text, "the statistics", is_cycles, error);
}
