/* warpfit measure: takes the tables from a real GPU. */
#include "calibrate/measure/folder.h"
#include "cli/command.h"
#include "cli/options/shared.h"

typedef struct {
    char *output;
    uint64_t device;
    double settle_seconds;
} command_options;

static const option_info option_table[] = {
    OUTPUT_OPTION(output),
    {"settle", "SECONDS", INTO(settle_seconds),
     .help = "watts are averaged over stretches this long until two agree; 1 by default", .most = 60,
     .initial = 1},
    {"device", "N", INTO(device), .help = "which GPU, as the driver numbers them; 0 by default",
     .most = 1023},
    {0},
};

static bool run(invocation *call, wf_error *error) {
    const command_options *options = call->options;
    if (!options->output)
        return fail_usage(call, "give -o", error);
    return measure_into_folder(options->output, (int)options->device, &call->words, options->settle_seconds,
                               error);
}

const command measure_command = {
    "measure",
    "-o DIR [NAME...] [--device N]",
    "Runs the benchmarks, or those named, on a real GPU, and writes tables for `warpfit fit`.\n"
    "It needs only the driver, and changes no setting of the card. Tables that are in DIR are kept.\n"
    "The name power measures watts for `warpfit power fit`; it is left out unless it is named.",
    .options = option_table,
    .options_bytes = sizeof(command_options),
    .run = run,
    .first_words = "power",
    .takes_benchmarks = true,
};
