#include "ptx/passes.h"

#include <stdlib.h>

typedef struct {
    uint32_t writes, reads;
    uint32_t last_write, last_read; /* instruction numbers so far, counted from 1 */
    operand replacement;
} register_use;

static void count_uses(const flow_graph *graph, register_use *uses) {
    for (uint32_t i = 0; i < graph->blocks[graph->block_count - 1].end; i++) {
        for (unsigned k = 0; k < ALL_OPERANDS; k++) {
            operand used = graph->code[i].operands[k];
            if (operand_is_register(used))
                ++*(k < READ_OPERANDS ? &uses[used].reads : &uses[used].writes);
        }
    }
}

/* True if every read of the copy's destination may as well read its source. In a loop that needs the two to
 * be written together: in one block, unguarded, with no read of the old destination in between. */
static bool is_alias(const ir_instruction *copy, operand source, const basic_block *own,
                     const register_use *uses) {
    const register_use *to = &uses[copy->dest[0]];
    if (to->writes != 1 || source == copy->dest[0])
        return false;
    if (!operand_is_register(source))
        return source != NO_OPERAND;
    const register_use *from = &uses[source];
    return copy->guard == NO_OPERAND && from->writes == 1 && from->last_write > own->first &&
           to->last_read <= from->last_write;
}

/* True if the instruction before the copy only computes its source, and may as well write its destination. */
static bool is_renaming(const ir_instruction *copy, const ir_instruction *before, const register_use *uses) {
    operand source = copy->source[0];
    return has_handler(before) && before->dest[0] == source && uses[source].writes == 1 &&
           uses[source].reads == 1 && before->guard == copy->guard &&
           !((before->flags ^ copy->flags) & FLAG_NEGATED_GUARD);
}

static operand resolved(const register_use *uses, operand value) {
    return operand_is_register(value) && uses[value].replacement ? uses[value].replacement : value;
}

static void fold_block(flow_graph *graph, const basic_block *own, register_use *uses) {
    for (uint32_t i = own->first; i < own->end; i++) {
        ir_instruction *instruction = &graph->code[i];
        if (instruction->flags & FLAG_COPY) {
            operand source = resolved(uses, instruction->source[0]);
            bool renames = i > own->first && is_renaming(instruction, instruction - 1, uses);
            if (renames) {
                instruction[-1].dest[0] = instruction->dest[0];
                uses[instruction->dest[0]].last_write = i;
            } else if (is_alias(instruction, source, own, uses)) {
                uses[instruction->dest[0]].replacement = source;
            }
            if (renames || uses[instruction->dest[0]].replacement)
                *instruction = (ir_instruction){
                    .kind = KIND_NOTHING, .weight = instruction->weight, .line = instruction->line};
        }
        for (unsigned k = 0; k < ALL_OPERANDS; k++) {
            operand used = instruction->operands[k];
            if (operand_is_register(used))
                *(k < READ_OPERANDS ? &uses[used].last_read : &uses[used].last_write) = i + 1;
        }
    }
}

/* A removed instruction is counted with a neighbour that the same lanes run. */
static uint32_t compact_block(flow_graph *graph, basic_block *own, uint32_t kept, const register_use *uses) {
    uint32_t first = kept;
    for (uint32_t i = own->first; i < own->end; i++) {
        ir_instruction next = graph->code[i];
        ir_instruction *before = kept > first ? &graph->code[kept - 1] : NULL;
        bool merges = before && !may_end_threads(before) && before->weight + next.weight <= UINT16_MAX;
        for (unsigned k = 0; k < READ_OPERANDS; k++)
            next.operands[k] = resolved(uses, next.operands[k]);
        if (next.kind == KIND_ATOMIC && next.elements == 1 && uses[next.dest[0]].reads == 0)
            next.dest[0] = NO_OPERAND; /* nothing waits for a result that nothing reads */
        if (merges && next.kind == KIND_NOTHING) {
            before->weight += next.weight;
        } else if (merges && before->kind == KIND_NOTHING) {
            next.weight += before->weight;
            *before = next;
        } else {
            graph->code[kept++] = next;
        }
    }
    own->first = first;
    own->end = kept;
    return kept;
}

bool fold_copies(flow_graph *self) {
    register_use *uses = calloc(self->widths->count, sizeof *uses);
    if (!uses)
        return false;
    count_uses(self, uses);
    for (uint32_t i = 0; i < self->block_count; i++)
        fold_block(self, &self->blocks[i], uses);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->block_count; i++)
        kept = compact_block(self, &self->blocks[i], kept, uses);
    free(uses);
    return true;
}
