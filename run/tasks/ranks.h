/* The processes of one mpirun or srun. The first carries out the command, and the others only simulate for
 * it. */
#ifndef RUN_TASKS_RANKS_H
#define RUN_TASKS_RANKS_H

#include "run/tasks/mpi_link.h"
#include "run/tasks/task.h"

typedef struct {
    const mpi_link *link;
    unsigned threads; /* of this rank */
    bool is_helper;
    WF_ARRAY(mpi_address) helpers; /* of the first rank */
} ranks;

/* `threads` is 0 for all cores. */
ranks ranks_alone(unsigned threads);

/* `threads` is 0 for this rank's share of the cores. Ranks whose `command_digest`s differ each work alone.
 * Leave whether or not this succeeds. */
bool ranks_join(ranks *self, const char *module_folder, uint64_t command_digest, unsigned threads,
                wf_error *error);
void ranks_leave(ranks *self);

/* For a helper: runs tasks until the first rank leaves. */
void ranks_serve(const ranks *self);

/* For the first rank. The second waits briefly for an answer, and is false if none came. */
void ranks_send(const ranks *self, size_t helper, const task *work);
bool ranks_receive(const ranks *self, size_t *helper, task_result *result);

#endif
