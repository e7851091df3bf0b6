/* Turns what a warp does into an observer's events, with timing or without. */
#ifndef SIM_EXEC_OBSERVE_H
#define SIM_EXEC_OBSERVE_H

#include "exec/texture.h"

static inline const wf_observer *observer_of(const warp_state *warp) {
    return &warp->block->launch->device->options.observer;
}

/* Whether it wants more than kernels and polls. */
static inline bool observes_warps(const wf_observer *self) {
    return self->block || self->instruction || self->idle || self->access || self->request ||
           self->stale_read;
}

wf_place place_of(const warp_state *warp, const ir_instruction *instruction);

/* Before an instruction executes: tells of its addresses, and starts its event. */
wf_instruction_event observe_start(const warp_state *warp, const ir_instruction *instruction,
                                   lane_mask lanes);
/* After it: tells of it. */
void observe_end(const warp_state *warp, const ir_instruction *instruction, wf_instruction_event *event,
                 bool has_results);

void observe_texels(const warp_state *warp, const ir_instruction *fetch, lane_mask lanes,
                    const texture_footprint *read);

/* The cycle of the next poll, or 0 and an error where the observer stops the device. */
uint64_t observe_poll(const device_state *device, wf_poll state, wf_error *error);

#endif
