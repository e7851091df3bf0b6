/* Divergence. Parted lanes wait for each other at the branch's post-dominator, but never for ever: when no
 * other lane can run, or the running ones only spin, those at a join go on alone. */
#include "exec/warp.h"

#include <string.h>

/* Turns of a polling loop, with no lane leaving it, after which the other lanes get to run. */
enum { SPIN_LIMIT = 32 };

size_t warp_storage_bytes(const wf_kernel *kernel) {
    return (size_t)(kernel->register_slots + kernel->scratch_slots) * SLOT_BYTES +
           (size_t)kernel->local_bytes * WARP_LANES;
}

static warp_join *innermost_join(warp *self, lane_mask lanes) {
    for (uint32_t i = self->join_count; i-- > 0;)
        if (self->joins[i].expected & lanes)
            return &self->joins[i];
    return NULL;
}

static void run_lanes(warp *self, uint32_t pc, lane_mask lanes) {
    const warp_join *join = innermost_join(self, lanes);
    self->pc = pc;
    self->join_pc = join ? join->pc : NO_PC;
    self->active = lanes;
    self->active_count = (uint32_t)__builtin_popcount(lanes);
    self->spins = 0;
}

void warp_start(warp *self, block *owner, uint32_t index, uint8_t *storage) {
    const launch *parent = owner->launch;
    uint32_t threads = WF_MIN(parent->block_threads - index * WARP_LANES, WARP_LANES);
    memset(storage, 0, (size_t)parent->kernel->register_slots * SLOT_BYTES);
    self->storage[0] = storage;
    self->storage[1] = parent->constants;
    self->scratch = storage + (size_t)parent->kernel->register_slots * SLOT_BYTES;
    self->local = self->scratch + (size_t)parent->kernel->scratch_slots * SLOT_BYTES;
    self->offering = self->exchanged = 0;
    self->library = parent->kernel->library;
    self->block = owner;
    self->index = index;
    self->live = ALL_LANES >> (WARP_LANES - threads);
    self->polled = false;
    self->path_count = self->join_count = 0;
    run_lanes(self, 0, self->live);
}

static void park(warp *self, warp_path path) {
    for (uint32_t i = 0; i < self->path_count; i++) {
        warp_path *other = &self->paths[i];
        if (other->pc == path.pc && other->state == path.state) {
            other->lanes |= path.lanes;
            return;
        }
    }
    self->paths[self->path_count++] = path;
}

static void resume_path(warp *self, uint32_t index) {
    warp_path path = self->paths[index];
    memmove(&self->paths[index], &self->paths[index + 1], (--self->path_count - index) * sizeof path);
    run_lanes(self, path.pc, path.lanes);
}

/* Takes `lanes` out of all joins from `first` inwards, and drops those left empty. */
static void leave_joins(warp *self, uint32_t first, lane_mask lanes) {
    uint32_t kept = first;
    for (uint32_t i = first; i < self->join_count; i++)
        if (self->joins[i].expected &= ~lanes)
            self->joins[kept++] = self->joins[i];
    self->join_count = kept;
}

static bool resume_join(warp *self, bool even_if_incomplete) {
    for (uint32_t i = self->join_count; i-- > 0;) {
        warp_join join = self->joins[i];
        if (join.arrived && (even_if_incomplete || join.arrived == join.expected)) {
            self->joins[i].arrived = 0;
            leave_joins(self, i, join.arrived);
            run_lanes(self, join.pc, join.arrived);
            return true;
        }
    }
    return false;
}

static bool resume_newest(warp *self, unsigned state) {
    for (uint32_t i = self->path_count; i-- > 0;) {
        if (self->paths[i].state == state) {
            resume_path(self, i);
            return true;
        }
    }
    return false;
}

/* Lanes at a warp-wide wait go on last, once the others have reached one too. */
static void resume_any(warp *self) {
    if (resume_join(self, false) || resume_newest(self, PATH_RUNNABLE) || resume_join(self, true))
        return;
    if (!resume_newest(self, PATH_AT_WARP_SYNC))
        return;
    for (uint32_t i = 0; i < self->path_count; i++)
        if (self->paths[i].state == PATH_AT_WARP_SYNC)
            self->paths[i].state = PATH_RUNNABLE;
    memcpy(self->exchanges, self->offers, sizeof self->offers);
    self->exchanged = self->offering;
    self->offering = 0;
}

static void stop_running(warp *self) {
    self->active = 0;
    self->join_pc = NO_PC;
}

void warp_reach_join(warp *self) {
    while (self->active && self->pc == self->join_pc) {
        warp_join *join = innermost_join(self, self->active);
        join->expected |= self->active;
        join->arrived |= self->active;
        stop_running(self);
        resume_any(self);
    }
}

static void switch_path(warp *self) {
    stop_running(self);
    resume_any(self);
    warp_reach_join(self);
}

/* The spinning lanes go to the back of the queue. */
static void yield(warp *self) {
    warp_path spinning = {self->pc, self->active, PATH_RUNNABLE};
    self->spins = 0;
    if (!resume_join(self, true) && !resume_newest(self, PATH_RUNNABLE))
        return;
    memmove(&self->paths[1], &self->paths[0], self->path_count++ * sizeof spinning);
    self->paths[0] = spinning;
}

static void diverge(warp *self, const instruction *branch, lane_mask taken) {
    if (branch->join != NO_PC && branch->join != self->join_pc && self->join_count < WARP_LANES)
        self->joins[self->join_count++] = (warp_join){branch->join, self->active, 0};
    warp_path first = {self->pc + 1, self->active & ~taken, PATH_RUNNABLE};
    warp_path second = {branch->target, taken, PATH_RUNNABLE};
    /* Lanes that are at the join already go first, which takes no instruction. */
    bool swap = second.pc == branch->join;
    park(self, swap ? first : second);
    run_lanes(self, swap ? second.pc : first.pc, swap ? second.lanes : first.lanes);
}

void warp_branch(warp *self, const instruction *branch, lane_mask taken) {
    if (taken == 0) {
        self->pc++;
    } else if (taken != self->active) {
        diverge(self, branch, taken);
    } else {
        bool spinning = self->polled && branch->target <= self->pc;
        self->pc = branch->target;
        if (spinning && self->active != self->live && ++self->spins >= SPIN_LIMIT)
            yield(self);
        self->polled &= !spinning;
    }
    warp_reach_join(self);
}

/* Takes `lanes` out of the running ones, and moves the rest on. */
static void continue_without(warp *self, lane_mask lanes) {
    if (lanes == self->active) {
        switch_path(self);
    } else {
        run_lanes(self, self->pc + 1, self->active & ~lanes);
        warp_reach_join(self);
    }
}

/* A warp arrives at a barrier when the last of its lanes does. */
static block_warp_mask arrive_if_all_wait(warp *self) {
    if (self->active)
        return 0;
    return block_arrive(self->block, self->barrier, self->barrier_warps, 1U << self->index);
}

block_warp_mask warp_exit(warp *self, lane_mask lanes) {
    self->live &= ~lanes;
    leave_joins(self, 0, lanes);
    continue_without(self, lanes);
    return self->live ? arrive_if_all_wait(self) : block_retire_warp(self->block);
}

block_warp_mask warp_barrier(warp *self, const instruction *barrier, lane_mask lanes) {
    if (lanes == 0) {
        warp_advance(self);
        return 0;
    }
    uint32_t index = warp_uniform(self, barrier->source[0], lanes) % BLOCK_BARRIERS;
    uint32_t warps = (uint32_t)wf_divide_up(warp_uniform(self, barrier->source[1], lanes), WARP_LANES);
    if (barrier->flags & FLAG_NO_WAIT) {
        warp_advance(self);
        return block_arrive(self->block, index, warps, 0);
    }
    lane_mask yes = *(const lane_mask *)warp_source(self, barrier->source[2]) & lanes;
    if (barrier->source[2] != NO_OPERAND) {
        self->block->barriers[index].voters += (uint16_t)__builtin_popcount(lanes);
        self->block->barriers[index].yes_votes += (uint16_t)__builtin_popcount(yes);
    }
    self->barrier = index;
    self->barrier_warps = warps;
    park(self, (warp_path){self->pc + 1, lanes, PATH_AT_BARRIER});
    continue_without(self, lanes);
    return arrive_if_all_wait(self);
}

void warp_leave_barrier(warp *self) {
    for (uint32_t i = 0; i < self->path_count; i++)
        self->paths[i].state = PATH_RUNNABLE;
    switch_path(self);
}

static void offer(warp *self, const instruction *sync, lane_mask lanes) {
    const uint32_t *values = warp_source(self, sync->source[1]);
    FOR_EACH_BIT (lane, lanes)
        self->offers[lane] = sync->width == WIDTH_PREDICATE ? *values >> lane & 1 : values[lane];
    self->offering |= lanes;
}

void warp_synchronize(warp *self, const instruction *sync, lane_mask lanes) {
    lane_mask members = 0;
    if (self->active != self->live)
        FOR_EACH_BIT (lane, lanes)
            members |= ((const lane_mask *)warp_source(self, sync->source[0]))[lane];
    members &= self->live;
    if (!(members & ~self->active)) {
        self->exchanged = self->active == self->live ? 0 : self->exchanged;
        warp_advance(self);
        return;
    }
    if (sync->source[1] != NO_OPERAND)
        offer(self, sync, lanes);
    park(self, (warp_path){self->pc + 1, self->active, PATH_AT_WARP_SYNC});
    for (warp_path *path = self->paths; path < self->paths + self->path_count; path++) {
        if (path->pc == self->pc + 1 && path->state == PATH_AT_WARP_SYNC && !(members & ~path->lanes)) {
            path->state = PATH_RUNNABLE;
            self->offering &= ~path->lanes;
        }
    }
    switch_path(self);
}
