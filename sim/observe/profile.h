/* Counts and scheduler cycles by PTX line, summed over launches. */
#ifndef OBSERVE_PROFILE_H
#define OBSERVE_PROFILE_H

#include "warpfit/observer.h"

#define COUNT_NAMES "executions|threads|folded|l1_misses|l2_misses|bank_conflicts|divergences"
typedef enum {
    COUNT_executions,
    COUNT_threads,
    COUNT_folded, /* statements before it that took no instruction of their own */
    COUNT_l1_misses,
    COUNT_l2_misses,
    COUNT_bank_conflicts,
    COUNT_divergences,
    COUNT_KINDS
} line_count;

typedef struct {
    uint32_t line; /* 0 if it never ran */
    char unit[8], space[8];
    uint64_t counts[COUNT_KINDS], cycles[WF_USE_COUNT];
} line_tally;

/* The one with no kernel holds the idle cycles. */
typedef struct {
    char kernel[256];
    wf_line_text file, text, source;
    line_tally tally;
} profile_line;

/* Zero it to start. */
typedef struct {
    void *lines; /* a tree */
    uint64_t idle_cycles;
} profile;

void tally_instruction(line_tally *self, const wf_instruction_event *event);
void tally_add(line_tally *sum, const line_tally *term);

bool profile_add(profile *self, const profile_line *line);
bool profile_add_launch(profile *self, const wf_kernel *kernel, const line_tally *by_pc, size_t count);

/* In the order of kernels and lines. */
void profile_visit(const profile *self, void (*visit)(void *context, const profile_line *line),
                   void *context);
void profile_release(profile *self);

/* Skips a statement's label, brace and guard. */
const char *opcode_in(const char *text);

#endif
