#include "observe/profile.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

const char *opcode_in(const char *text) {
    for (;;) {
        text += strspn(text, "{ ");
        size_t length = strcspn(text, " ");
        if (length == 0 || (*text != '@' && text[length - 1] != ':'))
            return text;
        text += length;
    }
}

void tally_instruction(line_tally *self, const wf_instruction_event *event) {
    bool is_statement = event->ptx_instructions > 0;
    if (!self->line)
        snprintf(self->unit, sizeof self->unit, "%s", event->unit);
    if (!*self->space && *event->space)
        snprintf(self->space, sizeof self->space, "%s", event->space);
    self->line = event->at.line;
    self->counts[COUNT_executions] += is_statement;
    self->counts[COUNT_threads] += is_statement ? (uint64_t)__builtin_popcount(event->lanes) : 0;
    self->counts[COUNT_folded] += event->ptx_instructions - is_statement;
    self->counts[COUNT_l1_misses] += event->l1_misses;
    self->counts[COUNT_bank_conflicts] += event->bank_conflicts;
    self->counts[COUNT_divergences] += event->has_diverged;
    for (wf_cycle_use use = 0; use < WF_USE_COUNT; use++)
        self->cycles[use] += event->cycles[use];
}

/* A statement that became several instructions takes the unit of the one that did most. */
void tally_add(line_tally *sum, const line_tally *term) {
    if (!*sum->unit || term->cycles[WF_USE_ISSUE] > sum->cycles[WF_USE_ISSUE])
        memcpy(sum->unit, term->unit, sizeof sum->unit);
    if (!*sum->space)
        memcpy(sum->space, term->space, sizeof sum->space);
    for (line_count kind = 0; kind < COUNT_KINDS; kind++)
        sum->counts[kind] += term->counts[kind];
    for (wf_cycle_use use = 0; use < WF_USE_COUNT; use++)
        sum->cycles[use] += term->cycles[use];
}

/* The text tells apart the kernels that a benchmark writes under one name. */
static int compare_lines(const void *left, const void *right) {
    const profile_line *first = left, *second = right;
    int order = strcmp(first->kernel, second->kernel);
    order =
        order ? order : (first->tally.line > second->tally.line) - (first->tally.line < second->tally.line);
    return order ? order : strcmp(first->text.text, second->text.text);
}

/* The line that is kept, which is a copy of `line` if it is new. */
static profile_line *add_line(profile *self, const profile_line *line, bool *is_new) {
    profile_line **found = tfind(line, &self->lines, compare_lines),
                 *own = found ? *found : malloc(sizeof *own);
    *is_new = !found;
    if (found) {
        tally_add(&own->tally, &line->tally);
    } else if (own) {
        *own = *line;
        if (!tsearch(own, &self->lines, compare_lines)) {
            free(own);
            return NULL;
        }
    }
    return own;
}

bool profile_add(profile *self, const profile_line *line) {
    return add_line(self, line, &(bool){0});
}

bool profile_add_launch(profile *self, const wf_kernel *kernel, const line_tally *by_pc, size_t count) {
    profile_line line = {0};
    snprintf(line.kernel, sizeof line.kernel, "%s", wf_kernel_describe(kernel).name);
    snprintf(line.file.text, sizeof line.file.text, "%s", wf_kernel_file_name(kernel));
    for (const line_tally *next = by_pc; next < by_pc + count; next++) {
        if (!next->line)
            continue;
        line.tally = *next;
        line.text = wf_kernel_line(kernel, next->line);
        bool is_new = false;
        profile_line *kept = add_line(self, &line, &is_new);
        if (!kept)
            return false;
        if (is_new)
            kept->source = wf_kernel_source_of(kernel, next->line);
    }
    return true;
}

typedef struct {
    void (*visit)(void *context, const profile_line *line);
    void *context;
} visitor;

static void visit_node(const void *node, VISIT order, void *state) {
    const visitor *self = state;
    if (order == postorder || order == leaf)
        self->visit(self->context, *(profile_line *const *)node);
}

void profile_visit(const profile *self, void (*visit)(void *context, const profile_line *line),
                   void *context) {
    if (self->idle_cycles)
        visit(context, &(profile_line){.tally.cycles[WF_USE_IDLE] = self->idle_cycles});
    twalk_r(self->lines, visit_node, &(visitor){visit, context});
}

void profile_release(profile *self) {
    tdestroy(self->lines, free);
    *self = (profile){0};
}
