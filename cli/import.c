/* warpfit import: converts other tools' output to tables. */
#include "calibrate/import/folder.h"
#include "cli/command.h"
#include "cli/options/shared.h"

#include <strings.h>

typedef struct {
    char *output, *join;
} command_options;

static const option_info option_table[] = {
    OUTPUT_OPTION(output),
    {"join", "CSV", INTO(join),
     .help = "for accelwattch: the kernel that each label of the watts file stands for"},
    {0},
};

static bool run(invocation *call, wf_error *error) {
    const command_options *options = call->options;
    if (call->words.count < 2 || !options->output)
        return fail_usage(call, "give a format, its files and -o", error);
    const char *format = call->words.items[0];
    word_list files = words_after_first(&call->words);
    if (strcasecmp(format, "accelwattch") != 0)
        return import_into_folder(options->output, format, &files, error);
    if (files.count != 2)
        return fail_usage(call, "accelwattch takes two files: its counters and its watts", error);
    return import_accelwattch_into_folder(options->output, &files, options->join, error);
}

const command import_command = {
    "import",
    "FORMAT FILE... -o DIR",
    "Converts other tools' output about one card to measurement tables.\n"
    "FORMAT is gpu-benches, cudabmk, accel-sim, mt4g or accelwattch.",
    .options = option_table,
    .options_bytes = sizeof(command_options),
    .run = run,
    .first_words = "gpu-benches cudabmk accel-sim mt4g accelwattch",
};
