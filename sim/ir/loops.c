/* Finds loops as Tarjan does. A depth-first search numbers the blocks; an edge to an ancestor then closes a
 * loop, whose body is found by walking back from that edge. Inner loops come first, and each is then stepped
 * over as a whole, so the time is nearly linear. */
#include "ir/program.h"

#include <stdlib.h>

typedef struct {
    uint32_t number, last_descendant; /* in the search, counted from 1 */
    uint32_t outer_header;            /* of a loop found around it so far, or the block itself */
} search_node;

typedef struct {
    ir_program *program;
    search_node *nodes; /* by block */
    uint32_t *in_order; /* the blocks by their number */
    uint32_t *stack;
    uint32_t numbered, depth;
} loop_search;

static bool enter_if_new(loop_search *self, uint32_t index) {
    if (index == NO_BLOCK || self->nodes[index].number)
        return false;
    self->in_order[self->numbered++] = self->stack[self->depth++] = index;
    self->nodes[index] = (search_node){.number = self->numbered, .outer_header = index};
    return true;
}

/* Each function has a search of its own, from its first block. */
static void number_depth_first(loop_search *self) {
    for (uint32_t root = 0; root < self->program->blocks.count; root++) {
        enter_if_new(self, root);
        while (self->depth > 0) {
            uint32_t index = self->stack[self->depth - 1];
            const ir_block *current = &self->program->blocks.items[index];
            if (enter_if_new(self, ir_local_fall_through(current)) ||
                enter_if_new(self, ir_local_target(current)))
                continue;
            self->nodes[index].last_descendant = self->numbered;
            self->depth--;
        }
    }
}

static bool descends_from(const loop_search *self, uint32_t index, uint32_t ancestor) {
    return self->nodes[index].number >= self->nodes[ancestor].number &&
           self->nodes[index].number <= self->nodes[ancestor].last_descendant;
}

static uint32_t outermost_header(search_node *nodes, uint32_t index) {
    while (nodes[index].outer_header != index)
        index = nodes[index].outer_header = nodes[nodes[index].outer_header].outer_header;
    return index;
}

static bool has_local_edge(const ir_block *from, uint32_t to) {
    return ir_local_fall_through(from) == to || ir_local_target(from) == to;
}

/* Adds a block, or the inner loop that it heads, to the newest loop. */
static void add_to_loop(loop_search *self, uint32_t index) {
    uint32_t newest = (uint32_t)self->program->loops.count - 1;
    ir_loop *loops = self->program->loops.items;
    ir_block *member = &self->program->blocks.items[index];
    if (member->loop == NO_LOOP) {
        member->loop = newest;
    } else {
        loops[member->loop].parent = newest;
        loops[newest].is_irreducible |= loops[member->loop].is_irreducible;
    }
    self->nodes[index].outer_header = loops[newest].header;
    self->stack[self->depth++] = index;
}

static void gather_body(loop_search *self, uint32_t header) {
    const ir_block *blocks = self->program->blocks.items;
    for (add_to_loop(self, header); self->depth > 0;) {
        uint32_t index = self->stack[--self->depth];
        for (size_t i = 0; i < blocks[index].predecessors.count; i++) {
            uint32_t from = blocks[index].predecessors.items[i];
            if (!has_local_edge(&blocks[from], index))
                continue;
            if (!descends_from(self, from, header))
                self->program->loops.items[blocks[header].loop].is_irreducible |= index != header;
            else if (outermost_header(self->nodes, from) != header)
                add_to_loop(self, outermost_header(self->nodes, from));
        }
    }
}

static bool is_header(const loop_search *self, uint32_t index) {
    const ir_block *blocks = self->program->blocks.items;
    for (size_t i = 0; i < blocks[index].predecessors.count; i++) {
        uint32_t from = blocks[index].predecessors.items[i];
        if (has_local_edge(&blocks[from], index) && descends_from(self, from, index))
            return true;
    }
    return false;
}

bool ir_find_loops(ir_program *self) {
    size_t count = self->blocks.count;
    loop_search search = {.program = self,
                          .nodes = calloc(count + 1, sizeof(search_node)),
                          .in_order = calloc(count + 1, sizeof(uint32_t)),
                          .stack = calloc(count + 1, sizeof(uint32_t))};
    bool ok = search.nodes && search.in_order && search.stack;
    self->loops.count = 0;
    for (size_t i = 0; i < count; i++)
        self->blocks.items[i].loop = NO_LOOP;
    if (ok)
        number_depth_first(&search);
    for (size_t i = count; ok && i-- > 0;) {
        uint32_t header = search.in_order[i];
        if (is_header(&search, header) &&
            (ok = WF_PUSH(self->loops, (ir_loop){.header = header, .parent = NO_LOOP})))
            gather_body(&search, header);
    }
    free(search.nodes);
    free(search.in_order);
    free(search.stack);
    return ok;
}
