/* The folder of --profile. */
#ifndef RUN_OBSERVE_PROFILE_REPORT_H
#define RUN_OBSERVE_PROFILE_REPORT_H

#include "warpfit/profile.h"

/* `lines_path` is the file of wf_profile_lines that the run wrote. Those of the same line are summed. */
bool write_profile(const char *lines_path, const char *folder, const char *gpu_name, char *const *inputs,
                   size_t input_count, wf_error *error);

/* The rest is shared by profile_report.c and profile_page.c. */

typedef WF_ARRAY(wf_profile_line) line_list;

typedef enum { BY_CLASS, BY_OPCODE, BY_SPACE, BY_SOURCE, GROUPINGS } grouping;

/* A group's name is in its `text`. Every list is in falling order of cycles, and then of executions. */
typedef struct {
    const char *gpu_name;
    line_list lines, groups[GROUPINGS];
    wf_line_tally total;
} profile_report;

uint64_t cycles_of(const wf_line_tally *tally);

bool write_profile_page(FILE *out, const void *report, wf_error *error);

#endif
