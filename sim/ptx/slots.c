/* Liveness, and a linear scan that packs virtual registers into slots. Few slots keep a warp in the host's
 * cache. */
#include "exec/warp.h"
#include "ptx/passes.h"

#include <stdlib.h>

/* Instruction i reads at time 2i + 1 and writes at 2i + 2, so a result may take the slot of a dying source.
 */
typedef struct {
    uint32_t start, end;                 /* 0 if the register is never used */
    uint32_t written_in;                 /* the last block that overwrote all its lanes, counted from 1 */
    uint32_t listed_in;                  /* the last block noted as reading it first, counted from 1 */
    uint32_t first_event;                /* counted from 1 */
    uint32_t next_starting, next_ending; /* the registers of one time, as lists */
    uint32_t slot;
} lifetime;

/* A block overwrites a register, or needs it on entry. */
typedef struct {
    uint32_t block, next;
    bool overwrites;
} event;

typedef struct {
    uint32_t overwrites, live_on_entry; /* the register for which this was last true */
} block_marks;

typedef struct {
    const flow_graph *graph;
    lifetime *lives;
    WF_ARRAY(event) events;
    block_marks *marks;
    uint32_t *stack;
    uint32_t *starting, *ending; /* by time */
    uint32_t times;
} liveness;

static void cover(lifetime *life, uint32_t time) {
    life->start = life->start ? WF_MIN(life->start, time) : time;
    life->end = WF_MAX(life->end, time);
}

static bool note_operand(liveness *self, uint32_t block_index, uint32_t pc, unsigned k) {
    const ir_instruction *instruction = &self->graph->code[pc];
    lifetime *life = &self->lives[instruction->operands[k]];
    bool overwrites = k >= READ_OPERANDS && instruction->guard == NO_OPERAND;
    cover(life, 2 * pc + (k < READ_OPERANDS ? 1 : 2));
    /* A guarded write neither needs the old value nor ends it. */
    if (life->written_in == block_index + 1 ||
        (k < READ_OPERANDS ? life->listed_in == block_index + 1 : !overwrites))
        return true;
    *(overwrites ? &life->written_in : &life->listed_in) = block_index + 1;
    if (!WF_PUSH(self->events, (event){block_index, life->first_event, overwrites}))
        return false;
    life->first_event = (uint32_t)self->events.count;
    return true;
}

/* Walks back from each block that needs the register to the blocks that write it. */
static void spread(liveness *self, operand live) {
    lifetime *life = &self->lives[live];
    uint32_t depth = 0;
    for (uint32_t at = life->first_event; at; at = self->events.items[at - 1].next) {
        event seen = self->events.items[at - 1];
        *(seen.overwrites ? &self->marks[seen.block].overwrites : &self->marks[seen.block].live_on_entry) =
            live;
        if (!seen.overwrites)
            self->stack[depth++] = seen.block;
    }
    while (depth > 0) {
        const basic_block *own = &self->graph->blocks[self->stack[--depth]];
        cover(life, 2 * own->first + 1);
        for (uint32_t i = 0; i < own->predecessor_count; i++) {
            uint32_t from = self->graph->predecessors[own->first_predecessor + i];
            cover(life, 2 * self->graph->blocks[from].end);
            if (self->marks[from].overwrites != live && self->marks[from].live_on_entry != live) {
                self->marks[from].live_on_entry = live;
                self->stack[depth++] = from;
            }
        }
    }
}

static bool find_lifetimes(liveness *self, const flow_graph *graph) {
    uint32_t times = 2 * graph->blocks[graph->block_count - 1].end + 1;
    *self = (liveness){.graph = graph,
                       .times = times,
                       .lives = calloc(graph->widths->count, sizeof(lifetime)),
                       .marks = calloc(graph->block_count, sizeof(block_marks)),
                       .stack = calloc(graph->block_count, sizeof(uint32_t)),
                       .starting = calloc(times, sizeof(uint32_t)),
                       .ending = calloc(times, sizeof(uint32_t))};
    if (!self->lives || !self->marks || !self->stack || !self->starting || !self->ending)
        return false;
    for (uint32_t b = 0; b < graph->block_count; b++)
        for (uint32_t pc = graph->blocks[b].first; pc < graph->blocks[b].end; pc++)
            for (unsigned k = 0; k < ALL_OPERANDS; k++)
                if (operand_is_register(graph->code[pc].operands[k]) && !note_operand(self, b, pc, k))
                    return false;
    for (operand live = 1; live < graph->widths->count; live++) {
        lifetime *life = &self->lives[live];
        if (life->end == 0)
            continue;
        spread(self, live);
        life->next_starting = self->starting[life->start];
        life->next_ending = self->ending[life->end];
        self->starting[life->start] = self->ending[life->end] = live;
    }
    return true;
}

static void liveness_release(liveness *self) {
    free(self->lives);
    free(self->events.items);
    free(self->marks);
    free(self->stack);
    free(self->starting);
    free(self->ending);
}

bool count_live_registers(const flow_graph *self, uint32_t *registers) {
    liveness state;
    bool ok = find_lifetimes(&state, self);
    uint32_t words = 0; /* a width's number is also its count of words */
    *registers = 0;
    for (uint32_t time = 1; ok && time < state.times; time++) {
        for (operand live = state.starting[time]; live; live = state.lives[live].next_starting)
            words += self->widths->items[live];
        *registers = WF_MAX(*registers, words);
        for (operand live = state.ending[time]; live; live = state.lives[live].next_ending)
            words -= self->widths->items[live];
    }
    liveness_release(&state);
    return ok;
}

/* Each width has slots of its own, so a result never overlaps part of a source. */
static uint32_t scan(liveness *self) {
    operand ended[WIDTH_COUNT] = {0}; /* stacks of registers whose slots are free, linked by next_starting */
    uint32_t slot_count = RESERVED_SLOTS;
    for (uint32_t time = 1; time < self->times; time++) {
        for (operand live = self->starting[time]; live; live = self->lives[live].next_starting) {
            register_width width = self->graph->widths->items[live];
            const lifetime *donor = ended[width] ? &self->lives[ended[width]] : NULL;
            self->lives[live].slot = donor ? donor->slot : slot_count;
            ended[width] = donor ? donor->next_starting : NO_OPERAND;
            slot_count += donor ? 0 : width == WIDTH_64 ? 2 : 1;
        }
        for (operand live = self->ending[time]; live; live = self->lives[live].next_ending) {
            operand *top = &ended[self->graph->widths->items[live]];
            self->lives[live].next_starting = *top;
            *top = live;
        }
    }
    return slot_count;
}

bool assign_slots(flow_graph *self, uint32_t *slot_count) {
    liveness state;
    bool ok = find_lifetimes(&state, self);
    if (ok) {
        *slot_count = scan(&state);
        for (uint32_t pc = 0; pc < state.times / 2; pc++)
            for (unsigned k = 0; k < ALL_OPERANDS; k++)
                if (operand_is_register(self->code[pc].operands[k]))
                    self->code[pc].operands[k] = state.lives[self->code[pc].operands[k]].slot;
    }
    liveness_release(&state);
    return ok;
}
