/* Everything that the stand-in writes: messages on stderr, a kernel's printf, and records for `warpfit run`.
 */
#ifndef CUDA_REPORT_H
#define CUDA_REPORT_H

#include "warpfit/run_file.h"

/* Opens the file of `warpfit run`. */
bool report_attach(wf_run_settings *settings);

/* The observer of this process. The second writes out all that it has so far. */
wf_observer report_observer(void);
void report_flush(void);

void report_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Starts a launch's record, to which the caller adds where and when it ran, and its counters. The launch
 * counts as failed until report_launch has the record. */
wf_launch_record record_of_launch(const wf_launch *launch);
void report_launch(wf_launch_record record, const char *ptx_name, const char *readable_name);

/* Tells `warpfit run`, which keeps the first cause. */
void report_failed_launch(const char *cause);

/* "scale<float>" for a mangled name, or else a copy; to be freed. */
char *readable_name_of(const char *ptx_name);

/* For wf_device_options. */
void report_printed(void *unused, const char *text, size_t length);
void report_sample(void *unused, const wf_sample *sample);
void report_warning(void *unused, const char *message);
void report_progress(void *unused, const char *kernel, uint64_t blocks_done, uint64_t blocks,
                     uint64_t warp_instructions);

#endif
