/* The commands of release 0.1.0's README and manual still work. measure and bench get fewer points. */
#include "../cuda/toolkit.h"

#define FILES "'" SOURCE_DIR "/tests/released/files'"

static void enter_checkout(void) {
    MUST_RUN("ln -sfn '" BINARY_DIR "' build && ln -sfn '" SOURCE_DIR "/sim' sim");
}

TEST(every_option_is_still_taken) {
    MUST_RUN("while read words; do warpfit $words --help >/dev/null || exit; done <" FILES "/options.txt");
}

TEST(a_card_is_measured_fitted_and_validated) {
    enter_checkout();
    MUST_RUN("warpfit run --config t4 --set gpu.sm_count=2 -- build/warpfit measure -o my-card/ shmem");
    MUST_RUN("build/warpfit fit my-card/ -o out");
    CHECK_CONTAINS(MUST_RUN("build/warpfit validate my-card/ --config out/gpu.ini").out, "shmem");
    MUST_RUN("cp " FILES "/watts/power.csv watts.csv && build/warpfit power fit watts.csv -o out-power");
    CHECK(file_exists("out/gpgpusim.config") && file_exists("out/report.html") &&
          file_exists("out-power/gpu.ini"));
    CHECK_CONTAINS(
        MUST_RUN("build/warpfit bench latency --config a100 --at " FILES "/tables/latency.csv").out,
        "footprint_bytes,cycles_per_load\n4096,");
    CHECK_CONTAINS(MUST_RUN("build/warpfit config list").out, "a100");
}

TEST(the_example_of_the_api_builds_and_runs) {
    enter_checkout();
    MUST_RUN("mkdir -p docs/examples && cp " FILES "/square.ptx docs/examples && cp " FILES
             "/launch_ptx.c.txt docs/examples/launch_ptx.c");
    MUST_RUN(
        "cc -Isim/include docs/examples/launch_ptx.c build/sim/libwarpfit_sim.a -linih -lm -o launch_ptx");
    CHECK_CONTAINS(MUST_RUN("./launch_ptx docs/examples/square.ptx").out, "31 squared is 961");
}

/* An output replaces only a file that it knows for one of its own kind. */
TEST(stored_outputs_are_still_known_and_replaced) {
    MUST_RUN("cp -r " FILES
             " stored && cd stored && touch -d 2000-01-01 fit/* power-fit/* power-report/* stats.csv");
    MUST_RUN("cd stored && warpfit fit card -o fit && warpfit power fit watts -o power-fit &&"
             "warpfit run --config v100 --set gpu.sm_count=2 --stats stats.csv --power-report power-report "
             "-- warpfit measure -o card2 sync");
    CU_ASSERT_STRING_EQUAL(
        MUST_RUN("cd stored && find fit power-fit power-report stats.csv -type f -mtime +1").out, "");
}

TEST(a_program_is_run_profiled_and_swept) {
    build_program(OWN_PROGRAMS, "smallest");
    enter_checkout();
    MUST_RUN("cp smallest a.out && mkdir -p out && cp " FILES "/fit/gpu.ini out");
    CHECK_CONTAINS(MUST_RUN("build/warpfit run --config out/gpu.ini -- ./a.out").out, "cudaSuccess 42");
    CHECK_CONTAINS(MUST_RUN("build/warpfit run --config v100 --power --profile p -- ./a.out").err,
                   "power in all");
    MUST_RUN("build/warpfit sweep --config v100 --set l2.size_bytes=2MiB,4MiB,8MiB -o sizes -- ./a.out");
    CHECK(file_exists("p/profile.html") && file_exists("sizes/sweep.csv"));
}
