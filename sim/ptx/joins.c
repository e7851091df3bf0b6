/* Post-dominators, by Cooper, Harvey and Kennedy's iteration on the reversed graph. */
#include "ptx/passes.h"

#include <stdlib.h>

typedef struct {
    uint32_t order;  /* in post-order from the end of the kernel, counted from 1; 0 before it is reached */
    uint32_t parent; /* the nearest post-dominator so far */
    uint32_t next_edge;
    bool reached, leads_to_end;
} node;

typedef struct {
    const flow_graph *graph;
    node *nodes;        /* one a block, and a last one for the end */
    uint32_t *in_order; /* the nodes by `order` */
    uint32_t *stack;
    uint32_t ordered;
} search;

static bool only_exits(const flow_graph *graph, uint32_t index) {
    const basic_block *own = &graph->blocks[index];
    return own->end - own->first == 1 && own->successors[0] == NO_BLOCK && own->successors[1] == NO_BLOCK;
}

/* Lanes that leave by an early return need not be waited for, so that edge does not delay a join. */
static uint32_t counted_successor(const flow_graph *graph, uint32_t from, unsigned which) {
    /* Each function is taken by itself: a call comes back, and a return is an end. */
    uint16_t flags = graph->code[graph->blocks[from].end - 1].flags;
    if (flags & (FLAG_CALL | FLAG_RETURN))
        return flags & FLAG_CALL && which == 0 ? from + 1 : NO_BLOCK;
    uint32_t to = graph->blocks[from].successors[which], other = graph->blocks[from].successors[!which];
    bool returns_early =
        to != NO_BLOCK && other != NO_BLOCK && only_exits(graph, to) && !only_exits(graph, other);
    return returns_early ? NO_BLOCK : to;
}

static void walk_back_from(search *self, uint32_t root) {
    uint32_t depth = 0;
    self->nodes[root].reached = self->nodes[root].leads_to_end = true;
    self->stack[depth++] = root;
    while (depth > 0) {
        uint32_t at = self->stack[depth - 1];
        const basic_block *own = &self->graph->blocks[at];
        if (self->nodes[at].next_edge == own->predecessor_count) {
            self->in_order[self->ordered++] = at;
            self->nodes[at].order = self->ordered;
            depth--;
            continue;
        }
        uint32_t from = self->graph->predecessors[own->first_predecessor + self->nodes[at].next_edge++];
        bool counts =
            counted_successor(self->graph, from, 0) == at || counted_successor(self->graph, from, 1) == at;
        if (counts && !self->nodes[from].reached) {
            self->nodes[from].reached = true;
            self->stack[depth++] = from;
        }
    }
}

/* A loop with no way out counts as ending the kernel at its last block. */
static void order_nodes(search *self) {
    uint32_t count = self->graph->block_count;
    for (uint32_t i = count; i-- > 0;)
        if (counted_successor(self->graph, i, 0) == NO_BLOCK &&
            counted_successor(self->graph, i, 1) == NO_BLOCK)
            walk_back_from(self, i);
    for (uint32_t i = count; i-- > 0;)
        if (!self->nodes[i].reached)
            walk_back_from(self, i);
    for (uint32_t i = 0; i < count; i++)
        self->nodes[i].parent = NO_BLOCK;
    self->nodes[count] = (node){.order = count + 1, .parent = count};
}

static uint32_t common_parent(const node *nodes, uint32_t a, uint32_t b) {
    while (a != b) {
        if (nodes[a].order < nodes[b].order)
            a = nodes[a].parent;
        else
            b = nodes[b].parent;
    }
    return a;
}

static bool improve_parents(search *self) {
    bool changed = false;
    for (uint32_t i = self->ordered; i-- > 0;) {
        uint32_t at = self->in_order[i];
        uint32_t parent = self->nodes[at].leads_to_end ? self->graph->block_count : NO_BLOCK;
        for (unsigned which = 0; which < 2; which++) {
            uint32_t to = counted_successor(self->graph, at, which);
            if (to != NO_BLOCK && self->nodes[to].parent != NO_BLOCK)
                parent = parent == NO_BLOCK ? to : common_parent(self->nodes, parent, to);
        }
        changed |= parent != self->nodes[at].parent;
        self->nodes[at].parent = parent;
    }
    return changed;
}

bool find_joins(flow_graph *self) {
    uint32_t count = self->block_count;
    search state = {.graph = self,
                    .nodes = calloc(count + 1, sizeof(node)),
                    .in_order = calloc(count + 1, sizeof(uint32_t)),
                    .stack = calloc(count + 1, sizeof(uint32_t))};
    bool ok = state.nodes && state.in_order && state.stack;
    if (ok) {
        order_nodes(&state);
        while (improve_parents(&state))
            continue;
        for (uint32_t i = 0; i < count; i++) {
            ir_instruction *last = &self->code[self->blocks[i].end - 1];
            if (last->kind == KIND_BRANCH)
                last->join = state.nodes[i].parent == count ? NO_BLOCK : state.nodes[i].parent;
        }
    }
    free(state.nodes);
    free(state.in_order);
    free(state.stack);
    return ok;
}
