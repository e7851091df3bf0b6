/* The parts of `warpfit run`. */
#ifndef RUN_PROGRAM_RESULTS_H
#define RUN_PROGRAM_RESULTS_H

#include "calibrate/outputs.h"
#include "cli/cli.h"
#include "warpfit/run_file.h"

/* run_linkage.c */

typedef struct {
    path_text folder; /* of the stand-ins for libcudart */
    unsigned major; /* of the CUDA that the program is linked to; 0 where it does not show, as for a script */
} linkage;

/* Finds the program as a shell would. */
bool find_program(const char *name, path_text *path, wf_error *error);

/* Refuses a program that no stand-in can serve, and warns of what else it needs. */
bool linkage_read(linkage *self, const char *program, wf_error *error);

/* Makes the children of this process load the stand-in, whatever paths they were linked with. */
bool linkage_preload(const linkage *self, wf_error *error);

/* run_results.c */

#define NO_SAMPLE SIZE_MAX

typedef struct {
    size_t offset; /* in the file */
    size_t next;   /* of the same launch, or NO_SAMPLE */
} sample_link;

typedef struct {
    wf_launch_record record;
    const char *ptx_name, *readable_name;
    size_t first_sample;
    double watts;
} launch_result;

typedef struct {
    const wf_run_settings *settings;
    double wall_seconds;
    bool has_watts; /* for each launch */
    char *file;     /* which holds the names and the samples */
    size_t file_bytes;
    WF_ARRAY(sample_link) samples;
    WF_ARRAY(launch_result) launches; /* in the order in which they ended */
} run_results;

/* Release `self` whether or not this succeeds. */
bool run_results_read(run_results *self, int run_file, wf_error *error);
void run_results_release(run_results *self);
wf_sample run_results_sample(const run_results *self, size_t index);

/* The cycles in which any kernel was running, up to the end of a launch: call it for each in turn. */
typedef struct {
    uint64_t cycles, device_id;
    WF_ARRAY(uint64_t) edges; /* the start and the end of each busy stretch */
} busy_time;
void busy_time_add(busy_time *self, const wf_launch_record *launch);

void print_totals(const run_results *self);

/* These are output_writers of run_results. The second is in run_log.c. */
bool write_statistics(FILE *out, const void *results, wf_error *error);
bool write_gpgpusim_log(FILE *out, const void *results, wf_error *error);

#endif
