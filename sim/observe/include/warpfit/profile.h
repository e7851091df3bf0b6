/* Counts and scheduler cycles by PTX line, summed over launches. */
#ifndef WARPFIT_PROFILE_H
#define WARPFIT_PROFILE_H

#include "warpfit/observer.h"

#define WF_LINE_COUNT_NAMES "executions|threads|folded|l1_misses|l2_misses|bank_conflicts|divergences"
typedef enum {
    WF_LINE_EXECUTIONS,
    WF_LINE_THREADS,
    WF_LINE_FOLDED, /* statements before it that took no instruction of their own */
    WF_LINE_L1_MISSES,
    WF_LINE_L2_MISSES,
    WF_LINE_BANK_CONFLICTS,
    WF_LINE_DIVERGENCES,
    WF_LINE_COUNT_KINDS
} wf_line_count;

typedef struct {
    uint32_t line; /* 0 if it never ran */
    char unit[8], space[8];
    uint64_t counts[WF_LINE_COUNT_KINDS], cycles[WF_USE_COUNT];
} wf_line_tally;

/* One line of PTX. The line with no kernel holds the idle cycles. */
typedef struct {
    char kernel[256];
    wf_line_text file, text, source;
    wf_line_tally tally;
} wf_profile_line;

/* Zero it to start. */
typedef struct {
    void *lines; /* a tsearch tree of wf_profile_lines */
    uint64_t idle_cycles;
} wf_profile;

void wf_tally_instruction(wf_line_tally *self, const wf_instruction_event *event);
void wf_tally_add(wf_line_tally *sum, const wf_line_tally *term);

bool wf_profile_add(wf_profile *self, const wf_profile_line *line);
bool wf_profile_add_launch(wf_profile *self, const wf_kernel *kernel, const wf_line_tally *by_pc,
                           size_t count);

/* In the order of kernels and lines. */
void wf_profile_visit(const wf_profile *self, void (*visit)(void *context, const wf_profile_line *line),
                      void *context);
void wf_profile_release(wf_profile *self);

/* Where the opcode starts in a line of PTX, after any label, brace and guard. */
const char *wf_opcode_in(const char *text);

#endif
