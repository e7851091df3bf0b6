/* The results that a sweep has so far, in a file that a kill cannot spoil. Each is filed under a digest of
 * all that it depends on, so a changed sweep takes over just what still holds. */
#ifndef RUN_SWEEP_JOURNAL_H
#define RUN_SWEEP_JOURNAL_H

#include "calibrate/outputs.h"
#include "run/tasks/task.h"

typedef struct {
    uint64_t key;
    double result;
    uint64_t text_bytes, check;
} journal_record;

typedef struct {
    journal_record record;
    off_t text_offset;
} journal_entry;

/* All zeros is a journal that keeps nothing. */
typedef struct {
    path_text path;
    FILE *file;
    WF_ARRAY(journal_entry) earlier; /* by key */
} journal;

/* Fails if another sweep has it open. Close it whether or not this succeeds. */
bool journal_open(journal *self, const char *path, wf_error *error);
/* A journal that is spent, or empty, is removed. */
void journal_close(journal *self, bool is_spent);

/* Finds a result of an earlier run. `*launches` is to be freed. */
bool journal_find(const journal *self, uint64_t key, double *result, char **launches);
bool journal_add(journal *self, uint64_t key, const task_result *result, wf_error *error);

#endif
