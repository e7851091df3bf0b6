/* What the commands share. Each command is a file of this folder. */
#ifndef CALIBRATE_CLI_CLI_H
#define CALIBRATE_CLI_CLI_H

#include "calibrate/tables/measurements.h"

enum { EXIT_FAILED = 1, EXIT_BAD_INPUT = 2 };

typedef WF_ARRAY(char *) word_list;

typedef struct {
    word_list words; /* that are not options */
    char *output, *config, *base, *at, *sweep, *stats, *gpgpusim_log;
    char *energies, *power_report, *power_period, *trace_level, *steady, *hw_counters, *hw_benchmark, *join,
        *settle;
    char *trace, *trace_memory, *trace_requests, *stale_reads, *timeline, *profile, *registers, *dump,
        *dump_at, *max_cycles, *max_instructions;
    word_list onlys, sets, fixes, frees, withs, simulated;
    unsigned jobs;
    int device;
    unsigned long seed;
    double max_error_percent; /* NAN if not given */
    bool wants_help, is_functional, wants_power, aggregates;
} arguments;

typedef struct {
    const char *name, *usage, *help;
    const char
        *options; /* the letters in arguments.c of those that it takes, after a + if a word ends them */
    bool (*run)(const arguments *given, wf_error *error);
} command;

extern const command measure_command, fit_command, validate_command, bench_command, config_command,
    run_command, import_command, power_command;

/* `argv[0]` is the command's name. Release `self` whether or not this succeeds. */
bool arguments_parse(arguments *self, const command *chosen, int argc, char **argv, wf_error *error);
void arguments_release(arguments *self);
void print_command_help(const command *chosen, FILE *out);

bool fail_usage(const command *chosen, const char *cause, wf_error *error);

bool parse_whole(const char *option, const char *text, double least, double most, double *value,
                 wf_error *error);

/* gpus.c */

/* Loads a GPU, and says which of its GPGPU-Sim options are not modelled. */
bool load_gpu(wf_config *config, const char *name, wf_error *error);

/* Applies each --set, and checks the result. */
bool apply_sets(wf_config *config, const arguments *given, wf_error *error);

/* The GPU that a fit starts from, with the device's facts. `name` may be NULL. It is renamed, unless it is a
 * file of the same card. */
bool load_base(wf_config *base, const char *name, const device_facts *device, bool file_is_of_card,
               wf_error *error);

/* Makes sure that the config has energies, and says so if they are another GPU's. */
bool find_energies(wf_config *config, const arguments *given, wf_error *error);

/* writers.c: output_writers that several commands use. */
bool write_ini(FILE *out, const void *config, wf_error *error);
bool write_export(FILE *out, const void *config, wf_error *error);
bool write_table(FILE *out, const void *rows, wf_error *error);

#endif
