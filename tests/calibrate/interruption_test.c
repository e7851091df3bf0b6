/* A second run into the same folder is cut short, and must leave the first one's files as they were. */
#include "program.h"

#include <string.h>

#define V100 "'" SOURCE_DIR "/results/v100'"
#define QUICK_FIT "warpfit fit " V100 "/shmem.csv --base v100 -o out"
#define QUICK_SWEEP "warpfit sweep banks --config t4 -o out --set shmem.latency=20"
#define IS_UNCHANGED "diff -r --exclude='.*.progress' out before"

static void start_with(const char *command) {
    MUST_RUN("rm -rf out before; %s && cp -r out before", command);
}

/* The signal comes once the command says that it is at work. */
static void interrupt(const char *command, const char *signal) {
    MUST_RUN("rm -f log; env --default-signal %s 2> log & until grep -qs %% log; do sleep 0.02; done;"
             "kill -%s $!; ! wait $! && " IS_UNCHANGED,
             command, signal);
}

TEST(a_signal_leaves_the_earlier_files) {
    start_with(QUICK_FIT " && " QUICK_SWEEP ",21");
    for (const char *const *signal = (const char *[]){"INT", "TERM", "KILL", NULL}; *signal; signal++) {
        interrupt("warpfit fit " V100 " -o out", *signal);
        interrupt(QUICK_SWEEP ":1000", *signal);
    }
}

/* Past `ulimit -f` a write fails as it does on a full disk. Each limit, in half KiB, stops at another file.
 */
TEST(a_failed_write_leaves_the_earlier_files) {
    start_with(QUICK_FIT " && " QUICK_SWEEP ",21");
    for (unsigned limit = 2; limit <= 32; limit *= 2) {
        CHECK_CONTAINS(shell("ulimit -f %u; " QUICK_FIT " --fix sm.max_blocks=8", limit).err,
                       "File too large");
        CHECK_CONTAINS(shell("ulimit -f %u; " QUICK_SWEEP ":40", limit).err, "File too large");
        MUST_RUN(IS_UNCHANGED);
    }
}
