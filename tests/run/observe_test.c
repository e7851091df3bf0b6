/* Looking into a benchmark, whose stalls are known. */
#include "program.h"

#include <string.h>

#define BENCH                                                                                                \
    "warpfit bench --config '" SOURCE_DIR "/results/v100/cited.ini' --set gpu.sm_count=2 --at at.csv "

/* Of the cycles that were not idle. */
static double share_of(const char *use, const char *table, const char *options) {
    put_file("at.csv", table);
    const char *plain = MUST_RUN(BENCH "%s", options).out;
    CHECK(strcmp(MUST_RUN(BENCH "%s --profile p --timeline t.json", options).out, plain) == 0);
    const char *cycles = file_text("p/cycles.csv");
    return csv_number(cycles, use, "percent") / (100 - csv_number(cycles, "idle", "percent"));
}

TEST(each_benchmark_stalls_for_its_own_reason) {
    CHECK(share_of("dependence", "threads_per_block,unit\n32,fp64\n", "units") > 0.5);
    CHECK(share_of("unit_busy", "threads_per_block,unit\n1024,sfu\n", "units --set sfu.lanes=4") > 0.7);
    CHECK(share_of("memory", "footprint_kib\n512\n", "latency") > 0.9);
    CHECK(share_of("tlb", "footprint_kib,stride_kib\n262144,2048\n",
                   "latency --with cache=cg --set tlb.miss_cycles=5000 --set tlb.entries=8") > 0.7);
    CHECK(share_of("fetch", "code_kib\n256\n", "icache") > 0.5);
    CHECK(share_of("bank_conflict", "stride_elements\n32\n", "banks") > 0.8);
    CHECK(share_of("barrier", "threads_per_block,operation\n128,barrier\n",
                   "sync --set sm.barrier_cycles=200") > 0.7);
    CHECK(share_of("fence", "threads_per_block,operation\n32,fence\n", "sync") > 0.7);
    CHECK(share_of("miss_registers", "footprint_kib,read_kib\n1024,1024\n",
                   "bandwidth --set l1d.miss_registers=4") > 0.7);
    CHECK(share_of("crossbar", "footprint_kib,read_kib\n1024,1024\n", "bandwidth --set crossbar.credits=4") >
          0.7);
}

TEST(a_request_that_misses_everywhere_takes_drams_latency) {
    put_file("at.csv", "footprint_mib\n64\n");
    MUST_RUN(BENCH "latency --set dram.latency=500 --set dram.latency_spread=0 --trace-requests r.csv.gz "
                   "--trace i.csv --registers all --only cycle=-20000");
    CHECK_CONTAINS(MUST_RUN("gzip -dc r.csv.gz | grep ',miss,.*,miss,.*,row_opened,' | tail -1 | awk -F, "
                            "'{print $(NF - 2) - $1}'")
                       .out,
                   "500");
}

TEST(a_limit_ends_a_sweep_with_the_points_so_far) {
    put_file("at.csv", "footprint_kib\n4\n65536\n");
    outcome result = shell(BENCH "latency --max-cycles 200000 --profile p --dump d.txt");
    CHECK(result.status == 1);
    CHECK(strstr(result.out, "\n4096,") && !strstr(result.out, "\n67108864,"));
    CHECK_CONTAINS(file_text("d.txt"), "at the limit");
}
