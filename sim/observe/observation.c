/* The files of an observation, as the process that owns it starts and ends them. */
#include "observe/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gzFile observation_open_file(const char *path, bool appends) {
    const char *extension = strrchr(path, '.');
    char mode[] = {appends ? 'a' : 'w', 'e', extension && strcasecmp(extension, ".gz") == 0 ? '1' : 'T',
                   '\0'};
    gzFile file = gzopen(path, mode);
    if (file)
        gzbuffer(file, 2 * BATCH_BYTES); /* so that zlib writes nothing before a batch ends */
    return file;
}

bool observation_end_batch(wf_observation *self, wf_observation_file output, gzFile file) {
    if (gzflush(file, Z_FINISH) != Z_OK)
        return false;
    int64_t end = gzoffset(file), known = self->whole_bytes[output];
    while (known < end && !atomic_compare_exchange_weak(&self->whole_bytes[output], &known, end))
        continue;
    return true;
}

static void cut_broken_batch(wf_observation *self, wf_observation_file output) {
    struct stat status;
    if (!self->is_stream[output] && stat(self->paths[output], &status) == 0 &&
        status.st_size > self->whole_bytes[output] &&
        truncate(self->paths[output], self->whole_bytes[output]) != 0)
        self->has_failed = true;
}

void observation_fail(wf_observation *self, wf_observation_file output, int error_number) {
    fprintf(stderr, "warpfit: %s: %s\n",
            output == WF_OBSERVE_PROFILE ? "the profile's temporary file" : self->paths[output],
            strerror(error_number));
    cut_broken_batch(self, output);
    *self->paths[output] = '\0';
    self->has_failed = true;
}

static void put_text(wf_observation *self, wf_observation_file output, const char *text, bool appends) {
    if (!*self->paths[output])
        return;
    gzFile file = observation_open_file(self->paths[output], appends);
    bool ok = file && gzputs(file, text) >= 0 && observation_end_batch(self, output, file);
    int error_number = errno;
    gzclose(file);
    if (!ok)
        observation_fail(self, output, error_number);
}

void wf_observation_begin(wf_observation *self) {
    for (wf_observation_file output = 0; output < WF_OBSERVE_FILE_COUNT; output++) {
        /* The reader of a named pipe would take the end of the header for the end of the file. */
        self->open_streams[output] =
            self->is_stream[output] ? open(self->paths[output], O_WRONLY | O_CLOEXEC) : -1;
        put_text(self, output, trace_headers[output], self->is_stream[output]);
    }
}

static void end_file(wf_observation *self, wf_observation_file output) {
    cut_broken_batch(self, output);
    if (output == WF_OBSERVE_TIMELINE)
        put_text(self, output,
                 "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"streams\"}}\n]\n",
                 true);
    if (self->open_streams[output] >= 0)
        close(self->open_streams[output]);
}

bool wf_observation_end(wf_observation *self) {
    bool is_filtered = *self->kernel;
    for (wf_filter_kind kind = 0; kind < WF_FILTER_COUNT; kind++)
        is_filtered |= self->filters[kind].is_set;
    for (wf_observation_file output = 0; output < WF_OBSERVE_FILE_COUNT; output++) {
        end_file(self, output);
        const char *path = output == WF_OBSERVE_PROFILE ? "the profile" : self->paths[output];
        if (!*self->paths[output] || output == WF_OBSERVE_DUMP)
            continue;
        if (output == WF_OBSERVE_STALE_READS && self->rows[output])
            fprintf(stderr, "warpfit: %" PRIu64 " stale reads; see %s\n", (uint64_t)self->rows[output], path);
        else if (!self->rows[output] && is_filtered)
            fprintf(stderr, "warpfit: nothing matched the filters, so %s is empty\n", path);
    }
    if (self->dump_cycle && !self->rows[WF_OBSERVE_DUMP])
        fprintf(stderr, "warpfit: no kernel was running at or after cycle %" PRIu64 ", so there is no dump\n",
                self->dump_cycle);
    return !self->has_failed;
}
