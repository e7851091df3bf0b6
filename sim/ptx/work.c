/* What each instruction adds to the counters of operations and registers. */
#include "ptx/work.h"

#include "warpfit/counters.h"

#include <stdio.h>

uint8_t work_of_mnemonic(const opcode *chosen) {
    static const struct {
        const char *names;
        wf_counter counter;
    } kinds[] = {
        {"mul|mad|fma|mul24|mad24|madc|dp4a|dp2a", WF_C_int_multiplies},
        {"sqrt|rsqrt|rcp|div", WF_C_square_roots},
        {"lg2", WF_C_logarithms},
        {"sin|cos", WF_C_sines},
        {"ex2|tanh", WF_C_exponents},
    };
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)WF_MIN(strcspn(chosen->text, "."), sizeof name - 1),
             chosen->text);
    for (size_t i = 0; i < WF_COUNT(kinds); i++)
        if (wf_choice_index(kinds[i].names, name) >= 0)
            return (uint8_t)kinds[i].counter;
    return WF_C_conversions;
}

static wf_counter counter_of(const ir_instruction *instruction) {
    bool multiplies = instruction->counted_as == WF_C_int_multiplies;
    switch (cost_of(instruction->cost).unit) {
    case UNIT_INT:
        if (instruction->cost == COST_INT_DIVIDE || instruction->cost == COST_INT64_DIVIDE)
            return WF_C_int_divides;
        return multiplies ? WF_C_int_multiplies : WF_C_int_adds;
    case UNIT_FP32:
        return instruction->cost == COST_FP32_DIVIDE ? WF_C_fp32_divides
               : multiplies                          ? WF_C_fp32_multiplies
                                                     : WF_C_fp32_adds;
    case UNIT_FP64:
        return instruction->cost == COST_FP64_DIVIDE ? WF_C_fp64_divides
               : multiplies                          ? WF_C_fp64_multiplies
                                                     : WF_C_fp64_adds;
    case UNIT_SFU:
        return instruction->counted_as >= WF_C_square_roots ? instruction->counted_as : WF_C_conversions;
    case UNIT_FP16:
        return WF_C_fp16_ops;
    case UNIT_TENSOR:
        return WF_C_tensor_ops;
    case UNIT_NONE:
        return WF_C_control_ops;
    default:
        return instruction->kind == KIND_TEXTURE ? WF_C_texture_ops : WF_C_memory_ops;
    }
}

static unsigned count_registers(const operand *operands, unsigned count) {
    unsigned registers = 0;
    for (unsigned i = 0; i < count; i++)
        registers += operand_is_register(operands[i]);
    return registers;
}

/* A long sequence goes through the register file with each of its machine instructions. */
void settle_work(ir_instruction *instruction) {
    cost_info cost = cost_of(instruction->cost);
    wf_counter counter = counter_of(instruction);
    bool is_one_operation = cost.passes == 0 || counter == WF_C_int_divides || counter == WF_C_fp32_divides ||
                            counter == WF_C_fp64_divides;
    unsigned words = WF_MAX(cost.instructions, instruction->width == WIDTH_64 ? 2U : 1U);
    instruction->counted_as = (uint8_t)counter;
    instruction->operations = is_one_operation ? 1 : cost.passes;
    instruction->register_reads = (uint8_t)(words * count_registers(instruction->source, MAX_SOURCES));
    instruction->register_writes = (uint8_t)(words * count_registers(instruction->dest, MAX_DESTS));
}
