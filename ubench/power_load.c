#include "ubench/power_load.h"

enum {
    THREADS = 1024,
    LANES = 32,
    CHAINS = 4,
    STEPS = 16,
    CONSTANTS = 16,
    WORD_BYTES = 4,
    SMALL_BYTES = 8192,
    SETTLING_TURNS = 2,
    STEADY_TURNS = 4
};

typedef enum { IN_SM, IN_L2, IN_DRAM } footprint;

/* A step works on chain '#', of the registers i, f, d or c. Its operands differ between threads and chains,
 * and no chain settles on one value, so that bits toggle. `at` is an offset that walks over the footprint.
 *
 * A float is squared and added to a constant near -1.9, after which it jumps about between -2 and 2 for ever.
 * The result of a special function has its low bytes reversed under an exponent that gives 2 to 8. */
struct power_kernel {
    const char *name, *step;
    footprint reach;
    bool writes, uses_matrices;
};

#define MOVE "add.u32 at, at, stride;\nand.b32 at, at, mask;\n"
#define ADDRESS MOVE "cvt.u64.u32 address, at;\nadd.u64 address, address, memory;\n"
#define KEEP "xor.b32 i#, i#, word;\n"
#define SPECIAL(operation) operation ".approx.ftz.f32 f#, f#;\nprmt.b32 f#, f#, 0x40, 0x4012;\n"
#define SUMS "{c0, c1, c2, c3, c4, c5, c6, c7}"
#define HALVES "{pair, h0, h1, h2, h3, pair, h0, h1}"

/* A half has so few values that most constants lead it to a short cycle. These give over 100 steps. */
#define HALF_ADDENDS "0xbf82bf86"

static const power_kernel kernels[] = {
    {.name = "sleep", .step = "nanosleep.u32 200;\n"},
    {.name = "int_add", .step = "add.u32 i#, i#, odd;\nxor.b32 i#, i#, thread;\n"},
    {.name = "int_multiply", .step = "mad.lo.u32 i#, i#, multiplier, odd;\n"},
    {.name = "int_divide", .step = "div.u32 word, i#, divisor;\nadd.u32 i#, i#, word;\n"},
    {.name = "fp32_add", .step = "sub.rn.f32 f#, fb, f#;\n"},
    {.name = "fp32_multiply", .step = "fma.rn.f32 f#, f#, f#, fa;\n"},
    {.name = "fp32_divide", .step = "div.rn.f32 f#, fb, f#;\n"},
    {.name = "fp64_add", .step = "sub.rn.f64 d#, db, d#;\n"},
    {.name = "fp64_multiply", .step = "fma.rn.f64 d#, d#, d#, da;\n"},
    {.name = "fp64_divide", .step = "div.rn.f64 d#, db, d#;\n"},
    {.name = "fp16", .step = "fma.rn.f16x2 h#, h#, h#, ha;\n"},
    {.name = "square_root", .step = SPECIAL("sqrt")},
    {.name = "logarithm", .step = SPECIAL("lg2")},
    {.name = "sine", .step = SPECIAL("sin")},
    {.name = "exponent", .step = SPECIAL("ex2")},
    /* Rounding up keeps it in the special-function unit on every architecture. */
    {.name = "conversion", .step = "cvt.rp.f32.u32 f#, i#;\nmov.b32 word, f#;\nadd.u32 i#, i#, word;\n"},
    {.name = "tensor",
     .uses_matrices = true,
     .step = "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 " SUMS ", " HALVES ", " HALVES ", " SUMS ";\n"},
    {.name = "texture",
     .step = MOVE "shr.u32 word, at, 2;\ntex.1d.v4.u32.s32 {word, t1, t2, t3}, [texture, {word}];\n" KEEP},
    {.name = "constant",
     .step = "add.u32 uniform, uniform, turns;\nand.b32 word, uniform, 15;\nmov.u64 address, "
             "constants;\nmad.wide.u32 address, word, 4, address;\nld.const.u32 word, [address];\n" KEEP},
    {.name = "shared_read", .step = "ld.volatile.shared.u32 word, [own + 0x#000];\n" KEEP},
    {.name = "shared_write", .step = "st.volatile.shared.u32 [own + 0x#000], i#;\nadd.u32 i#, i#, odd;\n"},
    {.name = "l1_read", .step = ADDRESS "ld.global.ca.u32 word, [address];\n" KEEP},
    {.name = "l2_read", .step = ADDRESS "ld.global.cg.u32 word, [address];\n" KEEP, .reach = IN_L2},
    {.name = "l2_write", .step = ADDRESS "st.global.u32 [address], i#;\n", .reach = IN_L2, .writes = true},
    {.name = "dram_read", .step = ADDRESS "ld.global.ca.u32 word, [address];\n" KEEP, .reach = IN_DRAM},
    {.name = "dram_write",
     .step = ADDRESS "st.global.u32 [address], i#;\n",
     .reach = IN_DRAM,
     .writes = true},
};

bool power_load_at(size_t index, const gpu_scale *gpu, power_load *load) {
    static const struct {
        uint32_t lanes, sm_quarters;
    } shapes[] = {{LANES, 4}, {LANES, 1}, {LANES / 2, 4}, {1, 4}};
    for (const power_kernel *next = kernels; next < kernels + WF_COUNT(kernels); next++) {
        size_t count = next->uses_matrices ? 2 : WF_COUNT(shapes);
        if (index < count) {
            *load = (power_load){next->name, next, shapes[index].lanes,
                                 WF_MAX(gpu->sm_count * shapes[index].sm_quarters / 4, 1)};
            return true;
        }
        index -= count;
    }
    return false;
}

bool power_load_runs_on(power_load load, const wf_params *gpu) {
    return !load.kernel->uses_matrices || gpu->tensor_lanes > 0;
}

static void write_for_chains(FILE *out, const char *text, unsigned times) {
    for (unsigned i = 0; i < times; i++)
        for (const char *at = text; *at; at++)
            fputc(*at == '#' ? (int)('0' + i % CHAINS) : *at, out);
}

static uint32_t next_noise(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state ^ *state >> 16;
}

static void write_kernel(FILE *out, void *subject) {
    uint32_t state = 1;
    fprintf(out, ".const .u32 constants[%d] = {", CONSTANTS);
    for (unsigned i = 0; i < CONSTANTS; i++)
        fprintf(out, "%s%#x", i ? ", " : "", next_noise(&state));
    fputs(
        "};\n.visible .entry load(.param .u64 p_memory, .param .u64 p_texture, .param .u64 p_results, .param "
        ".u32 p_mask,\n"
        "                     .param .u32 p_lanes, .param .u32 p_turns) .maxntid 1024 {\n"
        ".shared .u32 words[4096];\n"
        ".reg .pred p;\n.reg .u64 memory, texture, results, address;\n"
        ".reg .b32 thread, own, odd, divisor, at, stride, mask, turns, lanes, uniform, word, pair, t1, t2, "
        "t3, multiplier, ha, i<4>, h<4>;\n"
        ".reg .f32 fa, fb, f<4>, c<8>;\n.reg .f64 da, db, d<4>;\n"
        "ld.param.u64 memory, [p_memory];\nld.param.u64 texture, [p_texture];\nld.param.u64 results, "
        "[p_results];\n"
        "ld.param.u32 mask, [p_mask];\nld.param.u32 turns, [p_turns];\nld.param.u32 lanes, [p_lanes];\n"
        "mov.u32 t2, %laneid;\nmov.u32 uniform, 0;\nsetp.ge.u32 p, t2, lanes;\n@p ret;\n"
        "mov.u32 t1, %tid.x;\nmov.u32 own, words;\nmad.lo.u32 own, t1, 4, own;\n"
        "mov.u32 t2, %ctaid.x;\nmad.lo.u32 thread, t2, 1024, t1;\nshl.b32 at, thread, 2;\n"
        "mov.u32 t2, %nctaid.x;\nmad.lo.u32 stride, t2, 4096, 128;\n"
        "mad.lo.u32 odd, thread, 0x9e3779b2, 0x85ebca6b;\nshr.u32 divisor, odd, 27;\nadd.u32 divisor, "
        "divisor, 3;\n"
        "lop3.b32 fb, odd, 0x007fffff, 0x3f800000, 0xea;\nlop3.b32 fa, odd, 0x0007ffff, 0xbff00000, 0xea;\n"
        "mad.lo.u32 multiplier, odd, 8, 5;\nmin.u32 ha, lanes, 1;\nmul.lo.u32 ha, ha, " HALF_ADDENDS ";\n"
        "cvt.f64.f32 db, fb;\nsqrt.rn.f64 db, db;\ncvt.f64.f32 da, fa;\nmul.f64 da, da, 0d3FF0005555555555;\n"
        "lop3.b32 pair, odd, 0x83ff83ff, 0x34003400, 0xea;\n",
        out);
    write_for_chains(out,
                     "mad.lo.u32 i#, odd, odd, #;\nxor.b32 h#, pair, 0x#008#00;\nfma.rn.f32 f#, fb, 0.4, "
                     "0.#1;\ncvt.f64.f32 d#, f#;\n"
                     "st.shared.u32 [own + 0x#000], i#;\n",
                     CHAINS);
    for (unsigned i = 0; i < 2 * CHAINS; i++)
        fprintf(out, "mov.f32 c%u, f%u;\n", i, i % CHAINS);
    fputs("TURN:\n.pragma \"nounroll\";\n", out);
    write_for_chains(out, ((const loaded_power *)subject)->load.kernel->step, STEPS);
    fputs("sub.u32 turns, turns, 1;\nsetp.ne.u32 p, turns, 0;\n@p bra TURN;\n", out);
    for (unsigned i = 0; i < 2 * CHAINS; i++)
        fprintf(out, "add.f32 f%u, f%u, c%u;\n", i % CHAINS, i % CHAINS, i);
    write_for_chains(out,
                     "cvt.rn.f32.f64 fa, d#;\nadd.f32 f#, f#, fa;\nlop3.b32 word, f#, h#, i#, 0x96;\nxor.b32 "
                     "odd, odd, word;\n",
                     CHAINS);
    fputs("mad.wide.u32 address, thread, 4, results;\nst.global.u32 [address], odd;\nret;\n}\n", out);
}

static uint64_t footprint_bytes(footprint reach, const gpu_scale *gpu) {
    uint64_t bytes = SMALL_BYTES;
    while (reach == IN_L2 ? bytes * 8 <= gpu->l2_bytes : reach == IN_DRAM && bytes < 8 * gpu->l2_bytes)
        bytes *= 2;
    return bytes;
}

/* Zeros would cost a card less to move. */
static bool fill_with_noise(const loaded_power *self, wf_error *error) {
    uint32_t words[1 << 15], state = 1;
    for (size_t i = 0; i < WF_COUNT(words); i++)
        words[i] = next_noise(&state);
    return target_repeat(self->where, self->memory, self->bytes, words, sizeof words, error);
}

bool power_load_prepare(loaded_power *self, power_load load, target *where, wf_error *error) {
    *self = (loaded_power){
        .load = load, .where = where, .bytes = footprint_bytes(load.kernel->reach, &where->scale)};
    return target_load_written(where, write_kernel, self, "load", error) &&
           where->allocate(where, self->bytes, &self->memory, error) &&
           where->allocate(where, (uint64_t)load.sms * THREADS * WORD_BYTES, &self->results, error) &&
           where->make_texture(where, self->memory, SMALL_BYTES, &self->texture, error) &&
           (where->short_cuts || fill_with_noise(self, error));
}

bool power_load_start(const loaded_power *self, uint32_t turns, wf_error *error) {
    uint32_t mask = (uint32_t)(self->bytes - 1);
    const void *arguments[] = {&self->memory, &self->texture,    &self->results,
                               &mask,         &self->load.lanes, &turns};
    target_launch launch = {.blocks = self->load.sms,
                            .threads = THREADS,
                            .arguments = arguments,
                            .argument_count = WF_COUNT(arguments)};
    return self->where->start(self->where, &launch, error);
}

static bool count_launch(const loaded_power *self, uint32_t turns, wf_counters *counted, wf_error *error) {
    target *where = self->where;
    where->short_cuts->warm_pass(
        where, &(wf_pass){{self->memory}, self->bytes, 1, .writes_first = self->load.kernel->writes});
    bool ok = power_load_start(self, turns, error);
    *counted = *where->short_cuts->last_counters(where);
    return ok;
}

/* The first launch only brings the code. SMs that share nothing all count alike, so one stands for them. */
bool power_load_count(power_load load, const wf_params *gpu, double per_turn[WF_COUNTER_COUNT],
                      wf_error *error) {
    target *where = simulated_target(gpu, error);
    if (!where)
        return false;
    uint32_t copies = load.kernel->reach == IN_SM ? load.sms : 1;
    load.sms /= copies;
    loaded_power loaded;
    wf_counters few, many;
    bool ok = power_load_prepare(&loaded, load, where, error) && count_launch(&loaded, 1, &few, error) &&
              count_launch(&loaded, SETTLING_TURNS, &few, error) &&
              count_launch(&loaded, SETTLING_TURNS + STEADY_TURNS, &many, error);
    for (wf_counter counter = 0; ok && counter < WF_COUNTER_COUNT; counter++)
        per_turn[counter] =
            (double)(many.by_index[counter] - WF_MIN(few.by_index[counter], many.by_index[counter])) /
            STEADY_TURNS * (counter == WF_C_cycles ? 1 : copies);
    where->close(where);
    return ok;
}
