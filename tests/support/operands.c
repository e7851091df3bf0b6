#include "operands.h"

#include <gsl/gsl_rng.h>
#include <inttypes.h>
#include <string.h>

static uint64_t random_bits(gsl_rng *random) {
    return gsl_rng_get(random) << 32 | gsl_rng_get(random);
}

/* Powers of two and their neighbours, of either sign, and small counts. */
static uint64_t edge_integer(gsl_rng *random, unsigned bits) {
    uint64_t choice = gsl_rng_uniform_int(random, 8),
             place = gsl_rng_uniform_int(random, choice % 2 ? 3 : bits);
    if (choice < 2)
        return choice ? random_bits(random) : gsl_rng_uniform_int(random, 70);
    uint64_t value =
        ((uint64_t)1 << (choice == 7 ? bits - 1 - place : place)) + gsl_rng_uniform_int(random, 3) - 1;
    return gsl_rng_get(random) % 2 ? -value : value;
}

/* Exponents at the ends, near 1, near the limits of narrower types, or anywhere. */
static uint64_t edge_float(gsl_rng *random, unsigned bits, unsigned fraction_bits) {
    static const int from_one[] = {0,  1,  -1, 7,  8,   15,   16,   -14, -24, -25,
                                   31, 32, 63, 64, 127, -126, -149, 11,  24};
    uint64_t top = ((uint64_t)1 << (bits - 1 - fraction_bits)) - 1, choice = gsl_rng_uniform_int(random, 8);
    uint64_t exponent =
        choice == 0   ? gsl_rng_uniform_int(random, 2)
        : choice == 1 ? top - gsl_rng_uniform_int(random, 2)
        : choice == 2
            ? gsl_rng_get(random)
            : top / 2 + (uint64_t)from_one[gsl_rng_uniform_int(random, choice < 5 ? 3 : WF_COUNT(from_one))];
    uint64_t fraction = edge_integer(random, fraction_bits) & (((uint64_t)1 << fraction_bits) - 1);
    return (uint64_t)(gsl_rng_get(random) % 2) << (bits - 1) | (exponent & top) << fraction_bits | fraction;
}

static uint64_t edge_value(gsl_rng *random, ptx_type type) {
    unsigned bits = 8 * type_bytes(type), half_fraction = type >= TYPE_bf16 ? 7 : 10;
    if (type_is_half(type))
        return edge_float(random, 16, half_fraction) |
               (bits == 32 ? edge_float(random, 16, half_fraction) << 16 : 0);
    if (type_kind(type) == 'f')
        return edge_float(random, bits, bits == 32 ? 23 : 52);
    return edge_integer(random, bits) & UINT64_MAX >> (64 - bits) % 64;
}

const operand_case *run_on_edges(const char *mnemonic, const ptx_type *types) {
    static operand_case cases[OPERAND_CASES];
    static uint32_t input[MEMORY_WORDS];
    _Static_assert(sizeof cases == sizeof input, "the cases fill the kernel's memory");
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    char loads[256] = "", operands[64] = "", body[512];
    memset(cases, 0, sizeof cases);
    for (unsigned i = 0; types[i] != TYPE_NONE; i++) {
        unsigned bytes = type_bytes(types[i]);
        const char *file = bytes == 8 ? "d" : bytes == 4 ? "r" : bytes ? "h" : "p";
        snprintf(operands + strlen(operands), sizeof operands - strlen(operands), "%s%s%u", i ? "," : "",
                 file, i);
        if (i == 0)
            continue;
        snprintf(loads + strlen(loads), 64, "ld.global.u%u %s%u, [d8+%u];", 8 * bytes, file, i, 8 * (i - 1));
        for (size_t k = 0; k < OPERAND_CASES; k++)
            *(i == 1 ? &cases[k].a : i == 2 ? &cases[k].b : &cases[k].c) = edge_value(random, types[i]);
    }
    gsl_rng_free(random);
    unsigned result_bits = types[0] == TYPE_pred ? 32 : 8 * type_bytes(types[0]);
    snprintf(body, sizeof body, "mad.wide.u32 d8, tid, 32, mem; %s %s %s; %s st.global.u%u [d8+24], %s0;",
             loads, mnemonic, operands, types[0] == TYPE_pred ? "selp.u32 r0, 1, 0, p0;" : "", result_bits,
             result_bits == 64   ? "d"
             : result_bits == 32 ? "r"
                                 : "h");
    memcpy(input, cases, sizeof input);
    memcpy(
        cases,
        run_kernel(
            (kernel_test){
                .body = body, .gpu = "h100", .threads = OPERAND_CASES, .input = input, .is_functional = true})
            ->memory,
        sizeof cases);
    return cases;
}

void check_case(const char *mnemonic, const operand_case *ran, uint64_t expected, bool *has_failed) {
    if (!*has_failed)
        check_that(ran->d == expected, __FILE__, __LINE__,
                   "%s of 0x%" PRIx64 ", 0x%" PRIx64 ", 0x%" PRIx64 " gives 0x%" PRIx64 ", not 0x%" PRIx64,
                   mnemonic, ran->a, ran->b, ran->c, ran->d, expected);
    *has_failed |= ran->d != expected;
}
