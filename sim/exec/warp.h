/* A warp's registers and the places of its lanes in the code. It knows no time. */
#ifndef SIM_EXEC_WARP_H
#define SIM_EXEC_WARP_H

#include "exec/lanes/library.h"
#include "exec/launch.h"

/* Lanes that are not running now. */
typedef struct {
    uint32_t pc;
    lane_mask lanes;
    enum { PATH_RUNNABLE, PATH_AT_BARRIER, PATH_AT_WARP_SYNC, PATH_SUSPENDED } state;
} warp_path;

/* Where the lanes that a branch parted wait for each other. */
typedef struct {
    uint32_t pc;
    lane_mask expected, arrived;
} warp_join;

/* Fairness. Lanes, and without timing also warps, take turns, which are measured in backward branches. One
 * that follows a look at what other threads may change counts for more, as that is how threads wait. */
enum { TURN_EFFORT = 1 << 17, POLLING_EFFORT = TURN_EFFORT / 16 };

/* In each round of turns, every lane that can run gets to. */
typedef struct {
    uint32_t effort;       /* spent in this turn */
    lane_mask unserved;    /* have not run in this round */
    lane_mask have_joined; /* have waited at a join since the last handover */
} lane_turn;

/* Groups of wgmma that a warp tells apart. That of age 0 is not yet committed. */
enum { PRODUCT_GROUPS = 8 };

struct warp_state {
    /* What most instructions need comes first, in one line of the host's cache. */
    uint8_t *storage[STORAGE_KINDS];
    const decoded_step *steps; /* by pc */
    block *block;
    uint32_t pc, join_pc;
    lane_mask active; /* none when every live lane waits */
    lane_mask live;
    uint32_t active_count;
    bool has_polled;     /* since its last backward branch */
    bool awaits_barrier; /* else its lanes at a barrier only arrive at it */

    const lane_library *library;
    uint32_t index;                  /* in its block */
    uint32_t slot;                   /* in its SM */
    uint32_t barrier, barrier_warps; /* of the lanes at a barrier */
    lane_turn turn;
    lane_mask synchronizing; /* the lanes that wait at a warp-wide instruction */
    uint32_t path_count, join_count;
    /* These have room for WARP_LANES each, in the warp's storage. */
    warp_path *paths;
    warp_join *joins;
    lane_mask *members; /* whom each synchronizing lane waits for */
    uint8_t *local;
    uint8_t *grown_local; /* `local`, once the stack has outgrown the warp's storage */
    uint32_t local_bytes; /* of each lane */
    uint32_t timeouts;    /* of its sleeps, since one last had no need to */
    uint32_t running_accumulators[PRODUCT_GROUPS]; /* by the age of their group; see warpgroup_shape */
};

/* The bytes that warp_start needs; a multiple of SLOT_BYTES. */
size_t warp_storage_bytes(const machine_code *code);

/* The PTX instructions that an OP_COUNT_GUARDED stands for are those that a branch would have let run. */
static inline void count_guarded(wf_counters *counters, const ir_instruction *instruction, lane_mask lanes) {
    counters->warp_instructions += lanes ? instruction->guarded_weight : 0;
    counters->thread_instructions +=
        (uint64_t)instruction->guarded_weight * (uint32_t)__builtin_popcount(lanes);
}
void warp_start(warp_state *self, block *owner, uint32_t index, uint8_t *storage);
/* A warp starts as zeros, may be started again and again, and is released once. */
void warp_release(warp_state *self);

/* The first multiple of SLOT_BYTES in an allocation that has so many to spare. */
static inline uint8_t *aligned_to_slot(void *memory) {
    return (uint8_t *)memory + -(uintptr_t)memory % SLOT_BYTES;
}

static inline void *warp_register(const warp_state *self, operand slot) {
    return self->storage[IN_REGISTERS] + (size_t)slot * SLOT_BYTES;
}

static inline const void *warp_source(const warp_state *self, operand slot) {
    return self->storage[storage_of(slot)] + (size_t)(slot & ~CONSTANT_BIT) * SLOT_BYTES;
}

/* A 32-bit source that is the same in all of `lanes`. */
static inline uint32_t warp_uniform(const warp_state *self, operand slot, lane_mask lanes) {
    return ((const uint32_t *)warp_source(self, slot))[__builtin_ctz(lanes)];
}

/* Of a KIND_SLEEP instruction; PTX caps it at a millisecond. */
static inline uint64_t warp_sleep_cycles(const warp_state *self, const ir_instruction *sleep,
                                         lane_mask lanes) {
    uint32_t nanoseconds = lanes ? warp_uniform(self, sleep->source[0], lanes) : 0;
    return (uint64_t)(WF_MIN(nanoseconds, 1000000) * self->block->launch->params->gpu_core_clock_mhz / 1000);
}

/* Call for every instruction that neither computes nor branches. */
static inline void warp_note_polling(warp_state *self, const ir_instruction *instruction) {
    self->has_polled |= instruction->polls;
}

static inline void *step_place(const warp_state *self, const decoded_step *current, step_operand which) {
    return self->storage[current->storage[which]] + current->offset_bytes[which];
}

/* Those of `lanes` whose guard holds. */
static inline lane_mask step_lanes(const warp_state *self, const decoded_step *current, lane_mask lanes) {
    return current->is_guarded
               ? lanes & (*(const lane_mask *)step_place(self, current, STEP_GUARD) ^ current->guard_flip)
               : lanes;
}

/* For a step that computes. The whole warp runs a KIND_MATRIX one, whose handler writes a range of registers.
 */
static inline void warp_run_step(warp_state *self, uint32_t pc, lane_mask lanes) {
    if (lanes)
        self->steps[pc].run(self, &self->steps[pc], lanes);
}

/* Moves `pc` on over unguarded steps that only compute, and returns the step that it has come to. */
static inline const decoded_step *warp_compute_until(warp_state *self, uint32_t end_pc) {
    const decoded_step *current = &self->steps[self->pc], *end = &self->steps[end_pc];
    for (self->pc = end_pc; current < end; current++)
        current->run(self, current, self->active);
    return end;
}

/* Each function below finishes the instruction at `pc`, and leaves the next lanes to run in `active`. */

void warp_reach_join(warp_state *self);

static inline void warp_advance(warp_state *self) {
    if (++self->pc == self->join_pc)
        warp_reach_join(self);
}

/* The rarer parts of warp_branch. */
void warp_diverge(warp_state *self, const ir_instruction *branch, lane_mask taken);
void warp_end_turn(warp_state *self);

/* Returns how much of a turn the branch used up. */
static inline uint32_t warp_branch(warp_state *self, const ir_instruction *branch, lane_mask taken) {
    uint32_t effort = 0;
    if (taken && branch->target <= self->pc) {
        effort = self->has_polled ? POLLING_EFFORT : 1;
        self->has_polled = false;
    }
    if (taken == 0)
        self->pc++;
    else if (taken == self->active)
        self->pc = branch->target;
    else
        warp_diverge(self, branch, taken);
    if (self->active != self->live && (self->turn.effort += effort) >= TURN_EFFORT)
        warp_end_turn(self);
    if (self->pc == self->join_pc)
        warp_reach_join(self);
    return effort;
}

/* synchronize.c. These two return the warps of the block that can run again, to be passed to
 * warp_leave_barrier. */
block_warp_mask warp_exit(warp_state *self, lane_mask lanes);
block_warp_mask warp_barrier(warp_state *self, const ir_instruction *barrier, lane_mask lanes);
void warp_leave_barrier(warp_state *self);

void warp_synchronize(warp_state *self, const ir_instruction *sync, lane_mask lanes);

#endif
