/* Divergence. Parted lanes wait for each other at the branch's post-dominator, but never for ever: those at a
 * join go on alone when no others can run, or when it is their turn. */
#include "exec/paths.h"
#include "exec/suspend.h"

#include <stdlib.h>
#include <string.h>

/* Seldom used beyond the first entries, so it is kept apart from the rest of a warp's state. */
typedef struct {
    warp_path paths[WARP_LANES];
    warp_join joins[WARP_LANES];
    lane_mask members[WARP_LANES];
} parted_lanes;
_Static_assert(sizeof(parted_lanes) % SLOT_BYTES == 0, "what follows it is aligned");

size_t warp_storage_bytes(const machine_code *code) {
    return (size_t)code->register_slots * SLOT_BYTES + sizeof(parted_lanes) +
           (size_t)code->local_bytes * WARP_LANES;
}

static warp_join *innermost_join(warp_state *self, lane_mask lanes) {
    for (uint32_t i = self->join_count; i-- > 0;)
        if (self->joins[i].expected & lanes)
            return &self->joins[i];
    return NULL;
}

static void run_lanes(warp_state *self, uint32_t pc, lane_mask lanes) {
    const warp_join *join = innermost_join(self, lanes);
    activate(self, pc, lanes);
    self->join_pc = join ? join->pc : NO_PC;
}

void warp_start(warp_state *self, block *owner, uint32_t index, uint8_t *storage) {
    const launch *parent = owner->launch;
    uint32_t threads = WF_MIN(parent->block_threads - index * WARP_LANES, WARP_LANES);
    memset(storage + RESERVED_SLOTS * SLOT_BYTES, 0,
           (size_t)(parent->code->zeroed_slots - RESERVED_SLOTS) * SLOT_BYTES);
    self->storage[IN_REGISTERS] = storage;
    self->storage[IN_CONSTANTS] = parent->constants;
    parted_lanes *parted = warp_register(self, parent->code->register_slots);
    self->paths = parted->paths;
    self->joins = parted->joins;
    self->members = parted->members;
    self->local = (uint8_t *)(parted + 1);
    self->local_bytes = parent->code->local_bytes;
    if (self->grown_local)
        warp_release(self);
    self->steps = parent->code->steps;
    self->library = parent->code->library;
    self->block = owner;
    self->index = index;
    self->live = ALL_LANES >> (WARP_LANES - threads);
    self->has_polled = self->awaits_barrier = false;
    self->synchronizing = 0;
    self->path_count = self->join_count = self->timeouts = 0;
    memset(self->running_accumulators, 0, sizeof self->running_accumulators);
    run_lanes(self, 0, self->live);
}

void warp_release(warp_state *self) {
    free(self->grown_local);
    self->grown_local = NULL;
}

static bool merge_into_path(warp_state *self, warp_path path) {
    for (warp_path *other = self->paths; other < self->paths + self->path_count; other++) {
        if (other->pc == path.pc && other->state == path.state) {
            other->lanes |= path.lanes;
            return true;
        }
    }
    return false;
}

void park(warp_state *self, warp_path path) {
    if (!merge_into_path(self, path))
        self->paths[self->path_count++] = path;
}

void unpark(warp_state *self, uint32_t index, lane_mask lanes) {
    warp_path *path = &self->paths[index];
    if (!(path->lanes &= ~lanes))
        memmove(path, path + 1, (--self->path_count - index) * sizeof *path);
}

/* Takes `lanes` out of all joins from `first` inwards, and drops those left empty. */
static void leave_joins(warp_state *self, uint32_t first, lane_mask lanes) {
    uint32_t kept = first;
    for (uint32_t i = first; i < self->join_count; i++)
        if (self->joins[i].expected &= ~lanes)
            self->joins[kept++] = self->joins[i];
    self->join_count = kept;
}

void leave_all_joins(warp_state *self, lane_mask lanes) {
    leave_joins(self, 0, lanes);
}

/* Runs the innermost join that is complete, or at which one of the `impatient` lanes waits. */
static bool resume_join(warp_state *self, lane_mask impatient) {
    for (uint32_t i = self->join_count; i-- > 0;) {
        warp_join join = self->joins[i];
        if (join.arrived == join.expected || join.arrived & impatient) {
            self->joins[i].arrived = 0;
            leave_joins(self, i, join.arrived);
            run_lanes(self, join.pc, join.arrived);
            return true;
        }
    }
    return false;
}

/* Runs the newest runnable path that has one of the `wanted` lanes. */
static bool resume_path(warp_state *self, lane_mask wanted) {
    for (uint32_t i = self->path_count; i-- > 0;) {
        warp_path path = self->paths[i];
        if (path.state == PATH_RUNNABLE && path.lanes & wanted) {
            unpark(self, i, path.lanes);
            run_lanes(self, path.pc, path.lanes);
            return true;
        }
    }
    return false;
}

/* Lanes that only sleep will wake, so a join goes on waiting for them. */
static void resume_any(warp_state *self) {
    if (resume_join(self, 0) || resume_path(self, ALL_LANES) ||
        (!warp_is_suspended(self) && resume_join(self, ALL_LANES)))
        return;
    self->active = 0;
    self->join_pc = NO_PC;
}

void warp_reach_join(warp_state *self) {
    while (self->active && self->pc == self->join_pc) {
        warp_join *join = innermost_join(self, self->active);
        join->expected |= self->active;
        join->arrived |= self->active;
        /* A loop that lanes keep leaving will end, so it is not cut short. */
        if (self->active & ~self->turn.have_joined)
            self->turn.effort = 0;
        self->turn.have_joined |= self->active;
        resume_any(self);
    }
}

void switch_path(warp_state *self) {
    resume_any(self);
    warp_reach_join(self);
}

void continue_without(warp_state *self, lane_mask lanes) {
    if (lanes == self->active) {
        switch_path(self);
    } else {
        run_lanes(self, self->pc + 1, self->active & ~lanes);
        warp_reach_join(self);
    }
}

/* Hands over to lanes that have not run in this round. If none of those can run, a new round begins. */
void warp_end_turn(warp_state *self) {
    warp_path interrupted = {self->pc, self->active, PATH_RUNNABLE};
    self->turn.effort = 0;
    if (!resume_path(self, self->turn.unserved) && !resume_join(self, self->turn.unserved)) {
        self->turn.unserved = self->live & ~self->active;
        return;
    }
    self->turn.have_joined = 0;
    if (merge_into_path(self, interrupted))
        return;
    memmove(&self->paths[1], &self->paths[0], self->path_count++ * sizeof interrupted);
    self->paths[0] = interrupted;
}

void warp_diverge(warp_state *self, const ir_instruction *branch, lane_mask taken) {
    if (branch->join != NO_PC && branch->join != self->join_pc && self->join_count < WARP_LANES)
        self->joins[self->join_count++] = (warp_join){branch->join, self->active, 0};
    warp_path first = {self->pc + 1, self->active & ~taken, PATH_RUNNABLE};
    warp_path second = {branch->target, taken, PATH_RUNNABLE};
    /* Lanes that are at the join already go first, which takes no instruction. */
    bool swap = second.pc == branch->join;
    park(self, swap ? first : second);
    run_lanes(self, swap ? second.pc : first.pc, swap ? second.lanes : first.lanes);
}
