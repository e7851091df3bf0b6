#ifndef SIM_EXEC_FUNCTIONAL_H
#define SIM_EXEC_FUNCTIONAL_H

#include "exec/launch.h"

/* Runs a launch with the same handlers as the timed SMs, and no timing. Blocks run one after another, and up
 * to `resident_blocks` side by side once one of them spins. Only the counts of blocks and instructions are
 * kept. */
bool run_functionally(const launch *running, uint64_t resident_blocks, wf_counters *counters,
                      wf_error *error);

#endif
