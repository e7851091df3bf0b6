#include "backend/balance_pipes.h"
#include "backend/passes.h"

#include <stdlib.h>

/* A read that is sure to see other threads' writes may be what a loop waits on. */
static bool reads_shared_state(const ir_instruction *instruction) {
    bool reads = (instruction->kind == KIND_LOAD || instruction->kind == KIND_ATOMIC) &&
                 instruction->dest[0] != NO_OPERAND;
    return reads && (instruction->is_ordered || instruction->bypasses_l1) &&
           instruction->space != SPACE_LOCAL;
}

static void append(machine_code *code, ir_instruction instruction, const uint32_t *block_starts) {
    if (instruction.kind == KIND_BRANCH) {
        instruction.target = block_starts[instruction.target];
        instruction.join = instruction.join == NO_BLOCK ? NO_PC : block_starts[instruction.join];
    }
    instruction.polls |= reads_shared_state(&instruction);
    issue_info issue = issue_info_of(&instruction, code->target.architecture);
    issue.code_index = code->machine_instructions;
    code->machine_instructions += inline_instructions(issue.cost);
    code->units_used |= 1U << cost_of(issue.cost).unit;
    code->issue[code->instructions.count] = issue;
    code->instructions.items[code->instructions.count++] = instruction;
}

static bool is_same_work(instruction_work a, instruction_work b) {
    return a.weight == b.weight && a.cost == b.cost && a.counted_as == b.counted_as &&
           a.operations == b.operations && a.register_reads == b.register_reads &&
           a.register_writes == b.register_writes;
}

static bool find_kind_of_work(machine_code *code, size_t pc) {
    issue_info *issue = &code->issue[pc];
    instruction_work work = work_of(&code->instructions.items[pc], issue->cost);
    for (; issue->work_index < code->kinds_of_work.count; issue->work_index++)
        if (is_same_work(code->kinds_of_work.items[issue->work_index], work))
            return true;
    return WF_PUSH(code->kinds_of_work, work);
}

/* Other lanes may take over at a join, so everything before it must have been computed. */
static void stop_deferring_at_join(machine_code *code, const ir_instruction *instruction) {
    if (instruction->kind == KIND_BRANCH && instruction->join != NO_PC && instruction->join > 0)
        code->issue[instruction->join - 1].is_deferrable = false;
}

bool lay_out_code(const ir_program *program, machine_code *code) {
    const ir_block *blocks = program->blocks.items;
    uint32_t *block_starts = ir_block_starts(program);
    if (!block_starts)
        return false;
    code->instructions.capacity = block_starts[program->blocks.count];
    code->instructions.items = calloc(code->instructions.capacity, sizeof *code->instructions.items);
    code->issue = calloc(code->instructions.capacity + 1, sizeof *code->issue);
    bool ok = code->instructions.items && code->issue;
    for (size_t index = 0; ok && index < program->blocks.count; index++) {
        for (size_t i = 0; i < blocks[index].instructions.count; i++)
            append(code, blocks[index].instructions.items[i], block_starts);
        balance_pipes(blocks[index].instructions.items, &code->issue[block_starts[index]],
                      blocks[index].instructions.count, code->target.architecture);
    }
    for (size_t pc = 0; ok && pc < code->instructions.count; pc++) {
        stop_deferring_at_join(code, &code->instructions.items[pc]);
        ok = find_kind_of_work(code, pc);
    }
    if (ok)
        code->issue[code->instructions.count].code_index = code->machine_instructions;
    free(block_starts);
    return ok;
}
