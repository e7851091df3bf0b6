/* The recorder's own parts. */
#ifndef OBSERVE_RECORDER_H
#define OBSERVE_RECORDER_H

#include "observe/profile.h"
#include "observe/recording.h"

#include <zlib.h>

typedef struct {
    wf_kernel_event started;
    uint64_t number, first_uid; /* in this process, from 1 */
    bool is_chosen;
    line_tally *by_pc; /* for a profile */
} recorded_launch;

struct recorder {
    recording *wanted;
    gzFile files[OUTPUT_COUNT];
    size_t buffered_bytes[OUTPUT_COUNT];
    double flush_due_seconds; /* 0 while nothing is buffered */
    const volatile sig_atomic_t *stop_flag;
    WF_ARRAY(recorded_launch) running;
    uint64_t launches, threads;
    uint64_t earlier_cycles,
        last_end_cycle; /* a new device's time starts again, but the timeline's goes on */
    unsigned dumps_done, named_sms;
    bool has_dumped_at_cycle;
    void *registers; /* a tree, for REGISTERS_ALL */
    profile tallies;
};

recorded_launch *recorder_launch(const recorder *self, uint64_t launch);

/* recording.c */

/* A file is written in batches of whole rows, each a gzip member of its own. So it can be read wherever the
 * program is killed, and several processes can add to it. */
enum { BATCH_BYTES = 256 * 1024 };

/* Through zlib if the name ends in .gz. */
gzFile open_output(const char *path, bool appends);
bool recording_end_batch(recording *self, recorded_output output, gzFile file);

/* Says which file failed, and drops it. */
void recording_fail(recording *self, recorded_output output, int error_number);

/* recorder.c: these stop writing a file once it has failed. */
void recorder_write(recorder *self, recorded_output output, const void *bytes, size_t count);
void recorder_print(recorder *self, recorded_output output, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* traces.c */
extern const char *const trace_headers[OUTPUT_COUNT];
void trace_instruction(recorder *self, const wf_instruction_event *event);
void trace_access(void *context, const wf_access_event *event);
void trace_request(recorder *self, const wf_request_event *event);
void trace_stale_read(void *context, const wf_stale_event *event);

/* timeline.c */
void timeline_add_kernel(recorder *self, const recorded_launch *own, uint64_t end_cycle);
void timeline_add_block(void *context, const wf_block_event *event);

#endif
