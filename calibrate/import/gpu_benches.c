#include "calibrate/import/gpu_benches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOADS,
    CLOCK_MHZ,
    FOOTPRINT_KIB,
    MILLISECONDS,
    MEAN_CYCLES,
    MEDIAN_CYCLES,
    LOW_CYCLES,
    HIGH_CYCLES,
    COLUMNS
};

static bool read_row(table *self, char *line, unsigned line_number, wf_error *error) {
    double values[COLUMNS];
    size_t count = 0;
    for (const char *word; (word = strtok_r(line, " \t\r", &line)); count++)
        if (count == COLUMNS || !wf_parse_number(word, &values[count]) || values[count] < 0)
            return wf_fail(error, WF_BAD_INPUT, "\"%.40s\" has no place in a row of gpu-latency's %d numbers",
                           word, COLUMNS);
    if (count != COLUMNS)
        return wf_fail(error, WF_BAD_INPUT, "%zu numbers, but a row of gpu-latency has %d", count, COLUMNS);

    table_row row = {.point = benchmark_defaults(&latency_benchmark),
                     .result = values[MEAN_CYCLES],
                     .stddev = NAN,
                     .line = line_number};
    double *settings = row.point.values;
    settings[LATENCY_FOOTPRINT] = round(values[FOOTPRINT_KIB] * 1024 / 128) * 128; /* it prints rounded KiB */
    settings[LATENCY_WORDS] = 16;
    /* The first row has the least loads that any launch did. */
    settings[LATENCY_LOADS] =
        self->rows.count ? self->rows.items[0].point.values[LATENCY_LOADS] : round(values[LOADS]);
    return latency_benchmark.check(&row.point, error) && (WF_PUSH(self->rows, row) || wf_fail_memory(error));
}

bool import_gpu_latency(table *self, const char *path, wf_error *error) {
    *self = (table){.benchmark = &latency_benchmark,
                    .source = "gpu-latency of RRZE-HPC/gpu-benches",
                    .has_results = true};
    char *text = wf_read_text(path, SHEET_LIMIT_BYTES, error), *rest = text;
    bool ok = text;
    for (unsigned line_number = 1; ok && rest; line_number++) {
        char *line = wf_trim(strsep(&rest, "\n"));
        /* The clock line lists the MHz seen during the warm-up. */
        if (*line && strncmp(line, "clock:", 6) != 0)
            ok = read_row(self, line, line_number, error) || wf_fail_at(error, "%s:%u: ", path, line_number);
    }
    free(text);
    return ok && (self->rows.count > 0 || wf_fail(error, WF_BAD_INPUT, "%s:1: there are no rows", path));
}
