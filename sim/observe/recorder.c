#include "observe/recorder.h"

#include "warpfit/device.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The longest that a row waits in a buffer, and so what Ctrl-C can take from a trace's end. */
static const double FLUSH_SECONDS = 0.05;

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void fail(recorder *self, recorded_output output) {
    int error_number = errno;
    gzclose(self->files[output]);
    self->files[output] = NULL;
    recording_fail(self->wanted, output, error_number);
}

static void end_batch(recorder *self, recorded_output output) {
    if (self->files[output] && self->buffered_bytes[output] &&
        !recording_end_batch(self->wanted, output, self->files[output]))
        fail(self, output);
    self->buffered_bytes[output] = 0;
}

static void count_buffered(recorder *self, recorded_output output, size_t bytes) {
    if (self->flush_due_seconds == 0)
        self->flush_due_seconds = now_seconds() + FLUSH_SECONDS;
    self->buffered_bytes[output] += bytes;
}

void recorder_write(recorder *self, recorded_output output, const void *bytes, size_t count) {
    if (!self->files[output] || count == 0)
        return;
    count_buffered(self, output, count);
    if (gzfwrite(bytes, 1, count, self->files[output]) != count)
        fail(self, output);
}

void recorder_print(recorder *self, recorded_output output, const char *format, ...) {
    if (!self->files[output])
        return;
    va_list arguments;
    va_start(arguments, format);
    int bytes = gzvprintf(self->files[output], format, arguments);
    va_end(arguments);
    count_buffered(self, output, (size_t)WF_MAX(bytes, 0));
    if (bytes < 0)
        fail(self, output);
    else if (self->buffered_bytes[output] >= BATCH_BYTES && format[strlen(format) - 1] == '\n')
        end_batch(self, output);
}

static void flush(recorder *self) {
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++)
        end_batch(self, output);
    self->flush_due_seconds = 0;
}

recorder *recorder_open(recording *wanted) {
    recorder *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->wanted = wanted;
    self->dumps_done = wanted->dumps_asked;
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++)
        if (*wanted->paths[output] && !(self->files[output] = open_output(wanted->paths[output], true)))
            fail(self, output);
    return self;
}

recorded_launch *recorder_launch(const recorder *self, uint64_t launch) {
    for (size_t i = self->running.count; i-- > 0;)
        if (self->running.items[i].started.launch == launch)
            return self->running.items[i].is_chosen ? &self->running.items[i] : NULL;
    return NULL;
}

static void start_launch(recorder *self, const wf_kernel_event *event) {
    recorded_launch added = {*event, ++self->launches, self->threads + 1,
                             strstr(wf_kernel_describe(event->kernel).name, self->wanted->kernel), NULL};
    self->threads += event->blocks * event->block_threads;
    if (event->launch == 1)
        self->earlier_cycles = self->last_end_cycle;
    bool is_profiled = self->files[OUTPUT_PROFILE] && added.is_chosen;
    if ((is_profiled && !(added.by_pc = calloc(event->instructions, sizeof *added.by_pc))) ||
        !WF_PUSH(self->running, added)) {
        free(added.by_pc);
        self->wanted->has_failed = true;
    }
}

static void tally_launch(recorder *self, recorded_launch *own) {
    if (own->by_pc &&
        !profile_add_launch(&self->tallies, own->started.kernel, own->by_pc, own->started.instructions))
        self->wanted->has_failed = true;
    free(own->by_pc);
}

static void write_line(void *context, const profile_line *line) {
    recorder *self = context;
    recorder_write(self, OUTPUT_PROFILE, line, sizeof *line);
    self->wanted->rows[OUTPUT_PROFILE] += line->tally.line != 0;
}

static void write_tallies(recorder *self) {
    profile_visit(&self->tallies, write_line, self);
    profile_release(&self->tallies);
}

static void on_kernel(void *context, const wf_kernel_event *event) {
    recorder *self = context;
    if (!event->has_ended) {
        start_launch(self, event);
        return;
    }
    for (size_t i = self->running.count; i-- > 0;) {
        recorded_launch *own = &self->running.items[i];
        if (own->started.launch != event->launch)
            continue;
        self->last_end_cycle = WF_MAX(self->last_end_cycle, self->earlier_cycles + event->end_cycle);
        if (own->is_chosen)
            timeline_add_kernel(self, own, event->end_cycle);
        tally_launch(self, own);
        *own = self->running.items[--self->running.count];
        break;
    }
    /* Ever more rarely, or many small launches would write the same lines again and again. */
    if ((self->launches & (self->launches - 1)) == 0)
        write_tallies(self);
    flush(self);
}

static void on_instruction(void *context, const wf_instruction_event *event) {
    recorder *self = context;
    recorded_launch *own = recorder_launch(self, event->at.launch);
    if (own && own->by_pc && !event->is_answer)
        tally_instruction(&own->by_pc[event->at.pc], event);
    if (self->files[OUTPUT_INSTRUCTIONS])
        trace_instruction(self, event);
}

static void on_request(void *context, const wf_request_event *event) {
    recorder *self = context;
    recorded_launch *own = recorder_launch(self, event->at.launch);
    if (own && own->by_pc)
        own->by_pc[event->at.pc].counts[COUNT_l2_misses] += event->l2_misses;
    if (self->files[OUTPUT_REQUESTS])
        trace_request(self, event);
}

/* An idle scheduler is no kernel's, so a profile of some kernels leaves it out. */
static void on_idle(void *context, uint64_t scheduler_cycles) {
    recorder *self = context;
    self->tallies.idle_cycles += *self->wanted->kernel ? 0 : scheduler_cycles;
}

static void dump(recorder *self, const wf_poll *state, const char *why) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return;
    fprintf(out, "state at cycle %" PRIu64 ", after %" PRIu64 " warp instructions (%s)\n", state->cycle,
            state->warp_instructions, why);
    if (state->device)
        wf_device_dump(state->device, out);
    fclose(out);
    if (self->files[OUTPUT_DUMP])
        recorder_write(self, OUTPUT_DUMP, text, length);
    else
        fputs(text, stderr);
    self->wanted->rows[OUTPUT_DUMP]++;
    free(text);
    flush(self);
}

static uint64_t on_poll(void *context, const wf_poll *state) {
    recorder *self = context;
    recording *wanted = self->wanted;
    if (self->flush_due_seconds > 0 && now_seconds() >= self->flush_due_seconds)
        flush(self);
    if (self->stop_flag && *self->stop_flag)
        return 0;
    bool is_due = wanted->dump_cycle && !self->has_dumped_at_cycle;
    if (self->dumps_done != wanted->dumps_asked) {
        self->dumps_done = wanted->dumps_asked;
        dump(self, state, "asked for by a signal");
    }
    if (is_due && state->cycle >= wanted->dump_cycle) {
        self->has_dumped_at_cycle = true;
        dump(self, state, "asked for at a cycle");
    }
    bool is_at_limit = (wanted->most_cycles && state->cycle >= wanted->most_cycles) ||
                       (wanted->most_instructions && state->warp_instructions >= wanted->most_instructions);
    if ((state->is_deadlocked || is_at_limit) && self->files[OUTPUT_DUMP])
        dump(self, state, is_at_limit ? "at the limit" : "deadlock");
    if (is_at_limit) {
        wanted->has_stopped = true;
        return 0;
    }
    uint64_t next_cycle = wanted->most_cycles ? wanted->most_cycles : WF_FOREVER;
    return is_due ? WF_MIN(next_cycle, wanted->dump_cycle) : next_cycle;
}

wf_observer recorder_observer(recorder *self) {
    gzFile *files = self->files;
    return (wf_observer){
        .context = self,
        .keeps_in_step = files[OUTPUT_INSTRUCTIONS] || files[OUTPUT_ACCESSES] || files[OUTPUT_STALE_READS],
        .kernel = on_kernel,
        .block = files[OUTPUT_TIMELINE] ? timeline_add_block : NULL,
        .instruction = files[OUTPUT_INSTRUCTIONS] || files[OUTPUT_PROFILE] ? on_instruction : NULL,
        .idle = files[OUTPUT_PROFILE] ? on_idle : NULL,
        .access = files[OUTPUT_ACCESSES] ? trace_access : NULL,
        .request = files[OUTPUT_REQUESTS] || files[OUTPUT_PROFILE] ? on_request : NULL,
        .stale_read = files[OUTPUT_STALE_READS] ? trace_stale_read : NULL,
        .poll = on_poll,
    };
}

void recorder_stop_on(recorder *self, const volatile sig_atomic_t *flag) {
    self->stop_flag = flag;
}

void recorder_flush(recorder *self) {
    write_tallies(self);
    flush(self);
}

/* A launch that is still running has faulted, and its program may be gone, so its profile is dropped. */
void recorder_close(recorder *self) {
    if (!self)
        return;
    recorder_flush(self);
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++)
        gzclose(self->files[output]);
    for (size_t i = 0; i < self->running.count; i++)
        free(self->running.items[i].by_pc);
    tdestroy(self->registers, free);
    free(self->running.items);
    free(self);
}
