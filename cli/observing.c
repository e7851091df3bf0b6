#include "cli/observing.h"

#include "calibrate/outputs.h"
#include "run/observe/profile_report.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const double MOST_NUMBER = 1e18;

static bool has_outputs(const arguments *given) {
    return given->trace || given->trace_memory || given->trace_requests || given->stale_reads ||
           given->timeline || given->profile;
}

static long debug_level(void) {
    const char *text = getenv("PTX_SIM_DEBUG");
    return text ? strtol(text, NULL, 10) : 0;
}

bool is_observing(const arguments *given) {
    return debug_level() >= DEBUG_INSTRUCTIONS || has_outputs(given) || given->dump || given->dump_at ||
           given->max_cycles || given->max_instructions || given->registers || given->onlys.count;
}

static bool read_count(const char *option, const char *text, uint64_t *count, wf_error *error) {
    double number = 0;
    bool ok = !text || parse_whole(option, text, 1, MOST_NUMBER, &number, error);
    *count = ok && text ? (uint64_t)number : *count;
    return ok;
}

/* "7", "7-9", "7-" or "-9". */
static bool read_range(const char *what, const char *text, number_range *range, wf_error *error) {
    char first[64];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, "-"), text);
    const char *dash = strchr(text, '-'), *last = dash ? dash + 1 : first;
    double low = 0, high = MOST_NUMBER;
    if (!*text || (*first && !wf_parse_number(first, &low)) || (*last && !wf_parse_number(last, &high)) ||
        low > high || high > MOST_NUMBER || low != floor(low) || high != floor(high))
        return wf_fail(error, WF_BAD_INPUT,
                       "%s is \"%s\", which is not a whole number or a range such as 100-200", what, text);
    *range = (number_range){true, (uint64_t)low, (uint64_t)high};
    return true;
}

static bool read_filter(recording *self, const char *text, wf_error *error) {
    char key[32];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(text, "="), text);
    const char *equals = strchr(text, '=');
    int kind = wf_choice_index(FILTER_NAMES "|kernel", key);
    if (kind < 0 || !equals)
        return wf_fail(error, WF_BAD_INPUT,
                       "--only is \"%s\"; give KEY=VALUE, with a key of kernel|" FILTER_NAMES, text);
    if (kind == FILTER_COUNT)
        snprintf(self->kernel, sizeof self->kernel, "%s", equals + 1);
    return kind == FILTER_COUNT || read_range(key, equals + 1, &self->filters[kind], error);
}

static bool read_environment(recording *self, const char **trace, wf_error *error) {
    const char *uid = getenv("PTX_SIM_DEBUG_THREAD_UID"), *pc = getenv("PTX_SIM_DEBUG_PC");
    long level = debug_level();
    if (level < DEBUG_INSTRUCTIONS)
        return true;
    *trace = *trace ? *trace : "warpfit-trace.csv";
    fprintf(stderr, "warpfit: PTX_SIM_DEBUG is %ld, so instructions are traced to %s\n", level, *trace);
    self->registers = level >= DEBUG_ALL_REGISTERS       ? REGISTERS_ALL
                      : level >= DEBUG_CHANGED_REGISTERS ? REGISTERS_CHANGED
                                                         : REGISTERS_NONE;
    return (!uid || !*uid ||
            read_range("PTX_SIM_DEBUG_THREAD_UID", uid, &self->filters[FILTER_UID], error)) &&
           (!pc || !*pc || read_range("PTX_SIM_DEBUG_PC", pc, &self->filters[FILTER_PC], error));
}

/* The program may change its working directory, so paths are made absolute. */
static bool place_files(recording *self, const char *const *paths, output_claims *claims, wf_error *error) {
    static const output_kind kinds[OUTPUT_PROFILE] = {
        [OUTPUT_INSTRUCTIONS] = FILE_INSTRUCTIONS, [OUTPUT_ACCESSES] = FILE_ACCESSES,
        [OUTPUT_REQUESTS] = FILE_REQUESTS,         [OUTPUT_STALE_READS] = FILE_STALE_READS,
        [OUTPUT_TIMELINE] = FILE_TIMELINE,         [OUTPUT_DUMP] = FILE_DUMP};
    path_text folder;
    if (!getcwd(folder.text, sizeof folder.text))
        folder = (path_text){"."};
    for (recorded_output output = 0; output < OUTPUT_PROFILE; output++) {
        if (!paths[output])
            continue;
        if (!claim_file(claims, paths[output], kinds[output], error))
            return false;
        output_place place = output_place_of(paths[output]);
        path_text whole = *place.typed.text == '/' ? place.typed : path_join(folder.text, place.typed.text);
        memcpy(self->paths[output], whole.text, sizeof whole.text);
        self->is_stream[output] = place.is_stream;
    }
    return true;
}

/* The file lasts as long as this process. */
static bool place_profile(recording *self, wf_error *error) {
    int file = memfd_create("warpfit-profile", MFD_CLOEXEC);
    snprintf(self->paths[OUTPUT_PROFILE], PATH_MAX, "%s", path_of_descriptor(file).text);
    return file >= 0 || wf_fail(error, WF_SYSTEM, "cannot make a file for the profile: %s", strerror(errno));
}

bool observing_plan(recording *self, const arguments *given, output_claims *claims, wf_error *error) {
    const char *paths[OUTPUT_PROFILE] = {given->trace,       given->trace_memory, given->trace_requests,
                                         given->stale_reads, given->timeline,     given->dump};
    if (!read_environment(self, &paths[OUTPUT_INSTRUCTIONS], error))
        return false;
    if (given->is_functional && (given->trace_requests || given->stale_reads || given->timeline ||
                                 given->dump || given->dump_at || given->max_cycles))
        return wf_fail(error, WF_BAD_INPUT,
                       "requests, stale reads, timelines, dumps and cycles need timing, so they cannot go "
                       "with functional mode");
    int view =
        given->registers ? wf_choice_index(REGISTER_VIEW_NAMES, given->registers) : (int)self->registers;
    if (view < 0 || (given->registers && !paths[OUTPUT_INSTRUCTIONS]))
        return wf_fail(error, WF_BAD_INPUT, "--registers goes with --trace, and is changed or all");
    if (given->onlys.count && !has_outputs(given) && !paths[OUTPUT_INSTRUCTIONS])
        return wf_fail(error, WF_BAD_INPUT, "--only filters a trace, and none was asked for");
    self->registers = (register_view)view;
    for (size_t i = 0; i < given->onlys.count; i++)
        if (!read_filter(self, given->onlys.items[i], error))
            return false;
    return read_count("dump-at", given->dump_at, &self->dump_cycle, error) &&
           read_count("max-cycles", given->max_cycles, &self->most_cycles, error) &&
           read_count("max-instructions", given->max_instructions, &self->most_instructions, error) &&
           place_files(self, paths, claims, error) &&
           claim_folder_of(claims, given->profile, IN_PROFILE, error) &&
           (!given->profile || place_profile(self, error));
}

bool observing_finish(recording *self, const arguments *given, const char *gpu_name, const word_list *inputs,
                      wf_error *error) {
    bool are_files_whole = recording_end(self);
    if (*self->paths[OUTPUT_PROFILE] && !write_profile(self->paths[OUTPUT_PROFILE], given->profile, gpu_name,
                                                       inputs->items, inputs->count, error))
        return false;
    if (!are_files_whole)
        return wf_fail(error, WF_SYSTEM, "not every file could be written");
    return !self->has_stopped ||
           wf_fail(error, WF_STOPPED, "the run was stopped at its limit, and its figures are those so far");
}
