/* The files of a recording, as the process that owns it starts and ends them. */
#include "observe/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

gzFile open_output(const char *path, bool appends) {
    const char *extension = strrchr(path, '.');
    char mode[] = {appends ? 'a' : 'w', 'e', extension && strcasecmp(extension, ".gz") == 0 ? '1' : 'T',
                   '\0'};
    return gzopen(path, mode);
}

void recording_fail(recording *self, recorded_output output, const char *cause) {
    fprintf(stderr, "warpfit: %s: %s\n",
            output == OUTPUT_PROFILE ? "the profile's temporary file" : self->paths[output], cause);
    *self->paths[output] = '\0';
    self->has_failed = true;
}

static void put_text(recording *self, recorded_output output, const char *text, bool appends) {
    if (!*self->paths[output])
        return;
    gzFile file = open_output(self->paths[output], appends);
    bool ok = file && gzputs(file, text) >= 0;
    if (gzclose(file) != Z_OK || !ok)
        recording_fail(self, output, strerror(errno));
}

void recording_begin(recording *self) {
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++)
        put_text(self, output, trace_headers[output], false);
}

bool recording_end(recording *self) {
    bool is_filtered = *self->kernel;
    for (filter_kind kind = 0; kind < FILTER_COUNT; kind++)
        is_filtered |= self->filters[kind].is_set;
    put_text(self, OUTPUT_TIMELINE,
             "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"streams\"}}\n]\n", true);
    for (recorded_output output = 0; output < OUTPUT_COUNT; output++) {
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
