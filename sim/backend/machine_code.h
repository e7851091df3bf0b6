/* A kernel as one architecture runs it. Nothing changes it once it is made, so threads may share it. */
#ifndef SIM_BACKEND_MACHINE_CODE_H
#define SIM_BACKEND_MACHINE_CODE_H

#include "backend/issue_info.h"
#include "backend/target.h"
#include "ir/kernel.h"

typedef struct machine_code {
    compile_target target;
    instruction_list instructions;
    issue_info *issue;                        /* for each instruction, and one after the last */
    WF_ARRAY(instruction_work) kinds_of_work; /* few, however long the code */
    WF_ARRAY(ir_constant) constants;
    uint32_t constant_slots, register_slots, local_bytes;
    uint32_t zeroed_slots; /* the first of the register slots, which may be read before they are written */
    uint32_t registers_per_thread; /* the cubin's, or an estimate of what ptxas would allocate */
    uint32_t machine_instructions;
    uint32_t units_used; /* a bit for each execution_unit */

    /* From exec. */
    const struct lane_library *library;
    struct decoded_step *steps; /* for each instruction, and one after the last */
    uint32_t access_count;
    struct machine_code *older; /* of the same kernel */
} machine_code;

/* Fills in code that has only its target. Release it either way. */
bool compile_kernel(const wf_kernel *kernel, machine_code *code, wf_error *error);
void machine_code_release(machine_code *self);

#endif
