/* An instruction's level is the number of loads that it waits for in a row. A stable sort by level keeps
 * every dependence, and starts independent loads together. */
#include "ptx/passes.h"

#include <stdlib.h>

/* More loads in flight would need more registers than ptxas likes to spend. */
enum { STRETCH_LOADS = 16, SPACES = SPACE_GENERIC };

/* Of a register or a memory space. Levels only grow from one stretch to the next, so old ones do no harm. */
typedef struct {
    uint32_t readable, writable;
} levels;

typedef struct {
    uint32_t level, position;
    ir_instruction moved;
} ranked;

typedef struct {
    levels *registers;
    levels spaces[SPACES];
    uint32_t floor, highest;
    ranked *stretch;
} scheduler;

static bool is_movable(const ir_instruction *instruction) {
    bool only_moves_data = instruction->kind == KIND_COMPUTE || instruction->kind == KIND_LOAD ||
                           instruction->kind == KIND_STORE || instruction->kind == KIND_TEXTURE;
    return only_moves_data && !(instruction->flags & FLAG_ORDERED);
}

static bool is_slow_read(const ir_instruction *instruction) {
    return (instruction->kind == KIND_LOAD || instruction->kind == KIND_TEXTURE) &&
           instruction->cost != COST_FREE;
}

static uint32_t rank(scheduler *self, const ir_instruction *instruction) {
    levels *read[READ_OPERANDS + SPACES], *written[MAX_DESTS + SPACES];
    unsigned reads = 0, writes = 0;
    for (unsigned k = 0; k < ALL_OPERANDS; k++)
        if (operand_is_register(instruction->operands[k]))
            *(k < READ_OPERANDS ? &read[reads++] : &written[writes++]) =
                &self->registers[instruction->operands[k]];
    for (unsigned space = 0;
         (instruction->kind == KIND_LOAD || instruction->kind == KIND_STORE) && space < SPACES; space++)
        if (instruction->space == space || instruction->space == SPACE_GENERIC)
            *(instruction->kind == KIND_LOAD ? &read[reads++] : &written[writes++]) = &self->spaces[space];

    uint32_t level = self->floor;
    for (unsigned i = 0; i < reads; i++)
        level = WF_MAX(level, read[i]->readable);
    for (unsigned i = 0; i < writes; i++)
        level = WF_MAX(level, written[i]->writable);
    for (unsigned i = 0; i < reads; i++)
        read[i]->writable = WF_MAX(read[i]->writable, level);
    for (unsigned i = 0; i < writes; i++)
        written[i]->readable = written[i]->writable = level + is_slow_read(instruction);
    self->highest = WF_MAX(self->highest, level + 1);
    return level;
}

static int by_level(const void *first, const void *second) {
    const ranked *a = first, *b = second;
    return a->level != b->level ? (a->level > b->level) - (a->level < b->level)
                                : (a->position > b->position) - (a->position < b->position);
}

static void sort_stretch(scheduler *self, ir_instruction *code, uint32_t count) {
    self->floor = self->highest;
    for (uint32_t i = 0; i < count; i++)
        self->stretch[i] = (ranked){rank(self, &code[i]), i, code[i]};
    qsort(self->stretch, count, sizeof *self->stretch, by_level);
    for (uint32_t i = 0; i < count; i++)
        code[i] = self->stretch[i].moved;
}

bool hoist_loads(flow_graph *self) {
    scheduler state = {.registers = calloc(self->widths->count, sizeof(levels)),
                       .stretch = malloc(self->blocks[self->block_count - 1].end * sizeof(ranked))};
    bool ok = state.registers && state.stretch;
    for (uint32_t b = 0; ok && b < self->block_count; b++) {
        for (uint32_t first = self->blocks[b].first, end = 0; first < self->blocks[b].end;
             first = WF_MAX(end, first + 1)) {
            unsigned loads = 0;
            for (end = first; end < self->blocks[b].end && is_movable(&self->code[end]); end++)
                if (is_slow_read(&self->code[end]) && ++loads > STRETCH_LOADS)
                    break;
            if (loads > 0)
                sort_stretch(&state, &self->code[first], end - first);
        }
    }
    free(state.registers);
    free(state.stretch);
    return ok;
}
