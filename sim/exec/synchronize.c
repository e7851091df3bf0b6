/* Lanes that wait for others: at a warp-wide instruction for its members, and at a barrier for their block.
 * Lanes that have exited are not waited for. */
#include "exec/paths.h"
#include "exec/suspend.h"
#include "exec/warpgroup.h"

static const ir_instruction *waited_at(const warp_state *self, const warp_path *path) {
    return &self->block->launch->code->instructions.items[path->pc - 1];
}

/* Each lane's value for a warp-wide instruction, in every width that another instruction may ask for, and the
 * rest of the scratch that its handler runs on. */
typedef struct {
    _Alignas(32) uint64_t wide[WARP_LANES];
    uint32_t narrow[WARP_LANES];
    lane_mask predicate;
    _Alignas(32) lane_mask members[WARP_LANES];
    uint64_t results[WARP_LANES];
} offered_values;

static void offer(const warp_state *self, const ir_instruction *sync, lane_mask lanes,
                  offered_values *offered) {
    const void *values = warp_source(self, sync->source[SYNC_VALUE]);
    register_width width = type_width(sync->source_type);
    FOR_EACH_BIT (lane, lanes) {
        uint64_t value = width == WIDTH_64   ? ((const uint64_t *)values)[lane]
                         : width == WIDTH_32 ? ((const uint32_t *)values)[lane]
                                             : *(const lane_mask *)values >> lane & 1;
        offered->members[lane] = self->members[lane];
        offered->wide[lane] = value;
        offered->narrow[lane] = (uint32_t)value;
        offered->predicate |= (lane_mask)(value & 1) << lane;
    }
}

/* Gives the lanes that waited at one instruction their results, from the values of the whole `group`. */
static void give_results(warp_state *self, const warp_path *path, lane_mask group, offered_values *offered) {
    static const size_t by_width[WIDTH_COUNT] = {offsetof(offered_values, predicate),
                                                 offsetof(offered_values, narrow),
                                                 offsetof(offered_values, wide)};
    const ir_instruction *sync = waited_at(self, path);
    decoded_step redirected = self->steps[path->pc - 1];
    step_use_scratch(&redirected, STEP_D, offsetof(offered_values, results));
    step_use_scratch(&redirected, STEP_A, by_width[type_width(sync->source_type)]);
    step_use_scratch(&redirected, STEP_B, offsetof(offered_values, members));
    self->storage[IN_SCRATCH] = (uint8_t *)offered;
    redirected.run(self, &redirected, group);
    self->storage[IN_SCRATCH] = NULL;
    self->library->keep(warp_register(self, sync->dest[0]), offered->results, sync->width, path->lanes);
}

/* The group may wait at several instructions. All get their results now, before any lane can change a value.
 */
static void release_group(warp_state *self, lane_mask group) {
    offered_values offered = {0};
    for (const warp_path *path = self->paths; path < self->paths + self->path_count; path++)
        if (path->lanes & group)
            offer(self, waited_at(self, path), path->lanes & group, &offered);
    for (uint32_t i = self->path_count; i-- > 0;) {
        warp_path released = {self->paths[i].pc, self->paths[i].lanes & group, PATH_RUNNABLE};
        if (!released.lanes || self->paths[i].state != PATH_AT_WARP_SYNC)
            continue;
        if (ir_computes(waited_at(self, &released)))
            give_results(self, &released, group, &offered);
        unpark(self, i, released.lanes);
        park(self, released);
    }
    self->synchronizing &= ~group;
}

/* A group is the lanes that named the same members, and is complete once it holds them all. */
static void release_complete_groups(warp_state *self) {
    for (lane_mask left = self->synchronizing; left;) {
        lane_mask members = self->members[__builtin_ctz(left)] & self->live, group = 0;
        FOR_EACH_BIT (lane, left)
            group |= (lane_mask)((self->members[lane] & self->live) == members) << lane;
        left &= ~group;
        if (!(members & ~group))
            release_group(self, group);
    }
}

void warp_synchronize(warp_state *self, const ir_instruction *sync, lane_mask lanes) {
    const lane_mask *members = warp_source(self, sync->source[SYNC_MEMBERS]);
    lane_mask absent = 0;
    if (lanes != self->live)
        FOR_EACH_BIT (lane, lanes)
            absent |= members[lane] & self->live & ~lanes;
    if (!absent) {
        if (ir_computes(sync))
            warp_run_step(self, self->pc, lanes);
        warp_advance(self);
        return;
    }
    FOR_EACH_BIT (lane, lanes)
        self->members[lane] = members[lane];
    self->synchronizing |= lanes;
    park(self, (warp_path){self->pc + 1, lanes, PATH_AT_WARP_SYNC});
    if (lanes != self->active)
        park(self, (warp_path){self->pc + 1, self->active & ~lanes, PATH_RUNNABLE});
    release_complete_groups(self);
    switch_path(self);
}

/* A warp arrives at a barrier when the last of its lanes does. */
static inline block_warp_mask arrive_if_all_wait(warp_state *self) {
    if (self->active || self->synchronizing || warp_is_suspended(self))
        return 0;
    block_warp_mask waiting = (block_warp_mask)self->awaits_barrier << self->index;
    if (!waiting)
        warp_leave_barrier(self);
    return block_arrive(self->block, self->barrier, self->barrier_warps, waiting);
}

block_warp_mask warp_exit(warp_state *self, lane_mask lanes) {
    if (self->block->launch->kernel->uses_clusters)
        self->block->lanes[self->index].exited |= lanes;
    if (is_converged(self, lanes)) {
        self->live = self->active = 0;
        return block_retire_warp(self->block);
    }
    self->live &= ~lanes;
    leave_all_joins(self, lanes);
    release_complete_groups(self);
    continue_without(self, lanes);
    return self->live ? arrive_if_all_wait(self) : block_retire_warp(self->block);
}

block_warp_mask warp_barrier(warp_state *self, const ir_instruction *barrier, lane_mask lanes) {
    if (lanes == 0) {
        warp_advance(self);
        return 0;
    }
    self->barrier = warp_uniform(self, barrier->source[0], lanes) % BLOCK_BARRIERS;
    self->barrier_warps = (uint32_t)wf_divide_up(warp_uniform(self, barrier->source[1], lanes), WARP_LANES);
    if (barrier->opcode == OP_COMMIT_PRODUCTS) {
        self->barrier = BLOCK_BARRIERS + self->index / WARPGROUP_WARPS;
        self->barrier_warps = WARPGROUP_WARPS;
        warpgroup_commit(self);
    }
    self->awaits_barrier |= barrier->opcode != OP_BARRIER_ARRIVE;
    if (barrier->source[2] != NO_OPERAND) {
        lane_mask yes = *(const lane_mask *)warp_source(self, barrier->source[2]) & lanes;
        self->block->barriers[self->barrier].voters += (uint16_t)__builtin_popcount(lanes);
        self->block->barriers[self->barrier].yes_votes += (uint16_t)__builtin_popcount(yes);
    }
    warp_path waiting = {self->pc + 1, lanes, PATH_AT_BARRIER};
    if (is_converged(self, lanes)) {
        self->paths[self->path_count++] = waiting;
        self->active = 0;
    } else {
        park(self, waiting);
        continue_without(self, lanes);
    }
    return arrive_if_all_wait(self);
}

void warp_leave_barrier(warp_state *self) {
    self->awaits_barrier = false;
    if (is_converged(self, self->paths[0].lanes)) {
        self->path_count = 0;
        activate(self, self->paths[0].pc, self->live);
        return;
    }
    for (uint32_t i = 0; i < self->path_count; i++)
        self->paths[i].state = PATH_RUNNABLE;
    switch_path(self);
}
