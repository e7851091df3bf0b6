#include "backend/issue_info.h"
#include "backend/passes.h"

#include <stdlib.h>

/* A read that is sure to see other threads' writes may be what a loop waits on. */
static bool reads_shared_state(const ir_instruction *instruction) {
    bool reads = (instruction->kind == KIND_LOAD || instruction->kind == KIND_ATOMIC) &&
                 instruction->dest[0] != NO_OPERAND;
    return reads && (instruction->is_ordered || instruction->bypasses_l1) &&
           instruction->space != SPACE_LOCAL;
}

static void append(wf_kernel *kernel, ir_instruction instruction, const uint32_t *block_starts) {
    if (instruction.kind == KIND_BRANCH) {
        instruction.target = block_starts[instruction.target];
        instruction.join = instruction.join == NO_BLOCK ? NO_PC : block_starts[instruction.join];
    }
    instruction.polls |= reads_shared_state(&instruction);
    issue_info issue = issue_info_of(&instruction);
    issue.code_index = kernel->machine_instructions;
    kernel->machine_instructions += cost_of(issue.cost).instructions;
    kernel->units_used |= 1U << cost_of(issue.cost).unit;
    kernel->issue[kernel->code.count] = issue;
    kernel->code.items[kernel->code.count++] = instruction;
}

bool lay_out_code(const ir_program *program, wf_kernel *kernel) {
    const ir_block *blocks = program->blocks.items;
    uint32_t *block_starts = ir_block_starts(program);
    if (!block_starts)
        return false;
    kernel->code.capacity = block_starts[program->blocks.count];
    kernel->code.items = malloc(kernel->code.capacity * sizeof *kernel->code.items);
    kernel->issue = malloc(kernel->code.capacity * sizeof *kernel->issue);
    bool ok = kernel->code.items && kernel->issue;
    for (size_t index = 0; ok && index < program->blocks.count; index++)
        for (size_t i = 0; i < blocks[index].instructions.count; i++)
            append(kernel, blocks[index].instructions.items[i], block_starts);
    free(block_starts);
    return ok;
}
