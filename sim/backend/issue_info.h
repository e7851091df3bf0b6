/* What a warp scheduler needs to know of an instruction. */
#ifndef SIM_BACKEND_ISSUE_INFO_H
#define SIM_BACKEND_ISSUE_INFO_H

#include "backend/costs.h"

/* The scoreboard's place for the result of an instruction that has none. Nothing waits for it. */
enum { NO_RESULT = RESERVED_SLOTS - 1 };

/* What an instruction adds to the counters. */
typedef struct {
    uint16_t weight;
    cost_class cost;
    /* The wf_counter of its operations, and what one thread adds to each. */
    uint8_t counted_as, operations, register_reads, register_writes;
} instruction_work;

typedef struct issue_info {
    uint32_t code_index; /* machine instructions before this one */
    uint32_t work_index; /* among the code's kinds of work */
    /* For the scoreboard, as slots or NO_OPERAND: the first registers that it reads, and its first result. */
    uint16_t awaited[4], result;
    uint16_t host_fetched[4]; /* slots that it uses, which the host is to fetch */
    uint8_t guard_cycles;     /* by which the first awaited register is needed early, if that is its guard */
    cost_class cost;
    bool awaits_more; /* it has further registers, or waits for memory */
    bool is_usual;    /* it awaits no more, and is not free */
    /* Neither its time, its counts nor the warp's way on depend on a value, and its result on no clock. */
    bool is_deferrable;
} issue_info;

/* It leaves its place in the code and `work_index` at 0. `awaited` and `result` mean something only once
 * registers are slots. */
issue_info issue_info_of(const ir_instruction *instruction, uint32_t architecture);
instruction_work work_of(const ir_instruction *instruction, cost_class class);

/* As traces and profiles name its unit. */
const char *issue_unit_name(const issue_info *issue);

#endif
