#include "calibrate/cli/cli.h"
#include "calibrate/import/gpu_benches.h"
#include "calibrate/outputs.h"

#include <stdlib.h>
#include <string.h>

static bool run(const arguments *given, wf_error *error) {
    if (given->words.count != 2 || !given->output)
        return fail_usage(&import_command, "give a format, one file and -o", error);
    if (strcmp(given->words.items[0], "gpu-benches") != 0)
        return wf_fail(error, WF_BAD_INPUT, "unknown format \"%s\"; the known one is gpu-benches",
                       given->words.items[0]);
    table rows;
    outputs files = {0};
    bool ok = import_gpu_latency(&rows, given->words.items[1], error) &&
              outputs_open(&files, given->output, error) &&
              outputs_plan(&files, "latency.csv", given->words.items + 1, 1, error) &&
              outputs_write(&files, "latency.csv", write_table, &rows, error) &&
              outputs_commit(&files, error);
    outputs_close(&files);
    free(rows.rows.items);
    return ok;
}

const command import_command = {
    "import",
    "gpu-benches FILE -o DIR",
    "Converts the output of gpu-benches' gpu-latency to DIR/latency.csv.",
    "o",
    run,
};
