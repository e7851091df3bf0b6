/* The files of a recording, as the process that owns it starts and ends them. */
#include "observe/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gzFile open_output(const char *path, bool appends) {
    const char *extension = strrchr(path, '.');
    char mode[] = {appends ? 'a' : 'w', 'e', extension && strcasecmp(extension, ".gz") == 0 ? '1' : 'T',
                   '\0'};
    gzFile file = gzopen(path, mode);
    if (file)
        gzbuffer(file, 2 * BATCH_BYTES); /* so that zlib writes nothing before a batch ends */
    return file;
}

bool recording_end_batch(recording *self, recorded_output output, gzFile file) {
    if (gzflush(file, Z_FINISH) != Z_OK)
        return false;
    int64_t end = gzoffset(file), known = self->whole_bytes[output];
    while (known < end && !atomic_compare_exchange_weak(&self->whole_bytes[output], &known, end))
        continue;
    return true;
}

static void cut_broken_batch(recording *self, recorded_output output) {
    struct stat status;
    if (!self->is_stream[output] && stat(self->paths[output], &status) == 0 &&
        status.st_size > self->whole_bytes[output] &&
        truncate(self->paths[output], self->whole_bytes[output]) != 0)
        self->has_failed = true;
}

void recording_fail(recording *self, recorded_output output, int error_number) {
    fprintf(stderr, "warpfit: %s: %s\n",
            output == OUTPUT_PROFILE ? "the profile's temporary file" : self->paths[output],
            strerror(error_number));
    cut_broken_batch(self, output);
    *self->paths[output] = '\0';
    self->has_failed = true;
}

static void put_text(recording *self, recorded_output output, const char *text, bool appends) {
    if (!*self->paths[output])
        return;
    gzFile file = open_output(self->paths[output], appends);
    bool ok = file && gzputs(file, text) >= 0 && recording_end_batch(self, output, file);
    int error_number = errno;
    gzclose(file);
    if (!ok)
        recording_fail(self, output, error_number);
}

void recording_begin(recording *self) {
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++) {
        /* The reader of a named pipe would take the end of the header for the end of the file. */
        self->open_streams[output] =
            self->is_stream[output] ? open(self->paths[output], O_WRONLY | O_CLOEXEC) : -1;
        put_text(self, output, trace_headers[output], self->is_stream[output]);
    }
}

static void end_file(recording *self, recorded_output output) {
    cut_broken_batch(self, output);
    if (output == OUTPUT_TIMELINE)
        put_text(self, output,
                 "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"streams\"}}\n]\n",
                 true);
    if (self->open_streams[output] >= 0)
        close(self->open_streams[output]);
}

bool recording_end(recording *self) {
    bool is_filtered = *self->kernel;
    for (filter_kind kind = 0; kind < FILTER_COUNT; kind++)
        is_filtered |= self->filters[kind].is_set;
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++) {
        end_file(self, output);
        const char *path = output == OUTPUT_PROFILE ? "the profile" : self->paths[output];
        if (!*self->paths[output] || output == OUTPUT_DUMP)
            continue;
        if (output == OUTPUT_STALE_READS && self->rows[output])
            fprintf(stderr, "warpfit: %" PRIu64 " stale reads; see %s\n", (uint64_t)self->rows[output], path);
        else if (!self->rows[output] && is_filtered)
            fprintf(stderr, "warpfit: nothing matched the filters, so %s is empty\n", path);
    }
    if (self->dump_cycle && !self->rows[OUTPUT_DUMP])
        fprintf(stderr, "warpfit: no kernel was running at or after cycle %" PRIu64 ", so there is no dump\n",
                self->dump_cycle);
    return !self->has_failed;
}
