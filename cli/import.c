#include "calibrate/import/import.h"
#include "calibrate/import/accelwattch.h"
#include "calibrate/outputs.h"
#include "cli/cli.h"

#include <string.h>
#include <strings.h>

/* Only what the same import wrote before may be replaced. */
static bool may_write(const outputs *files, const char *name, const char *source, wf_error *error) {
    char path[2 * PATH_MAX], found[512] = "", own[512] = "";
    snprintf(path, sizeof path, "%s/%s", files->folder.text, name);
    FILE *there = fopen(path, "r"), *line = fmemopen(own, sizeof own, "w");
    if (line) {
        write_source_line(source, line);
        fclose(line);
    }
    bool is_own = !there || (fgets(found, sizeof found, there) && strcmp(found, own) == 0);
    if (there)
        fclose(there);
    return is_own ||
           wf_fail(error, WF_BAD_INPUT,
                   "%s is there already, from another source; move it, or choose another folder", path);
}

static bool write_file(outputs *files, const arguments *given, const char *name, const char *source,
                       output_writer write, const void *subject, wf_error *error) {
    return outputs_plan(files, name, given->words.items + 1, given->words.count - 1, error) &&
           may_write(files, name, source, error) && outputs_write(files, name, write, subject, error);
}

static bool write_files(const import *read, const arguments *given, wf_error *error) {
    const imported_table *tables = read->tables.items;
    outputs files;
    bool ok = outputs_open(&files, given->output, error) &&
              (!read->device.input || write_file(&files, given, "device.csv", read->device.source,
                                                 write_imported_device, read, error));
    for (size_t i = 0; ok && i < read->tables.count; i++)
        ok = write_file(&files, given, tables[i].file_name, tables[i].rows.source, write_table,
                        &tables[i].rows, error);
    ok = ok && outputs_commit(&files, error);
    for (size_t i = 0; ok && i < read->tables.count; i++)
        fprintf(stderr, "warpfit: wrote %s/%s, %zu points\n", given->output, tables[i].file_name,
                tables[i].rows.rows.count);
    outputs_close(&files);
    return ok;
}

static bool join_accelwattch(const arguments *given, wf_error *error) {
    if (given->words.count != 3)
        return fail_usage(&import_command, "accelwattch takes two files: its counters and its watts", error);
    accelwattch_import joined = {0};
    outputs files = {0};
    bool ok =
        accelwattch_read(&joined, given->words.items + 1, given->join, stderr, error) &&
        outputs_open(&files, given->output, error) &&
        write_file(&files, given, "power.csv", ACCELWATTCH_SOURCE, write_accelwattch_table, &joined, error) &&
        outputs_commit(&files, error);
    if (ok)
        fprintf(stderr, "warpfit: wrote %s/power.csv, %zu kernels\n", given->output, joined.rows.count);
    outputs_close(&files);
    accelwattch_release(&joined);
    return ok;
}

static bool run(const arguments *given, wf_error *error) {
    if (given->words.count < 2 || !given->output)
        return fail_usage(&import_command, "give a format, its files and -o", error);
    if (strcasecmp(given->words.items[0], "accelwattch") == 0)
        return join_accelwattch(given, error);
    const import_format *format = import_format_find(given->words.items[0], error);
    struct import read = {.warnings = stderr, .error = error};
    bool ok = format;
    for (size_t i = 1; ok && i < given->words.count; i++)
        ok = import_file(&read, format, given->words.items[i]);
    ok = ok && write_files(&read, given, error);
    import_release(&read);
    return ok;
}

const command import_command = {
    "import",
    "FORMAT FILE... -o DIR",
    "Converts other tools' output about one card to measurement tables.\n"
    "FORMAT is gpu-benches, cudabmk, accel-sim, mt4g or accelwattch.",
    "oJ",
    .run = run,
    .first_words = "gpu-benches cudabmk accel-sim mt4g accelwattch",
};
