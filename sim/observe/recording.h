/* What a user wants to see of a run, and the observer that writes it. docs/observing.md describes the files.
 */
#ifndef OBSERVE_RECORDING_H
#define OBSERVE_RECORDING_H

#include "warpfit/observer.h"

#include <limits.h>
#include <signal.h>

typedef enum {
    OUTPUT_INSTRUCTIONS,
    OUTPUT_ACCESSES,
    OUTPUT_REQUESTS,
    OUTPUT_STALE_READS,
    OUTPUT_TIMELINE,
    OUTPUT_DUMP,
    OUTPUT_PROFILE, /* of profile_lines, for the report to be made from */
    OUTPUT_COUNT
} recorded_output;

#define FILTER_NAMES "block|thread|pc|line|cycle|uid"
typedef enum {
    FILTER_BLOCK,
    FILTER_THREAD,
    FILTER_PC,
    FILTER_LINE,
    FILTER_CYCLE,
    FILTER_UID,
    FILTER_COUNT
} filter_kind;

typedef struct {
    bool is_set;
    uint64_t first, last;
} number_range;

#define REGISTER_VIEW_NAMES "none|changed|all"
typedef enum { REGISTERS_NONE, REGISTERS_CHANGED, REGISTERS_ALL } register_view;

/* A plain value, which several processes may share. Zero it for nothing. */
typedef struct {
    char paths[OUTPUT_COUNT][PATH_MAX]; /* empty if not wanted; a dump then goes to standard error */
    bool is_stream[OUTPUT_COUNT];       /* such as a pipe, which is only added to */
    char kernel[256];                   /* a part of the name */
    number_range filters[FILTER_COUNT];
    register_view registers;
    uint64_t dump_cycle, most_cycles, most_instructions; /* 0 for none */

    /* These change during the run. */
    _Atomic unsigned dumps_asked;
    _Atomic uint64_t rows[OUTPUT_COUNT];
    _Atomic int64_t whole_bytes[OUTPUT_COUNT]; /* where the last whole row, and gzip member, ends */
    int open_streams[OUTPUT_COUNT];            /* of the process that began the files */
    _Atomic bool has_failed, has_stopped;
} recording;

/* Starts the files. One that cannot be written gets a message, and is dropped. */
void recording_begin(recording *self);
/* Ends them, without any part of a row that a killed process left, and says what was found. False if any
 * could not be written. */
bool recording_end(recording *self);

/* Adds one process's events to the files. Flush or close it at the end. NULL if memory runs out. */
typedef struct recorder recorder;
recorder *recorder_open(recording *wanted);
wf_observer recorder_observer(recorder *self);
/* Makes the observer stop the device once the flag is not 0. */
void recorder_stop_on(recorder *self, const volatile sig_atomic_t *flag);
void recorder_flush(recorder *self);
void recorder_close(recorder *self);

#endif
