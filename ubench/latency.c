/* One thread follows a ring of pointers in global memory; each load's value is the next one's address. */
#include "ubench/chase.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATTERN_RANDOM, CACHE_CG = 1, STEADY_LOADS = 4096, SHORT_RUN_LOADS = 8192 };

static const field fields[] = {
    [LATENCY_FOOTPRINT] = {"footprint_bytes", FIELD_POINT, NULL, NAN, 8, WF_MIB(65536), false,
                           "size of the buffer"},
    [LATENCY_STRIDE] = {"stride_bytes", FIELD_SHAPE, NULL, 128, 8, WF_MIB(1024), false,
                        "distance between nodes; a multiple of 8"},
    [LATENCY_PATTERN] = {"pattern", FIELD_SHAPE, "random|sequential", 0, 0, 1, false, "order of the nodes"},
    [LATENCY_SPACE] = {"space", FIELD_SHAPE, "global", 0, 0, 0, false, "memory that holds the ring"},
    [LATENCY_CACHE] = {"cache", FIELD_SHAPE, "ca|cg", 0, 0, 1, false,
                       "the load's cache operator; cg skips L1"},
    [LATENCY_WORDS] = {"words_per_line", FIELD_SHAPE, NULL, 1, 1, 16, false,
                       "lap k reads 8-byte word k of each node, and starts over after this many laps"},
    [LATENCY_LOADS] = {"loads", FIELD_EFFORT, NULL, 0, 0, 1e12, false,
                       "least loads of a launch, which is timed whole and does at least a lap; 0 times only "
                       "laps that follow a warming one"},
    [LATENCY_WARMUPS] = {"warmup_launches", FIELD_EFFORT, NULL, 1, 0, 1000, false,
                         "launches before the timed one"},
    [LATENCY_CARVEOUT] = {"carveout", FIELD_SHAPE, NULL, -1, -1, 100, false,
                          "preferred shared-memory carve-out in percent; -1 for the driver's choice"},
};

/* Two passes run the same code, and the second is timed. The test for a null pointer makes the clock wait for
 * the last load. */
static void write_kernel(FILE *out, const char *load) {
    fprintf(out,
            PTX_HEADER ".visible .entry chase(.param .u64 start, .param .u64 untimed, .param .u64 timed, "
                       ".param .u64 readings) {\n"
                       ".reg .u64 node, left, out, before, after;\n"
                       ".reg .u32 pass;\n"
                       ".reg .pred p;\n"
                       "    ld.param.u64 node, [start];\n"
                       "    ld.param.u64 left, [untimed];\n"
                       "    mov.u32 pass, 0;\n"
                       "PASS:\n"
                       "    .pragma \"nounroll\";\n"
                       "    setp.lt.u64 p, left, %d;\n"
                       "    mov.u64 before, %%clock64;\n"
                       "    @p bra REST;\n"
                       "MANY:\n"
                       "    .pragma \"nounroll\";\n"
                       "    sub.u64 left, left, %d;\n"
                       "    setp.ge.u64 p, left, %d;\n",
            CHASE_UNROLL, CHASE_UNROLL, CHASE_UNROLL);
    for (int i = 0; i < CHASE_UNROLL; i++)
        fprintf(out, "    %s node, [node];\n", load);
    fprintf(out,
            "    @p bra MANY;\n"
            "REST:\n"
            "    .pragma \"nounroll\";\n"
            "    setp.ne.u64 p, left, 0;\n"
            "    sub.u64 left, left, 1;\n"
            "    @p %s node, [node];\n"
            "    @p bra REST;\n"
            "    setp.eq.u64 p, node, 0;\n"
            "    @p exit;\n"
            "    mov.u64 after, %%clock64;\n"
            "    ld.param.u64 left, [timed];\n"
            "    add.u32 pass, pass, 1;\n"
            "    setp.lt.u32 p, pass, 2;\n"
            "    @p bra PASS;\n"
            "    ld.param.u64 out, [readings];\n"
            "    sub.u64 after, after, before;\n"
            "    st.global.v2.u64 [out], {after, node};\n"
            "    ret;\n"
            "}\n",
            load);
}

static bool load_kernel(const chase *self) {
    char ptx[4096] = "";
    FILE *out = fmemopen(ptx, sizeof ptx, "w");
    if (!out)
        return wf_fail_memory(self->error);
    write_kernel(out, self->skips_l1 ? "ld.global.cg.u64" : "ld.global.u64");
    fclose(out);
    return self->where->load(self->where, ptx, "chase", self->error);
}

bool chase_launch(chase *self, uint64_t start, uint64_t untimed_loads, uint64_t timed_loads, uint64_t end,
                  double *cycles) {
    const void *arguments[] = {&start, &untimed_loads, &timed_loads, &self->readings};
    target_launch launch = self->launch;
    launch.arguments = arguments;
    launch.argument_count = WF_COUNT(arguments);
    uint64_t readings[2];
    if (!self->where->launch(self->where, &launch, self->error) ||
        !self->where->read(self->where, self->readings, readings, sizeof readings, self->error))
        return false;
    *cycles = (double)readings[0];
    return readings[1] == end || wf_fail(self->error, WF_WRONG_RESULT, "the chase ended at the wrong node");
}

static bool store_ring(chase *self, uint64_t bytes) {
    enum { CHUNK_WORDS = 4096 };
    uint64_t words[CHUNK_WORDS];
    if (!self->where->allocate(self->where, bytes, &self->ring.base, self->error))
        return false;
    for (uint64_t done = 0; done < bytes; done += sizeof words) {
        size_t chunk_bytes = WF_MIN(bytes - done, sizeof words);
        for (size_t i = 0; i < chunk_bytes / sizeof *words; i++)
            words[i] = ring_word_at(&self->ring, self->ring.base + done + i * sizeof *words);
        if (!self->where->write(self->where, self->ring.base + done, words, chunk_bytes, self->error))
            return false;
    }
    return true;
}

static bool allocate(chase *self) {
    const target_short_cuts *short_cuts = self->where->short_cuts;
    uint64_t bytes = self->ring.nodes * self->ring.stride_bytes;
    wf_computed_memory contents = {ring_word_at, &self->ring};
    if (!(short_cuts
              ? short_cuts->allocate_computed(self->where, bytes, contents, &self->ring.base, self->error)
              : store_ring(self, bytes)))
        return false;
    return self->where->allocate(self->where, 2 * CHASE_SELF_POINTER_OFFSET, &self->readings, self->error);
}

static bool chase_whole(chase *self, double *cycles) {
    uint64_t end = ring_address(&self->ring, self->untimed_loads + self->timed_loads);
    for (uint32_t launch = 0; launch <= self->warmup_launches; launch++)
        if (!chase_launch(self, ring_address(&self->ring, 0), self->untimed_loads, self->timed_loads, end,
                          cycles))
            return false;
    return true;
}

static bool run(target *where, const bench_point *point, double *result, wf_error *error) {
    const double *values = point->values;
    chase self = {
        .where = where,
        .ring = ring_of((uint64_t)values[LATENCY_FOOTPRINT], (uint64_t)values[LATENCY_STRIDE],
                        (uint32_t)values[LATENCY_WORDS], values[LATENCY_PATTERN] == PATTERN_RANDOM),
        .warmup_launches = (uint32_t)values[LATENCY_WARMUPS],
        .skips_l1 = values[LATENCY_CACHE] == CACHE_CG,
        .launch = {.blocks = 1,
                   .threads = 1,
                   .prefers_carveout = values[LATENCY_CARVEOUT] >= 0,
                   .carveout_percent = (uint32_t)fmax(values[LATENCY_CARVEOUT], 0)},
        .error = error,
    };
    uint64_t nodes = self.ring.nodes, loads = (uint64_t)values[LATENCY_LOADS];
    self.untimed_loads = loads ? 0 : nodes * self.ring.words;
    self.timed_loads = loads ? WF_MAX(loads, nodes) : wf_round_up(STEADY_LOADS, nodes);
    bool is_short = (self.untimed_loads + self.timed_loads) * (self.warmup_launches + 1) <= SHORT_RUN_LOADS;

    double cycles = 0;
    if (!load_kernel(&self) || !allocate(&self) ||
        !(where->short_cuts && !is_short ? chase_sampled : chase_whole)(&self, &cycles))
        return false;
    *result = cycles / (double)self.timed_loads;
    return true;
}

static bool check(const bench_point *point, wf_error *error) {
    double footprint = point->values[LATENCY_FOOTPRINT], stride = point->values[LATENCY_STRIDE];
    if (fmod(stride, 8) != 0 || stride < 8 * point->values[LATENCY_WORDS])
        return wf_fail(
            error, WF_BAD_INPUT,
            "stride_bytes is %.0f; it must be a multiple of 8 that holds words_per_line, %.0f, words", stride,
            point->values[LATENCY_WORDS]);
    if (footprint < stride || footprint / stride > INT32_MAX)
        return wf_fail(error, WF_BAD_INPUT,
                       "footprint_bytes is %.0f, which is not 1 to 2^31 times stride_bytes, %.0f", footprint,
                       stride);
    return true;
}

static bool add_points(const bench_point *settings, point_list *points) {
    double stride = settings->values[LATENCY_STRIDE];
    return add_geometric_points(settings, WF_KIB(2), WF_KIB(16), 4, stride, points) &&
           add_geometric_points(settings, WF_KIB(16), WF_MIB(128), 24, stride, points) &&
           add_geometric_points(settings, WF_MIB(128), WF_MIB(1024), 4, stride, points);
}

static const sweep sweeps[] = {{"full", "2 KiB to 1 GiB", add_points, {NULL}}};

const benchmark latency_benchmark = {
    .name = "latency",
    .help = "Load-to-use latency of global memory against footprint",
    .result = "cycles_per_load",
    .fields = fields,
    .field_count = WF_COUNT(fields),
    .sweeps = sweeps,
    .sweep_count = WF_COUNT(sweeps),
    .on_card = {"warmup_launches=0", 6}, /* the kernel has its own warming lap */
    .check = check,
    .run = run,
};
