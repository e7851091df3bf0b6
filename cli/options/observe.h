/* The options that observe a run, which `run` and `bench` share. */
#ifndef CLI_OPTIONS_OBSERVE_H
#define CLI_OPTIONS_OBSERVE_H

#include "cli/options/table.h"
#include "run/observe/files.h"

typedef struct {
    char *paths[WF_OBSERVE_FILE_COUNT], *registers;
    word_list filters;
    uint64_t dump_cycle, max_cycles, max_instructions; /* 0 if not given */
} observe_options;

#define LARGEST_COUNT 1e18

// NOLINTBEGIN(bugprone-macro-parentheses): a field's name cannot be put in parentheses
// clang-format off
#define OBSERVE_OPTIONS(field) \
    {"trace", "CSV", INTO(field.paths[WF_OBSERVE_INSTRUCTIONS]), \
     .help = "write every instruction with its results; a name in .gz is compressed"}, \
    {"registers", "changed|all", INTO(field.registers), \
     .help = "add the registers to that, by name"}, \
    {"trace-memory", "CSV", INTO(field.paths[WF_OBSERVE_ACCESSES]), \
     .help = "write each lane's address, space and bank"}, \
    {"trace-requests", "CSV", INTO(field.paths[WF_OBSERVE_REQUESTS]), \
     .help = "write each request's way to DRAM and back, and each fence"}, \
    {"stale-reads", "CSV", INTO(field.paths[WF_OBSERVE_STALE_READS]), \
     .help = "write each load that L1 answered with an older value than L2's"}, \
    {"only", "KEY=VALUE", INTO(field.filters), \
     .help = "filter those by kernel, or a range of block, thread, pc, line or cycle"}, \
    {"profile", "DIR", INTO(field.paths[WF_OBSERVE_PROFILE]), \
     .help = "write where the cycles went, by reason and by line"}, \
    {"timeline", "JSON", INTO(field.paths[WF_OBSERVE_TIMELINE]), \
     .help = "write streams, kernels and blocks for Perfetto"}, \
    {"dump", "FILE", INTO(field.paths[WF_OBSERVE_DUMP]), \
     .help = "where dumps of the state go; one is then also made on deadlock and at a limit"}, \
    {"dump-at", "CYCLE", INTO(field.dump_cycle), .least = 1, .most = LARGEST_COUNT, \
     .help = "dump warps, scoreboards and requests then"}, \
    {"max-cycles", "N", INTO(field.max_cycles), .least = 1, .most = LARGEST_COUNT, \
     .help = "stop there, with the statistics so far"}, \
    {"max-instructions", "N", INTO(field.max_instructions), .least = 1, .most = LARGEST_COUNT, \
     .help = "the same, soon after so many warp instructions"}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

/* GPGPU-Sim's levels of PTX_SIM_DEBUG. */
enum { DEBUG_INSTRUCTIONS = 5, DEBUG_CHANGED_REGISTERS = 6, DEBUG_ALL_REGISTERS = 10 };

/* True if any of these options is given, or PTX_SIM_DEBUG asks for a trace. */
bool wants_observation(const observe_options *options);

bool plan_observation(observation_plan *plan, const observe_options *options, bool is_functional,
                      wf_error *error);

#endif
