#include "cli/cli.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the options that may be repeated. */
#define LIST_LETTERS "sfFwSO"

static const option_info options[] = {
    {'o', "output", "PATH", "where to write (also -o)"},
    {'c', "config", "GPU", "a built-in GPU, a gpu.ini or a gpgpusim.config"},
    {'b', "base", "GPU", "start from this; by default the built-in GPU of device.csv's generation"},
    {'s', "set", "KEY=VALUE", "change a parameter first; may be repeated"},
    {'f', "fix", "KEY[=VALUE]", "keep a parameter out of the fit; may be repeated"},
    {'F', "free", "KEY", "let a table of your own kernels move this parameter; may be repeated"},
    {'a', "at", "CSV", "take the points and settings from a table, and answer row for row"},
    {'p', "sweep", "NAME", "run this sweep instead of the full one"},
    {'w', "with", "SETTING=VALUE", "change one of the benchmark's settings; may be repeated"},
    {'m', "max-error", "PERCENT", "exit with 1 if a curve's mean error is larger"},
    {'n', "functional", "", "compute the results with no timing (also PTX_SIM_MODE_FUNC=1)"},
    {'X', "strict", "", "exit with 1 if a launch is refused or faults, whatever the program's status"},
    {'t', "stats", "CSV", "write a row a launch, with every counter"},
    {'g', "gpgpusim-log", "FILE", "write the main counters under GPGPU-Sim's names"},
    {'P', "power", "", "report each kernel's watts and joules"},
    {'R', "power-report", "DIR", "also write them by component, with traces, steady levels and a plot"},
    {'C', "power-period", "CYCLES", "length of a sample; 1000 by default"},
    {'Z', "trace-level", "N", "how hard zlib compresses the traces, 0 to 9; 6 by default"},
    {'Y', "steady", "WATTS:SAMPLES",
     "a steady level stays this close for more than this long; 8:4 by default"},
    {'H', "hw-counters", "CSV", "take the counts that a profiler's table has, such as hw_perf.csv"},
    {'B', "hw-benchmark", "NAME", "the workload of that table which this program is"},
    {'S', "simulate", "COLUMN", "take this one from the simulator all the same; may be repeated"},
    {'A', "aggregate", "", "report power over all kernels together"},
    {'e', "energies", "GPU", "borrow the power model of another GPU"},
    {'i', "trace", "CSV", "write every instruction with its results; a name in .gz is compressed"},
    {'G', "registers", "changed|all", "add the registers to that, by name"},
    {'M', "trace-memory", "CSV", "write each lane's address, space and bank"},
    {'q', "trace-requests", "CSV", "write each request's way to DRAM and back, and each fence"},
    {'x', "stale-reads", "CSV", "write each load that L1 answered with an older value than L2's"},
    {'O', "only", "KEY=VALUE",
     "filter those by kernel, or a range of block, thread, pc, line or cycle; may be repeated"},
    {'l', "profile", "DIR", "write where the cycles went, by reason and by line"},
    {'L', "timeline", "JSON", "write streams, kernels and blocks for Perfetto"},
    {'D', "dump", "FILE", "where dumps of the state go; one is then also made on deadlock and at a limit"},
    {'u', "dump-at", "CYCLE", "dump warps, scoreboards and requests then"},
    {'U', "max-cycles", "N", "stop there, with the statistics so far"},
    {'N', "max-instructions", "N", "the same, soon after so many warp instructions"},
    {'J', "join", "CSV", "for accelwattch: the kernel that each label of the watts file stands for"},
    {'T', "settle", "SECONDS", "watts are averaged over stretches this long until two agree; 1 by default"},
    {'d', "device", "N", "which GPU, as the driver numbers them; 0 by default"},
    {'r', "seed", "N", "chooses the held-out points; 1 by default"},
    {'j', "jobs", "N", "host threads; all cores by default, and at most 8 for run"},
};

bool fail_usage(const command *chosen, const char *cause, wf_error *error) {
    return wf_fail(error, WF_BAD_INPUT, "%s\nusage: warpfit %s %s", cause, chosen->name, chosen->usage);
}

const option_info *next_option(const command *chosen, const option_info *last) {
    for (const option_info *next = last ? last + 1 : options; next < options + WF_COUNT(options); next++)
        if (strchr(chosen->options, next->letter))
            return next;
    return NULL;
}

bool parse_whole(const char *option, const char *text, double least, double most, double *value,
                 wf_error *error) {
    return (wf_parse_number(text, value) && *value == floor(*value) && *value >= least && *value <= most) ||
           wf_fail(error, WF_BAD_INPUT, "--%s is \"%s\", which is not a whole number from %.0f to %.0f",
                   option, text, least, most);
}

static bool take_option(arguments *self, int letter, char *value, wf_error *error) {
    char **const texts[] = {&self->output,       &self->config,         &self->base,
                            &self->at,           &self->sweep,          &self->stats,
                            &self->gpgpusim_log, &self->energies,       &self->power_report,
                            &self->power_period, &self->trace_level,    &self->steady,
                            &self->hw_counters,  &self->hw_benchmark,   &self->join,
                            &self->settle,       &self->trace,          &self->registers,
                            &self->trace_memory, &self->trace_requests, &self->stale_reads,
                            &self->profile,      &self->timeline,       &self->dump,
                            &self->dump_at,      &self->max_cycles,     &self->max_instructions};
    word_list *const lists[] = {&self->sets,      &self->fixes, &self->frees, &self->withs,
                                &self->simulated, &self->onlys, &self->words};
    bool *const flags[] = {&self->is_functional, &self->is_strict, &self->wants_power, &self->aggregates};
    static const char text_letters[] = "ocbaptgeRCZYHBJTiGMqxlLDuUN", flag_letters[] = "nXPA",
                      list_letters[] = LIST_LETTERS "\1"; /* getopt gives 1 for a plain word */
    double number = 0;
    bool ok = true;
    if (strchr(text_letters, letter)) {
        *texts[strchr(text_letters, letter) - text_letters] = value;
    } else if (strchr(list_letters, letter)) {
        word_list *list = lists[strchr(list_letters, letter) - list_letters];
        ok = WF_PUSH(*list, value) || wf_fail_memory(error);
    } else if (strchr(flag_letters, letter)) {
        *flags[strchr(flag_letters, letter) - flag_letters] = true;
    } else if (letter == 'j') {
        ok = parse_whole("jobs", value, 1, 1024, &number, error);
        self->jobs = ok ? (unsigned)number : 0;
    } else if (letter == 'd') {
        ok = parse_whole("device", value, 0, 1023, &number, error);
        self->device = ok ? (int)number : 0;
    } else if (letter == 'r') {
        ok = parse_whole("seed", value, 0, UINT32_MAX, &number, error);
        self->seed = ok ? (unsigned long)number : 0;
    } else {
        ok = (wf_parse_number(value, &self->max_error_percent) && self->max_error_percent >= 0) ||
             wf_fail(error, WF_BAD_INPUT, "--max-error is \"%s\", which is not a number from 0 up", value);
    }
    return ok;
}

/* An option as it was typed. Of one that may be repeated, `key` is the part before any "=". */
typedef struct {
    const option_info *option;
    char key[128];
    const char *value; /* or NULL */
} typed_option;

typedef WF_ARRAY(typed_option) typed_options;

static typed_option typed_option_of(const option_info *option, const char *text) {
    typed_option typed = {option, "", text};
    if (!text || !strchr(LIST_LETTERS, option->letter))
        return typed;
    text += strspn(text, " \t");
    snprintf(typed.key, sizeof typed.key, "%.*s", (int)strcspn(text, "= \t"), text);
    typed.value = strchr(text, '=') ? strchr(text, '=') + 1 : NULL;
    return typed;
}

/* --set and --fix both give a parameter its value. */
static bool conflict(const typed_option *first, const typed_option *second) {
    bool set_the_same = first->option == second->option ||
                        (strchr("sf", first->option->letter) && strchr("sf", second->option->letter));
    return set_the_same && strcasecmp(first->key, second->key) == 0 && first->value && second->value &&
           strcmp(first->value, second->value) != 0;
}

/* Refuses an option that would take the place of an earlier one. */
static bool note_option(typed_options *earlier, int letter, const char *text, wf_error *error) {
    const option_info *option = options;
    while (option->letter != letter)
        option++;
    typed_option typed = typed_option_of(option, text);
    for (size_t i = 0; i < earlier->count; i++)
        if (conflict(&earlier->items[i], &typed))
            return wf_fail(error, WF_BAD_INPUT,
                           "--%s%s%s is given twice, as \"%s\" and as \"%s\", and one would be dropped",
                           option->name, *typed.key ? " " : "", typed.key, earlier->items[i].value,
                           typed.value);
    return WF_PUSH(*earlier, typed) || wf_fail_memory(error);
}

bool arguments_parse(arguments *self, const command *chosen, int argc, char **argv, wf_error *error) {
    *self = (arguments){.seed = 1, .max_error_percent = NAN};
    struct option taken[WF_COUNT(options) + 2] = {{"help", no_argument, NULL, 'h'}};
    size_t count = 1;
    FOR_EACH_OPTION (own, chosen)
        taken[count++] =
            (struct option){own->name, *own->value ? required_argument : no_argument, NULL, own->letter};

    const char *short_options = *chosen->options == '+' ? "+:ho:j:" : "-:ho:j:";
    typed_options earlier = {0};
    bool ok = true;
    for (int letter; ok && (letter = getopt_long(argc, argv, short_options, taken, NULL)) != -1;) {
        char cause[256];
        snprintf(cause, sizeof cause, letter == ':' ? "%s needs a value" : "unknown option %s",
                 argv[optind - 1]);
        if (letter == 'h')
            self->wants_help = true;
        else if (letter != 1 && !strchr(chosen->options, letter))
            ok = fail_usage(chosen, cause, error);
        else
            ok = (letter == 1 || note_option(&earlier, letter, optarg, error)) &&
                 take_option(self, letter, optarg, error);
    }
    free(earlier.items);
    self->own_words = self->words.count;
    while (ok && optind < argc)
        ok = WF_PUSH(self->words, argv[optind++]) || wf_fail_memory(error);
    return ok;
}

void arguments_release(arguments *self) {
    free(self->words.items);
    free(self->sets.items);
    free(self->fixes.items);
    free(self->frees.items);
    free(self->withs.items);
    free(self->simulated.items);
    free(self->onlys.items);
}
