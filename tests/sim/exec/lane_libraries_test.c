#include "check.h"
#include "exec/warp.h"

#include <gsl/gsl_rng.h>
#include <string.h>

#ifdef __x86_64__
static uint64_t edge_or_random(gsl_rng *random) {
    static const uint32_t edges[] = {0,          1,          31,         32,         64,         0x7fff,
                                     0x8000,     0x007fffff, 0x3f800000, 0x3ff00000, 0x7f800000, 0x7ff00000,
                                     0x7fc00001, 0x7fffffff, 0x80000000, 0xff800000, 0xffffffff};
    uint64_t value = 0;
    for (unsigned half = 0; half < 2; half++)
        value = value << 32 | (gsl_rng_get(random) % 2 ? edges[gsl_rng_uniform_int(random, WF_COUNT(edges))]
                                                       : gsl_rng_get(random));
    return value;
}

/* A row's types are the first that its pattern offers in each place. */
static ir_instruction instruction_for(const operation *row) {
    ir_instruction made = {.type = TYPE_NONE, .source_type = TYPE_NONE, .width = WIDTH_32};
    for (const char *part = row->pattern; (part = strchr(part, '.'));) {
        size_t length = strcspn(++part, ".|?");
        for (unsigned type = 0; type < TYPE_NONE; type++)
            if (strlen(type_name((ptx_type)type)) == length &&
                strncmp(part, type_name((ptx_type)type), length) == 0)
                *(made.type == TYPE_NONE ? &made.type : &made.source_type) = (ptx_type)type;
    }
    return made;
}

static void compare_row(const operation *portable, const operation *vector, gsl_rng *random) {
    _Alignas(32) uint64_t sources[3][WARP_LANES], results[2][WARP_LANES] = {{0}};
    for (unsigned i = 0; i < 3 * WARP_LANES; i++)
        sources[i / WARP_LANES][i % WARP_LANES] = edge_or_random(random);
    ir_instruction row = instruction_for(portable);
    static device_state device;
    static launch running = {.device = &device};
    static block own_block = {.launch = &running};
    warp_state holder = {.storage = {(uint8_t *)sources[2]}, .block = &own_block};
    row.rounding = (rounding_mode)(strstr(portable->pattern, "|rz") ? gsl_rng_uniform_int(random, 4) : 0);
    for (unsigned build = 0; build < 2; build++) {
        row.plain_handler = (build ? vector : portable)->handler;
        (build ? &library_avx2 : &library_portable)
            ->with_float_modes(&(lane_operands){results[build], sources[0], sources[1], sources[2], ALL_LANES,
                                                &row, &holder});
    }
    check_that(memcmp(results[0], results[1], sizeof results[0]) == 0, __FILE__, __LINE__, "%s differs",
               portable->pattern);
}
#endif

TEST(both_builds_give_the_same_bits_for_every_operation) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2"))
        skip_all("this processor has no AVX2");
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t family = 0; library_portable.families[family]; family++)
        for (size_t row = 0; library_portable.families[family][row].pattern; row++)
            for (unsigned trial = 0; trial < 40 && library_portable.families[family][row].signature[1];
                 trial++)
                compare_row(&library_portable.families[family][row], &library_avx2.families[family][row],
                            random);
    gsl_rng_free(random);
#else
    skip_all("there is only the portable build here");
#endif
}
