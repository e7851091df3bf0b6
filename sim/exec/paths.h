/* How warp.c lets the files that make lanes wait stop them and choose the next. */
#ifndef SIM_EXEC_PATHS_H
#define SIM_EXEC_PATHS_H

#include "exec/warp.h"

/* Adds lanes to those that are not running, merging them with any in the same place and state. */
void park(warp_state *self, warp_path path);
/* Takes lanes out of a path, and drops the path if none are left. */
void unpark(warp_state *self, uint32_t index, lane_mask lanes);

/* Chooses the next lanes to run, once all the active ones have been parked or have exited. */
void switch_path(warp_state *self);
/* The same where only `lanes` have; the other active lanes go on to the next instruction. */
void continue_without(warp_state *self, lane_mask lanes);

/* Joins stop waiting for these lanes. */
void leave_all_joins(warp_state *self, lane_mask lanes);

#endif
