/* An observation is what a user wants to see of a run: traces, a profile, a timeline and dumps. One process
 * begins and ends its files, and each process that simulates adds to them through a writer.
 * docs/observing.md describes the files. */
#ifndef WARPFIT_OBSERVATION_H
#define WARPFIT_OBSERVATION_H

#include "warpfit/observer.h"

#include <limits.h>
#include <signal.h>

typedef enum {
    WF_OBSERVE_INSTRUCTIONS,
    WF_OBSERVE_ACCESSES,
    WF_OBSERVE_REQUESTS,
    WF_OBSERVE_STALE_READS,
    WF_OBSERVE_TIMELINE,
    WF_OBSERVE_DUMP,
    WF_OBSERVE_PROFILE, /* raw wf_profile_lines, which the report is made from after the run */
    WF_OBSERVE_FILE_COUNT
} wf_observation_file;

#define WF_FILTER_NAMES "block|thread|pc|line|cycle|uid"
typedef enum {
    WF_FILTER_BLOCK,
    WF_FILTER_THREAD,
    WF_FILTER_PC,
    WF_FILTER_LINE,
    WF_FILTER_CYCLE,
    WF_FILTER_UID,
    WF_FILTER_COUNT
} wf_filter_kind;

typedef struct {
    bool is_set;
    uint64_t first, last;
} wf_number_range;

#define WF_REGISTER_VIEW_NAMES "none|changed|all"
typedef enum { WF_REGISTERS_NONE, WF_REGISTERS_CHANGED, WF_REGISTERS_ALL } wf_register_view;

/* It holds no pointer, so several processes may map it. All zeros observes nothing. */
typedef struct {
    char paths[WF_OBSERVE_FILE_COUNT][PATH_MAX]; /* empty if not wanted; a dump then goes to standard error */
    bool is_stream[WF_OBSERVE_FILE_COUNT];       /* such as a pipe, which is only added to */
    char kernel[256];                            /* only kernels whose names contain this */
    wf_number_range filters[WF_FILTER_COUNT];
    wf_register_view registers;
    uint64_t dump_cycle, max_cycles, max_instructions; /* 0 for none */

    /* These change during the run. */
    _Atomic unsigned dumps_asked;
    _Atomic uint64_t rows[WF_OBSERVE_FILE_COUNT];
    _Atomic int64_t whole_bytes[WF_OBSERVE_FILE_COUNT]; /* where the last whole row, and gzip member, ends */
    int open_streams[WF_OBSERVE_FILE_COUNT];            /* of the process that began the files */
    _Atomic bool has_failed, has_stopped;
} wf_observation;

/* Starts the files. One that cannot be written gets a message, and is dropped. */
void wf_observation_begin(wf_observation *self);
/* Ends them, without any part of a row that a killed process left, and reports stale reads and empty files.
 * False if any could not be written. */
bool wf_observation_end(wf_observation *self);

/* Adds one process's events to the files. Flush or close it at the end. NULL if memory runs out. */
typedef struct wf_observation_writer wf_observation_writer;
wf_observation_writer *wf_observation_writer_open(wf_observation *observation);
wf_observer wf_observation_writer_observer(wf_observation_writer *self);
/* Makes the observer stop the device once the flag is not 0. */
void wf_observation_writer_stop_on(wf_observation_writer *self, const volatile sig_atomic_t *flag);
void wf_observation_writer_flush(wf_observation_writer *self);
void wf_observation_writer_close(wf_observation_writer *self);

#endif
