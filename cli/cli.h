/* What the commands share. Each command is a file of this folder. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "calibrate/outputs.h"
#include "calibrate/tables/measurements.h"
#include "calibrate/tables/table.h"
#include "run/tasks/ranks.h"

enum { EXIT_FAILED = 1, EXIT_BAD_INPUT = 2 };

typedef WF_ARRAY(char *) word_list;

typedef struct {
    word_list words;  /* that are not options */
    size_t own_words; /* those of them before any "--" */
    char *output, *config, *base, *at, *sweep, *stats, *gpgpusim_log;
    char *energies, *power_report, *power_period, *trace_level, *steady, *hw_counters, *hw_benchmark, *join,
        *settle;
    char *trace, *trace_memory, *trace_requests, *stale_reads, *timeline, *profile, *registers, *dump,
        *dump_at, *max_cycles, *max_instructions;
    word_list onlys, sets, fixes, frees, withs, simulated;
    unsigned jobs;
    const ranks *team; /* for a command that shares its simulations */
    int device;
    unsigned long seed;
    double max_error_percent; /* NAN if not given */
    bool wants_help, is_functional, is_strict, wants_power, aggregates;
} arguments;

typedef struct {
    const char *name, *usage, *help;
    const char
        *options; /* the letters in arguments.c of those that it takes, after a + if a word ends them */
    bool (*run)(const arguments *given, wf_error *error);
    const char *first_words; /* that a shell may offer, or NULL */
    bool takes_benchmarks;
    bool shares_simulations; /* among the ranks of an mpirun or srun */
} command;

extern const command measure_command, fit_command, validate_command, bench_command, config_command,
    run_command, sweep_command, import_command, power_command;

/* `argv[0]` is the command's name. Release `self` whether or not this succeeds. */
bool arguments_parse(arguments *self, const command *chosen, int argc, char **argv, wf_error *error);
void arguments_release(arguments *self);

typedef struct {
    char letter;
    const char *name, *value, *help;
} option_info;

/* A command's option after `last`, which is NULL for the first. */
const option_info *next_option(const command *chosen, const option_info *last);
#define FOR_EACH_OPTION(name, owner)                                                                         \
    for (const option_info *(name) = next_option(owner, NULL); (name); (name) = next_option(owner, name))

/* help.c: all that describes the commands. NULL ends their list. */
extern const command *const all_commands[];
void print_help(FILE *out);
void print_command_help(const command *chosen, FILE *out);
void print_man_page(FILE *out);
void print_bash_completion(FILE *out);

bool fail_usage(const command *chosen, const char *cause, wf_error *error);

bool parse_whole(const char *option, const char *text, double least, double most, double *value,
                 wf_error *error);

/* main.c: the folder of the program itself, which also holds what it loads. */
bool find_own_folder(path_text *folder, wf_error *error);

/* points.c: adds the points that --at, --sweep and --with choose to a table of a benchmark. */
bool add_chosen_points(table *rows, const wf_params *params, const arguments *given, wf_error *error);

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
