/* An instruction decoded for execution, so that running it takes one call and no decisions. */
#ifndef SIM_EXEC_STEP_H
#define SIM_EXEC_STEP_H

#include "ir/instruction.h"

typedef struct warp_state warp_state;
typedef struct decoded_step decoded_step;

/* Does a step for `lanes`, which are not none, and writes no other lane that is live. It leaves the warp's
 * `pc` alone. Only an access returns false: it has then done nothing, and needs the checks of access.h. */
typedef bool (*step_handler)(warp_state *warp, const decoded_step *current, lane_mask lanes);

/* An access's passes through the banks of L1 or of shared memory, where they are called wavefronts. */
typedef struct {
    uint16_t count;
    uint8_t conflicts; /* those beyond what the access's width needs */
    uint8_t deepest;   /* the most that any lanes which go together need */
} bank_passes;

/* A step_handler for a timed access to shared memory. It returns no passes in place of false. */
typedef bank_passes (*shared_handler)(warp_state *warp, const decoded_step *current, lane_mask lanes);

/* Where an operand lies. Scratch is for a handler that runs another on values of its own. */
typedef enum __attribute__((packed)) { IN_REGISTERS, IN_CONSTANTS, IN_SCRATCH, STORAGE_KINDS } storage_kind;

static inline storage_kind storage_of(operand source) {
    return operand_is_register(source) ? IN_REGISTERS : IN_CONSTANTS;
}

/* The result, the first three sources and the guard. */
typedef enum { STEP_D, STEP_A, STEP_B, STEP_C, STEP_GUARD, STEP_OPERANDS } step_operand;

struct decoded_step {
    step_handler run;         /* NULL for what whoever runs the warp carries out by its kind */
    shared_handler run_timed; /* only for a load or a store that names shared memory */
    const ir_instruction *instruction;
    uint32_t offset_bytes[STEP_OPERANDS];
    storage_kind storage[STEP_OPERANDS];
    bool is_guarded;
    lane_mask guard_flip; /* all lanes if the guard is negated */

    /* For functional mode, which counts once for a run of steps that need only their handlers. */
    uint32_t run_length;    /* of the run that starts here */
    uint32_t weight_before; /* of all earlier steps */
    uint32_t access_index;  /* accesses before this one */
};

static inline void step_use_scratch(decoded_step *self, step_operand which, size_t offset_bytes) {
    self->storage[which] = IN_SCRATCH;
    self->offset_bytes[which] = (uint32_t)offset_bytes;
}

#endif
