/* Blocks that stay resident keep reading a buffer, and sum the products of pairs of its elements. Either each
 * reads all of it through L1, or they take its pieces in turn from L2. */
#include "ubench/benchmark.h"

#include <inttypes.h>
#include <math.h>

enum { SHARING_ALL, SHARING_NONE, ONE_AS_FLOAT = 0x3f800000 };

/* A step is a load from each half of the buffer by every thread. */
enum { CHUNK_STEPS = 16, PIECE_STEPS = 2 };

/* What a block reads in a sample. Warps drift apart over the laps of a buffer near the size of L1, and then
 * each misses less, so such a buffer gets many. */
enum { SAMPLE_BYTES = 256 << 10, LAPPED_BYTES = 512 << 10, LAPS_BYTES = 2 << 20 };

static const field fields[] = {
    [BANDWIDTH_FOOTPRINT] = {"footprint_bytes", FIELD_POINT, NULL, NAN, 256, WF_MIB(65536), false,
                             "size of the buffer"},
    [BANDWIDTH_SHARING] = {"sharing", FIELD_SHAPE, "all|none", 0, 0, 1, false,
                           "a block an SM reads all of the buffer, or two take pieces in turn and skip L1"},
    [BANDWIDTH_ELEMENT] = {"element_bytes", FIELD_SHAPE, "4|8", 0, 0, 1, false, "floats or doubles"},
    [BANDWIDTH_SMS] = {"sms", FIELD_SHAPE, "all|one", 0, 0, 1, false,
                       "blocks for every SM, or a single block"},
    [BANDWIDTH_THREADS] = {"threads_per_block", FIELD_EFFORT, NULL, 512, 32, 1024, false,
                           "threads in a block"},
    [BANDWIDTH_READ] = {"read_bytes", FIELD_EFFORT, NULL, WF_MIB(1024), WF_KIB(64), WF_MIB(4096), false,
                        "least that a block reads; one that reads all of the buffer does whole laps"},
};

typedef struct {
    target *where;
    bool is_shared;
    uint32_t element_bytes, threads, blocks;
    uint64_t half_bytes, tile_bytes; /* a tile is one load of a block */
    uint64_t lap_steps, buffer, sums;
    uint64_t position; /* of the next piece */
    wf_error *error;
} reading;

/* Each load has its own register, numbered from `first`, so that many can be on their way. */
static void write_steps(const reading *self, unsigned first, uint64_t steps, FILE *out) {
    const char *type = self->element_bytes == 8 ? "f64" : "f32", *cache = self->is_shared ? "nc" : "cg";
    for (unsigned i = 0; i < steps; i++)
        fprintf(out,
                "ld.global.%s.%s a%u, [low+%" PRIu64 "];\nld.global.%s.%s b%u, [high+%" PRIu64
                "];\nfma.rn.%s sum, a%u, b%u, sum;\n",
                cache, type, first + i, i * self->tile_bytes, cache, type, first + i, i * self->tile_bytes,
                type, first + i, first + i);
}

/* A short buffer is lapped several times in a turn. */
static uint64_t laps_in_turn(const reading *self) {
    return WF_MAX(CHUNK_STEPS / self->lap_steps, 1);
}

/* The start moves by zero, so that no lap can be left out. */
static void write_laps(const reading *self, FILE *out) {
    for (uint64_t lap = 0; lap < laps_in_turn(self); lap++) {
        fputs("add.u64 first, first, step;\nmov.u64 low, first;\nadd.u64 high, first, half;\n", out);
        if (self->lap_steps >= CHUNK_STEPS) {
            fputs("ld.param.u32 chunks_left, [chunks];\nCHUNK:\n.pragma \"nounroll\";\n"
                  "sub.u32 chunks_left, chunks_left, 1;\nsetp.ne.u32 p, chunks_left, 0;\n",
                  out);
            write_steps(self, 0, CHUNK_STEPS, out);
            fprintf(out, "add.u64 low, low, %" PRIu64 ";\nadd.u64 high, high, %" PRIu64 ";\n@p bra CHUNK;\n",
                    CHUNK_STEPS * self->tile_bytes, CHUNK_STEPS * self->tile_bytes);
        }
        write_steps(self, (unsigned)(lap * self->lap_steps), self->lap_steps % CHUNK_STEPS, out);
    }
}

static void write_piece(const reading *self, FILE *out) {
    fputs("add.u64 low, first, place;\nadd.u64 high, low, half;\n"
          "add.u64 place, place, step;\nsetp.ge.u64 p, place, half;\n@p sub.u64 place, place, half;\n",
          out);
    write_steps(self, 0, PIECE_STEPS, out);
}

static void write_kernel(FILE *out, void *subject) {
    const reading *self = subject;
    const char *type = self->element_bytes == 8 ? "f64" : "f32";
    fprintf(out,
            ".visible .entry read(.param .u64 buffer, .param .u64 half_bytes, .param .u64 position, .param "
            ".u64 advance, "
            ".param .u32 turns, .param .u32 chunks, .param .u64 sums) {\n"
            ".reg .%s a<%d>, b<%d>, sum;\n.reg .u32 thread, block, left, chunks_left;\n.reg .u64 first, low, "
            "high, "
            "half, place, step;\n"
            ".reg .f64 total;\n.reg .pred p, again;\n"
            "ld.param.u64 first, [buffer];\nld.param.u64 half, [half_bytes];\nld.param.u64 step, [advance];\n"
            "ld.param.u32 left, [turns];\nmov.u32 thread, %%tid.x;\nmov.u32 block, %%ctaid.x;\n"
            "mad.wide.u32 first, thread, %u, first;\nmov.%s sum, 0.0;\n",
            type, CHUNK_STEPS, CHUNK_STEPS, self->element_bytes, type);
    if (!self->is_shared)
        fprintf(out,
                "ld.param.u64 place, [position];\nmad.wide.u32 place, block, %" PRIu64
                ", place;\nrem.u64 place, place, half;\n",
                PIECE_STEPS * self->tile_bytes);
    fputs("TURN:\n.pragma \"nounroll\";\nsub.u32 left, left, 1;\nsetp.ne.u32 again, left, 0;\n", out);
    (self->is_shared ? write_laps : write_piece)(self, out);
    fprintf(out,
            "@again bra TURN;\n%s total, sum;\nor.b32 block, block, thread;\nsetp.ne.u32 p, block, 0;\n"
            "setp.neu.and.f64 p, total, -1.0, p;\n@p exit;\nld.param.u64 first, [sums];\nst.global.f64 "
            "[first], total;\nret;\n}\n",
            self->element_bytes == 8 ? "mov.f64" : "cvt.f64.f32");
}

typedef struct {
    uint32_t turns, chunks; /* fewer chunks than the buffer has make part of a lap */
    bool keeps_l1;
} effort;

static uint64_t steps_of(const reading *self, effort work) {
    return work.turns * (self->is_shared ? laps_in_turn(self) * ((uint64_t)work.chunks * CHUNK_STEPS +
                                                                 self->lap_steps % CHUNK_STEPS)
                                         : PIECE_STEPS);
}

/* The least whole turns in which a block reads so much. */
static effort effort_for(const reading *self, uint64_t bytes) {
    effort work = {1, (uint32_t)(self->lap_steps / CHUNK_STEPS), false};
    work.turns = (uint32_t)wf_divide_up(bytes, steps_of(self, work) * 2 * self->tile_bytes);
    return work;
}

static bool check_sum(const reading *self, effort work) {
    const union {
        uint32_t words[2];
        double value;
    } filled = {{ONE_AS_FLOAT, ONE_AS_FLOAT}};
    double steps = (double)steps_of(self, work), sum = 0,
           expected = self->element_bytes == 8 ? steps * filled.value * filled.value : fmin(steps, 1 << 24);
    return self->where->read(self->where, self->sums, &sum, sizeof sum, self->error) &&
           (fabs(sum / expected - 1) < 1e-6 ||
            wf_fail(self->error, WF_WRONG_RESULT, "a sum is %.9g, not %.9g", sum, expected));
}

/* Goes on from where the last launch ended, unless it does whole laps. */
static bool launch(reading *self, effort work, double *seconds) {
    uint64_t advance = self->is_shared ? 0 : self->blocks * PIECE_STEPS * self->tile_bytes % self->half_bytes,
             start = self->buffer + (self->is_shared ? self->position : 0);
    const void *arguments[] = {&start,      &self->half_bytes, &self->position, &advance,
                               &work.turns, &work.chunks,      &self->sums};
    target_launch wanted = {.blocks = self->blocks,
                            .threads = self->threads,
                            .arguments = arguments,
                            .argument_count = WF_COUNT(arguments),
                            .keeps_l1 = work.keeps_l1};
    if (!target_run(self->where, &wanted, seconds, self->error))
        return false;
    uint64_t moved = self->is_shared ? steps_of(self, work) * self->tile_bytes : work.turns * advance;
    self->position = (self->position + moved) % self->half_bytes;
    return check_sum(self, work);
}

/* `bytes` of each half are filled. */
static bool allocate(reading *self, uint64_t filled_bytes) {
    target *where = self->where;
    filled_bytes = WF_MIN(filled_bytes, self->half_bytes);
    return where->allocate(where, 2 * self->half_bytes, &self->buffer, self->error) &&
           where->allocate(where, sizeof(double), &self->sums, self->error) &&
           target_fill(where, self->buffer, filled_bytes, ONE_AS_FLOAT, self->error) &&
           target_fill(where, self->buffer + self->half_bytes, filled_bytes, ONE_AS_FLOAT, self->error);
}

/* After a launch that brings the code in, a short one and a long one give the time of any number of steps. */
static bool extend(reading *self, effort few, effort many, effort whole, double *seconds) {
    double few_seconds = 0, many_seconds = 0;
    self->position = 0;
    if (!launch(self, (effort){1, few.chunks, false}, seconds))
        return false;
    self->position = 0;
    self->where->short_cuts->warm_pass(
        self->where, &(wf_pass){{self->buffer, self->buffer + self->half_bytes}, self->half_bytes, 2, false});
    if (!launch(self, few, &few_seconds) || !launch(self, many, &many_seconds))
        return false;
    *seconds = many_seconds + (many_seconds - few_seconds) /
                                  (double)(steps_of(self, many) - steps_of(self, few)) *
                                  ((double)steps_of(self, whole) - (double)steps_of(self, many));
    return true;
}

/* While every load hits L1 the SMs do not meet, and one stands for all. */
static bool run_some_laps(reading *self, effort whole, double *seconds) {
    uint32_t blocks = self->blocks;
    effort few = effort_for(self, SAMPLE_BYTES / 4), many = effort_for(self, LAPS_BYTES);
    few.keeps_l1 = many.keeps_l1 = true;
    many.turns = WF_MAX(many.turns, few.turns + 1);
    self->blocks = 1;
    bool ok = allocate(self, self->half_bytes) && extend(self, few, many, whole, seconds);
    self->blocks = blocks;
    const wf_counters *alone = self->where->short_cuts->last_counters(self->where);
    if (!ok || blocks == 1 || (alone->l1d_hits > 0 && alone->l1d_misses == 0))
        return ok;
    /* With no hits at all, every lap is like the last. */
    many.turns = alone->l1d_hits > 0 ? many.turns : few.turns + effort_for(self, SAMPLE_BYTES).turns;
    return extend(self, few, many, whole, seconds);
}

static bool run_sampled(reading *self, effort whole, double *seconds) {
    if (self->is_shared &&
        2 * self->half_bytes <= WF_MAX(LAPPED_BYTES, 2 * self->tile_bytes * CHUNK_STEPS * 8))
        return run_some_laps(self, whole, seconds);
    effort few = effort_for(self, SAMPLE_BYTES / 4), many = effort_for(self, SAMPLE_BYTES);
    if (self->is_shared) {
        few = (effort){1, 1, false};
        many = (effort){1, 5, false};
    }
    uint64_t readers = self->is_shared ? 1 : self->blocks;
    return allocate(self, (steps_of(self, few) + steps_of(self, many)) * self->tile_bytes * readers) &&
           extend(self, few, many, whole, seconds);
}

static reading reading_of(const bench_point *point) {
    const double *values = point->values;
    reading self = {.is_shared = values[BANDWIDTH_SHARING] == SHARING_ALL,
                    .element_bytes = values[BANDWIDTH_ELEMENT] != 0 ? 8 : 4,
                    .threads = (uint32_t)values[BANDWIDTH_THREADS]};
    self.tile_bytes = (uint64_t)self.threads * self.element_bytes;
    /* The buffer is cut down to whole steps, or whole pieces. */
    uint64_t grain = self.is_shared ? 1 : PIECE_STEPS;
    self.lap_steps = WF_MAX((uint64_t)values[BANDWIDTH_FOOTPRINT] / (2 * self.tile_bytes * grain), 1) * grain;
    self.half_bytes = self.lap_steps * self.tile_bytes;
    return self;
}

static bool run(target *where, const bench_point *point, double *result, wf_error *error) {
    reading self = reading_of(point);
    self.where = where;
    self.error = error;
    uint32_t per_sm = self.is_shared ? 1 : WF_MIN(WF_MAX(where->scale.sm_threads / self.threads, 1), 2);
    self.blocks = point->values[BANDWIDTH_SMS] != 0 ? 1 : per_sm * where->scale.sm_count;
    effort whole = effort_for(&self, (uint64_t)point->values[BANDWIDTH_READ]);
    double seconds = 0;
    if (!target_load_written(where, write_kernel, &self, "read", error) ||
        !(where->short_cuts ? run_sampled(&self, whole, &seconds)
                            : allocate(&self, self.half_bytes) && launch(&self, whole, &seconds) &&
                                  launch(&self, whole, &seconds)))
        return false;
    *result = (double)(steps_of(&self, whole) * 2 * self.tile_bytes) * self.blocks / seconds / 1e9;
    return true;
}

static wf_short_text variant(const bench_point *point) {
    return wf_choice_name("l1|l2|l1-one-sm|l2-one-sm",
                          (unsigned)(point->values[BANDWIDTH_SHARING] + 2 * point->values[BANDWIDTH_SMS]));
}

static bool add_l1_points(const bench_point *settings, const gpu_scale *gpu, point_list *points) {
    return add_geometric_points(settings, WF_KIB(4), fmin(WF_MIB(2), (double)gpu->l2_bytes / 4), 2, WF_KIB(4),
                                points);
}

static bool add_l2_points(const bench_point *settings, const gpu_scale *gpu, point_list *points) {
    bench_point point = *settings;
    point.values[BANDWIDTH_READ] =
        (double)WF_MIN(WF_MAX(8 * gpu->l2_bytes / gpu->sm_count, WF_MIB(4)), WF_MIB(4096));
    return add_geometric_points(&point, (double)gpu->l2_bytes / 8, 4 * (double)gpu->l2_bytes, 3, WF_KIB(32),
                                points);
}

static bool add_port_points(const bench_point *settings, const gpu_scale *gpu, point_list *points) {
    return add_geometric_points(settings, (double)gpu->l2_bytes / 16, (double)gpu->l2_bytes / 4, 3,
                                WF_KIB(32), points);
}

static const sweep sweeps[] = {
    {"l1", "4 KiB to 2 MiB, read by every SM", add_l1_points, true, {"read_bytes=8MiB"}},
    {"l2",
     "an eighth of L2 to four times its size, in turns",
     add_l2_points,
     true,
     {"sharing=none", "element_bytes=8"}},
    {"port",
     "L2 read by one SM",
     add_port_points,
     true,
     {"sharing=none", "sms=one", "threads_per_block=1024", "read_bytes=8MiB"}},
};

const benchmark bandwidth_benchmark = {
    .name = "bandwidth",
    .help = "Read bandwidth of L1, L2 and DRAM against footprint",
    .result = "gb_per_s",
    FIELDS_AND_SWEEPS(fields, sweeps),
    .variant = variant,
    .run = run,
};
