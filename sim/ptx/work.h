#ifndef SIM_PTX_WORK_H
#define SIM_PTX_WORK_H

#include "ptx/opcodes.h"

/* A first `counted_as`, which tells only what the cost class does not. */
uint8_t work_of_mnemonic(const opcode *chosen);

/* Fills in the counters' fields, once the cost and the operands are final. */
void settle_work(ir_instruction *instruction);

#endif
