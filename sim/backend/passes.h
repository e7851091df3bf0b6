/* The passes, in the order in which they run. Each is false only if memory runs out. */
#ifndef SIM_BACKEND_PASSES_H
#define SIM_BACKEND_PASSES_H

#include "ir/kernel.h"

/* Sets each branch's join to its post-dominator. */
bool find_joins(ir_program *program);

/* Removes the copies that ptxas would, and moves their weight to a neighbour. */
bool fold_copies(ir_program *program);

/* The most 32-bit registers live at once. */
bool count_live_registers(const ir_program *program, uint32_t *registers);

/* Within each block, puts what does not depend on a load before what does. */
bool hoist_loads(ir_program *program);

/* Replaces virtual registers by slots, which those that are never live together share. */
bool assign_slots(ir_program *program, uint32_t *slot_count);

/* Puts the blocks one after another as the kernel's code, and gives each instruction its issue_info. */
bool lay_out_code(const ir_program *program, wf_kernel *kernel);

#endif
