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

/* The first types that the spelling offers in each place. An operation without one gets types that fit any.
 */
static typed_operation with_types(ir_opcode opcode) {
    ptx_type types[2] = {TYPE_f16, TYPE_f16};
    const char *part = operation_table[opcode].spelling;
    for (unsigned found = 0; part && found < WF_COUNT(types) && (part = strchr(part, '.'));) {
        size_t length = strcspn(++part, ".|?");
        for (unsigned type = 0; type < TYPE_NONE; type++)
            if (strlen(type_name((ptx_type)type)) == length &&
                strncmp(part, type_name((ptx_type)type), length) == 0)
                types[found++] = (ptx_type)type;
    }
    return (typed_operation){opcode, types[0], .source_type = types[1]};
}

static void compare_builds(ir_opcode opcode, gsl_rng *random) {
    _Alignas(32) uint64_t sources[3][WARP_LANES], results[2][WARP_LANES] = {{0}};
    for (unsigned i = 0; i < 3 * WARP_LANES; i++)
        sources[i / WARP_LANES][i % WARP_LANES] = edge_or_random(random);
    ir_instruction instruction = ir_make(with_types(opcode));
    const char *spelling = operation_table[opcode].spelling;
    static device_state device;
    static launch running = {.device = &device};
    static block own_block = {.launch = &running};
    warp_state holder = {.storage = {(uint8_t *)sources[2]}, .block = &own_block};
    if (spelling && strstr(spelling, "|rz"))
        instruction.modes.rounding = (rounding_mode)gsl_rng_uniform_int(random, 4);
    for (unsigned build = 0; build < 2; build++)
        (build ? &library_avx2 : &library_portable)
            ->with_float_modes(&(lane_operands){results[build], sources[0], sources[1], sources[2], ALL_LANES,
                                                &instruction, &holder});
    check_that(memcmp(results[0], results[1], sizeof results[0]) == 0, __FILE__, __LINE__,
               "opcode %u (%s) differs", opcode, spelling ? spelling : "with no spelling");
}

/* Those on ranges of registers are left to matrices_test.c. */
static bool has_plain_sources(ir_opcode opcode) {
    return library_portable.handlers[opcode] && operation_table[opcode].signature[1] &&
           opcode != OP_MATRIX_PRODUCT && opcode != OP_MATRIX_ROWS && opcode != OP_MATRIX_COLUMNS &&
           opcode != OP_MATRIX_ROW_WORD;
}
#endif

TEST(both_builds_give_the_same_bits_for_every_operation) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2"))
        skip_all("this processor has no AVX2");
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (unsigned opcode = 0; opcode < OPCODE_COUNT; opcode++)
        for (unsigned trial = 0; trial < 40 && has_plain_sources((ir_opcode)opcode); trial++)
            compare_builds((ir_opcode)opcode, random);
    gsl_rng_free(random);
#else
    skip_all("there is only the portable build here");
#endif
}
