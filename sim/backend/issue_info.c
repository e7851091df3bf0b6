#include "backend/issue_info.h"

#include "backend/target.h"
#include "warpfit/counters.h"
#include "warpfit/support.h"

/* A guard is read at issue, and an operand later in the pipe: ptxas leaves 13 cycles between a comparison and
 * an instruction that it guards, and 4 between that and a selection. */
enum { GUARD_CYCLES = 13 - 4 };

static const wf_counter counters[OPCODE_COUNT] = {
#define OPERATION(opcode, handler, cost, counter, ...) WF_C_##counter,
#include "ir/operations.def"
#undef OPERATION
};

static unsigned count_registers(const operand *operands, unsigned count) {
    unsigned registers = 0;
    for (unsigned i = 0; i < count; i++)
        registers += operand_is_register(operands[i]);
    return registers;
}

/* A long sequence goes through the register file with each of its machine instructions. */
instruction_work work_of(const ir_instruction *instruction, cost_class class) {
    cost_info cost = cost_of(class);
    instruction_work work = {.weight = instruction->weight, .cost = class};
    /* In the uniform unit no lane does anything, and a wgmma is counted as it runs. */
    if (class == COST_FREE || cost.unit == UNIT_UNIFORM || instruction->opcode == OP_WARPGROUP_PRODUCT)
        return work;
    wf_counter counter = counters[instruction->opcode];
    if (counter == WF_C_conversions && cost.unit == UNIT_INT)
        counter = WF_C_int_adds;
    work.counted_as = (uint8_t)counter;
    work.operations = counter == WF_C_int_adds || counter == WF_C_int_multiplies ? cost.instructions : 1;
    if (instruction->kind == KIND_MATRIX) { /* moving its fragments counts as the tensor unit's work */
        work.operations = (uint8_t)WF_MIN(fp16_multiplies_of(&instruction->product) / WARP_LANES, UINT8_MAX);
        work.register_reads = work.register_writes = cost.instructions;
        return work;
    }
    unsigned words = WF_MAX(cost.instructions, slots_of(instruction->width));
    work.register_reads = (uint8_t)(words * count_registers(instruction->source, MAX_SOURCES));
    work.register_writes = (uint8_t)(words * count_registers(instruction->dest, MAX_DESTS));
    return work;
}

static void list_awaited(const ir_instruction *instruction, issue_info *issue) {
    operand_list reads, writes;
    ir_list_reads(instruction, &reads);
    ir_list_writes(instruction, &writes);
    for (unsigned i = 0; i < WF_MIN(reads.count, WF_COUNT(issue->awaited)); i++)
        issue->awaited[i] = (uint16_t)reads.items[i];
    issue->result = instruction->dest[0] == NO_OPERAND ? NO_RESULT : (uint16_t)instruction->dest[0];
    issue->awaits_more =
        reads.count > WF_COUNT(issue->awaited) || writes.count > 1 || ir_awaits_memory(instruction);
}

static void list_host_fetched(const ir_instruction *instruction, issue_info *issue) {
    operand address = ir_has_address(instruction) && instruction->has_wide_address ? instruction->source[0]
                                                                                   : NO_OPERAND,
            wide_result = instruction->width == WIDTH_64 ? instruction->dest[0] : NO_OPERAND;
    const operand by_worth[] = {instruction->source[0],
                                operand_is_register(address) ? address + 1 : NO_OPERAND,
                                instruction->source[1],
                                instruction->dest[0],
                                wide_result ? wide_result + 1 : NO_OPERAND,
                                instruction->source[2],
                                instruction->guard};
    size_t count = 0;
    for (size_t i = 0; i < WF_COUNT(by_worth) && count < WF_COUNT(issue->host_fetched); i++)
        if (operand_is_register(by_worth[i]))
            issue->host_fetched[count++] = (uint16_t)by_worth[i];
    /* Asking for a slot again costs nothing. */
    for (; count < WF_COUNT(issue->host_fetched); count++)
        issue->host_fetched[count] = issue->host_fetched[0];
}

static bool is_deferrable(const ir_instruction *instruction, cost_class cost) {
    return (instruction->kind == KIND_COMPUTE || instruction->kind == KIND_NOTHING) &&
           instruction->guard == NO_OPERAND && !operation_table[instruction->opcode].is_ordered &&
           cost_of(cost).slow_path == COST_FREE;
}

issue_info issue_info_of(const ir_instruction *instruction, uint32_t architecture) {
    issue_info issue = {.cost = select_cost(instruction, architecture)};
    issue.is_deferrable = is_deferrable(instruction, issue.cost);
    list_awaited(instruction, &issue);
    list_host_fetched(instruction, &issue);
    issue.is_usual = issue.cost != COST_FREE && !issue.awaits_more;
    if (architecture >= SM_VOLTA && operand_is_register(instruction->guard))
        issue.guard_cycles = GUARD_CYCLES;
    return issue;
}

const char *issue_unit_name(const issue_info *issue) {
    static const char *const names[UNIT_COUNT] = {[UNIT_NONE] = "control",
                                                  [UNIT_INT] = "integer",
                                                  [UNIT_MULTIPLY] = "integer",
                                                  [UNIT_UNIFORM] = "uniform",
                                                  [UNIT_FP32] = "fp32",
                                                  [UNIT_FP64] = "fp64",
                                                  [UNIT_CONVERT_64] = "fp64",
                                                  [UNIT_SFU] = "special",
                                                  [UNIT_FP16] = "fp16",
                                                  [UNIT_TENSOR] = "tensor",
                                                  [UNIT_NARROW_TENSOR] = "tensor",
                                                  [UNIT_FP64_TENSOR] = "tensor",
                                                  [UNIT_SHARED] = "memory",
                                                  [UNIT_GLOBAL] = "memory"};
    return issue->cost == COST_FREE ? "folded" : names[cost_of(issue->cost).unit];
}
