/* Where a card differs from the simulator, a target that imitates the card must give the same results. */
#include "bench.h"
#include "ubench/power_load.h"

#include <stdlib.h>
#include <string.h>

static target plain; /* the simulated target's own functions */

static target *whole_runs_on(const char *sets) {
    wf_config gpu = gpu_with("v100", sets);
    wf_error error;
    target *where = simulated_target(&gpu.params, &error);
    REQUIRE_OK(where, error);
    where->short_cuts = NULL;
    plain = *where;
    return where;
}

/* A read of the clock overtakes the barrier before it. */
static bool load_with_deferred_barriers(target *self, const char *ptx, const char *kernel, wf_error *error) {
    static const char barrier[] = "bar.sync 0;\n";
    char *changed = strdup(ptx);
    unsigned overtaken = 0;
    REQUIRE(changed);
    for (char *at = changed; (at = strstr(at, "bar.sync 0;\nmov.u64 ")); overtaken++) {
        size_t read_bytes = strcspn(at + strlen(barrier), "\n") + 1;
        memmove(at, at + strlen(barrier), read_bytes);
        at = mempcpy(at + read_bytes, barrier, strlen(barrier));
    }
    CHECK_EQUAL(overtaken, 2);
    bool ok = plain.load(self, changed, kernel, error);
    free(changed);
    return ok;
}

/* The greedy scheduler lets the first warps end long before the last. */
TEST(a_loop_is_timed_to_its_last_warp_though_no_barrier_holds_the_clock_back) {
    target *where = whole_runs_on("sm.scheduling=greedy fp32.lanes=64");
    where->load = load_with_deferred_barriers;
    bench_point point = point_of(&units_benchmark, 1024, "unit=fp32");
    double cycles = 0;
    wf_error error;
    REQUIRE_OK(benchmark_run(&units_benchmark, where, &point, &cycles, &error), error);
    CHECK_WITHIN_PERCENT(cycles, 1024.0 / 64, 2);
    where->close(where);
}

static double timed_seconds;

static bool finish_and_note(target *self, double *seconds, wf_error *error) {
    bool ok = plain.finish(self, seconds, error);
    timed_seconds = *seconds;
    return ok;
}

TEST(a_point_that_events_time_is_lengthened_to_a_millisecond) {
    const struct {
        const benchmark *owner;
        double x;
        const char *settings;
    } points[] = {{&bandwidth_benchmark, WF_KIB(16), "read_bytes=64KiB"},
                  {&stream_benchmark, 256, "elements=1024"},
                  {&launch_benchmark, 32, "launches=1"}};
    for (size_t i = 0; i < WF_COUNT(points); i++) {
        bench_point point = point_of(points[i].owner, points[i].x, points[i].settings);
        unsigned runs = 0;
        do {
            target *where = whole_runs_on("gpu.sm_count=2 gpu.core_clock_mhz=50");
            where->finish = finish_and_note;
            wf_error error;
            REQUIRE_OK(benchmark_run(points[i].owner, where, &point, &(double){0}, &error), error);
            where->close(where);
            runs++;
        } while (benchmark_lengthen(points[i].owner, &point, timed_seconds));
        CHECK(runs > 1 && timed_seconds >= 1e-3 && timed_seconds < 1.5e-3);
    }
}

enum { THREADS = 1024 };

/* Each thread's result mixes the last values of its chains. Only the first lane of a warp runs. */
static void results_after(const char *name, uint32_t turns, uint32_t results[THREADS]) {
    target *where = whole_runs_on("gpu.sm_count=2");
    power_load load = {.name = ""};
    for (size_t i = 0; strcmp(load.name, name) != 0; i++)
        REQUIRE(power_load_at(i, &where->scale, &load));
    load.lanes = load.sms = 1;
    loaded_power loaded;
    wf_error error;
    REQUIRE_OK(power_load_prepare(&loaded, load, where, &error) && power_load_start(&loaded, turns, &error) &&
                   where->read(where, loaded.results, results, THREADS * sizeof *results, &error),
               error);
    where->close(where);
}

/* The mean number of bits in which two runs' results differ. */
static double toggled_bits(const char *name, uint32_t turns, const char *other, uint32_t other_turns) {
    uint32_t first[THREADS], second[THREADS];
    results_after(name, turns, first);
    results_after(other, other_turns, second);
    double bits = 0;
    for (size_t thread = 0; thread < THREADS; thread += 32)
        bits += __builtin_popcount(first[thread] ^ second[thread]);
    return bits * 32 / THREADS;
}

/* Operands that have settled cost a card less. Of a float, about half of the 23 low bits should change. */
TEST(the_operands_of_power_loads_still_change_after_a_thousand_steps) {
    static const char *const names[] = {"int_multiply", "fp32_multiply", "fp64_multiply", "fp16",
                                        "int_divide",   "conversion",    "square_root",   "logarithm",
                                        "sine",         "exponent"};
    for (size_t i = 0; i < WF_COUNT(names); i++) {
        double bits = toggled_bits(names[i], 300, names[i], 301);
        check_that(bits > 8, __FILE__, __LINE__, "%s toggles %.1f bits", names[i], bits);
    }
}

TEST(the_constant_load_reads_more_than_zeros) {
    CHECK(toggled_bits("constant", 1, "sleep", 1) > 8);
}
