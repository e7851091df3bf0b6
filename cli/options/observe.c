#include "cli/options/observe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static long debug_level(void) {
    const char *text = getenv("PTX_SIM_DEBUG");
    return text ? strtol(text, NULL, 10) : 0;
}

/* "7", "7-9", "7-" or "-9". */
static bool read_range(const char *what, const char *text, wf_number_range *range, wf_error *error) {
    char first[64];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, "-"), text);
    const char *dash = strchr(text, '-'), *last = dash ? dash + 1 : first;
    double low = 0, high = LARGEST_COUNT;
    if (!*text || (*first && !wf_parse_number(first, &low)) || (*last && !wf_parse_number(last, &high)) ||
        low > high || high > LARGEST_COUNT || low != floor(low) || high != floor(high))
        return wf_fail(error, WF_BAD_INPUT,
                       "%s is \"%s\", which is not a whole number or a range such as 100-200", what, text);
    *range = (wf_number_range){true, (uint64_t)low, (uint64_t)high};
    return true;
}

static bool read_filter(wf_observation *self, const char *text, wf_error *error) {
    char key[32];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(text, "="), text);
    const char *equals = strchr(text, '=');
    int kind = wf_choice_index(WF_FILTER_NAMES "|kernel", key);
    if (kind < 0 || !equals)
        return wf_fail(error, WF_BAD_INPUT,
                       "--only is \"%s\"; give KEY=VALUE, with a key of kernel|" WF_FILTER_NAMES, text);
    if (kind == WF_FILTER_COUNT)
        snprintf(self->kernel, sizeof self->kernel, "%s", equals + 1);
    return kind == WF_FILTER_COUNT || read_range(key, equals + 1, &self->filters[kind], error);
}

static bool read_environment(wf_observation *self, char **trace, wf_error *error) {
    const char *uid = getenv("PTX_SIM_DEBUG_THREAD_UID"), *pc = getenv("PTX_SIM_DEBUG_PC");
    long level = debug_level();
    if (level < DEBUG_INSTRUCTIONS)
        return true;
    *trace = *trace ? *trace : "warpfit-trace.csv";
    fprintf(stderr, "warpfit: PTX_SIM_DEBUG is %ld, so instructions are traced to %s\n", level, *trace);
    self->registers = level >= DEBUG_ALL_REGISTERS       ? WF_REGISTERS_ALL
                      : level >= DEBUG_CHANGED_REGISTERS ? WF_REGISTERS_CHANGED
                                                         : WF_REGISTERS_NONE;
    return (!uid || !*uid ||
            read_range("PTX_SIM_DEBUG_THREAD_UID", uid, &self->filters[WF_FILTER_UID], error)) &&
           (!pc || !*pc || read_range("PTX_SIM_DEBUG_PC", pc, &self->filters[WF_FILTER_PC], error));
}

/* The files that --only filters, which are all but the dump. */
static bool has_filtered_file(char *const *paths) {
    for (wf_observation_file file = 0; file < WF_OBSERVE_FILE_COUNT; file++)
        if (paths[file] && file != WF_OBSERVE_DUMP)
            return true;
    return false;
}

static bool needs_timing(const observe_options *options) {
    char *const *paths = options->paths;
    return paths[WF_OBSERVE_REQUESTS] || paths[WF_OBSERVE_STALE_READS] || paths[WF_OBSERVE_TIMELINE] ||
           paths[WF_OBSERVE_DUMP] || options->dump_cycle || options->max_cycles;
}

bool wants_observation(const observe_options *options) {
    return debug_level() >= DEBUG_INSTRUCTIONS || has_filtered_file(options->paths) ||
           needs_timing(options) || options->max_instructions || options->registers || options->filters.count;
}

bool plan_observation(observation_plan *plan, const observe_options *options, bool is_functional,
                      wf_error *error) {
    *plan = (observation_plan){.observation = {.dump_cycle = options->dump_cycle,
                                               .max_cycles = options->max_cycles,
                                               .max_instructions = options->max_instructions}};
    memcpy(plan->paths, options->paths, sizeof plan->paths);
    wf_observation *observation = &plan->observation;
    if (!read_environment(observation, &plan->paths[WF_OBSERVE_INSTRUCTIONS], error))
        return false;
    if (is_functional && needs_timing(options))
        return wf_fail(error, WF_BAD_INPUT,
                       "requests, stale reads, timelines, dumps and cycles need timing, so they cannot go "
                       "with functional mode");
    int view = options->registers ? wf_choice_index(WF_REGISTER_VIEW_NAMES, options->registers)
                                  : (int)observation->registers;
    if (view < 0 || (options->registers && !plan->paths[WF_OBSERVE_INSTRUCTIONS]))
        return wf_fail(error, WF_BAD_INPUT, "--registers goes with --trace, and is changed or all");
    if (options->filters.count && !has_filtered_file(plan->paths))
        return wf_fail(error, WF_BAD_INPUT, "--only filters a trace, and none was asked for");
    observation->registers = (wf_register_view)view;
    for (size_t i = 0; i < options->filters.count; i++)
        if (!read_filter(observation, options->filters.items[i], error))
            return false;
    return true;
}
