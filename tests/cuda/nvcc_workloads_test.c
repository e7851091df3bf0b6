/* The self-checking programs that lie beside the real measurements. */
#include "toolkit.h"

static const char *const modes[] = {"", "--functional"};

static const char *workloads(void) {
    return shared_data("../workloads");
}

static outcome run(const char *name, const char *arguments, const char *mode) {
    build_program(workloads(), name);
    return MUST_RUN("timeout 60 warpfit run --config v100 %s -- ./%s %s", mode, name, arguments);
}

TEST(every_workload_passes_in_both_modes_and_reads_nothing_stale) {
    static const char *const runs[][2] = {{"vecadd", "100000"}, {"sgemm", "64"},
                                          {"reduce", "65536"},  {"collatz", "2048"},
                                          {"stencil", "128 2"}, {"pchase", "256 256 64 2"},
                                          {"icache", "16 2"}};
    for (size_t i = 0; i < WF_COUNT(runs); i++) {
        for (size_t mode = 0; mode < WF_COUNT(modes); mode++)
            CHECK_CONTAINS(run(runs[i][0], runs[i][1], modes[mode]).out, " PASS ");
        run(runs[i][0], runs[i][1], "--stale-reads stale.csv");
        MUST_RUN("test $(wc -l <stale.csv) = 1");
    }
}

TEST(every_build_of_modern_passes_in_both_modes) {
    require_nvcc();
    for (int build = 0; build <= 5; build++) {
        MUST_RUN("nvcc --cudart=shared -arch=compute_80 -DW=%d '%s/modern.cu' -o modern", build, workloads());
        for (size_t mode = 0; mode < WF_COUNT(modes); mode++)
            CHECK_CONTAINS(MUST_RUN("warpfit run --config a100 %s ./modern", modes[mode]).out, " PASS ");
    }
}

TEST(an_illegal_address_names_its_place) {
    static const char *const faults[] = {"oob 1000000", "null", "oobshared 100000"};
    for (size_t i = 0; i < WF_COUNT(faults) * WF_COUNT(modes); i++) {
        outcome result = run("faults", faults[i / 2], modes[i % 2]);
        CHECK_CONTAINS(result.out, "launch_err=0 sync_err=700");
        static const char *const parts[] = {"oob", "faults.ptx:", "block", "thread", "0x"};
        for (size_t part = 0; part < WF_COUNT(parts); part++)
            CHECK_CONTAINS(result.err, parts[part]);
    }
}

TEST(a_small_overrun_runs_on_with_a_warning) {
    outcome result = run("faults", "oob 0", "");
    CHECK_CONTAINS(result.out, "sync_err=0 out=7");
    CHECK_CONTAINS(result.err, "warning");
}

TEST(a_deadlock_lists_the_barriers) {
    for (size_t mode = 0; mode < WF_COUNT(modes); mode++) {
        outcome result = run("faults", "deadlock", modes[mode]);
        CHECK_CONTAINS(result.out, "sync_err=702");
        CHECK_CONTAINS(result.err, "barrier 1");
        CHECK_CONTAINS(result.err, "barrier 2");
    }
}

TEST(a_lock_within_a_warp_ends) {
    for (size_t mode = 0; mode < WF_COUNT(modes); mode++)
        CHECK_CONTAINS(run("faults", "spinlock", modes[mode]).out, "sync_err=0 out=32");
}
