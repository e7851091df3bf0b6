/* Integer instructions against the manual's definitions, on numbers of any size and bit by bit. */
#include "operands.h"

#include <gmp.h>
#include <string.h>

static void set_value(mpz_t number, ptx_type type, uint64_t bits) {
    if (type_kind(type) == 's')
        mpz_set_si(number, (int64_t)type_extend(type, bits));
    else
        mpz_set_ui(number, bits);
}

static void clamp(mpz_t number, ptx_type type) {
    unsigned bits = 8 * type_bytes(type), is_signed = type_kind(type) == 's';
    uint64_t greatest = UINT64_MAX >> (64 - bits + is_signed) % 64;
    if (mpz_cmp_ui(number, greatest) > 0)
        mpz_set_ui(number, greatest);
    if (mpz_cmp_si(number, is_signed ? (int64_t)~greatest : 0) < 0)
        mpz_set_si(number, is_signed ? (int64_t)~greatest : 0);
}

static bool is(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

static void keep_24_bits(mpz_t number, ptx_type type) {
    mpz_fdiv_r_2exp(number, number, 24);
    if (type_kind(type) == 's' && mpz_tstbit(number, 23))
        mpz_sub_ui(number, number, 1 << 24);
}

static void multiply(const char *name, ptx_type type, mpz_t d, mpz_t a, mpz_t b, mpz_t c) {
    if (strstr(name, "24")) {
        keep_24_bits(a, type);
        keep_24_bits(b, type);
    }
    mpz_mul(d, a, b);
    if (strstr(name, ".hi"))
        mpz_fdiv_q_2exp(d, d, strstr(name, "24") ? 16 : 8 * type_bytes(type));
    mpz_add(d, d, c);
}

static void arithmetic(const char *name, ptx_type type, mpz_t d, mpz_t a, mpz_t b, mpz_t c) {
    mp_bitcnt_t shift = WF_MIN(mpz_get_ui(b), 64);
    if (is(name, "add") || is(name, "cvt"))
        mpz_add(d, a, b);
    else if (is(name, "sub") || is(name, "sad"))
        mpz_sub(d, a, b);
    else if (is(name, "mul") || is(name, "mad"))
        multiply(name, type, d, a, b, c);
    else if (is(name, "div") || is(name, "rem"))
        (is(name, "div") ? mpz_tdiv_q : mpz_tdiv_r)(d, a, b);
    else if (is(name, "min") || is(name, "max"))
        mpz_set(d, (mpz_cmp(a, b) < 0) == is(name, "min") ? a : b);
    else if (is(name, "neg") || is(name, "abs") || is(name, "not"))
        (is(name, "neg") ? mpz_neg : is(name, "abs") ? mpz_abs : mpz_com)(d, a);
    else if (is(name, "and") || is(name, "or") || is(name, "xor"))
        (is(name, "and") ? mpz_and : is(name, "or") ? mpz_ior : mpz_xor)(d, a, b);
    else
        (is(name, "shl") ? mpz_mul_2exp : mpz_fdiv_q_2exp)(d, a, shift);
    if (is(name, "sad")) {
        mpz_abs(d, d);
        mpz_add(d, d, c);
    }
}

static void check_arithmetic(const char *name, const char *suffix, const ptx_type *types) {
    char mnemonic[64];
    snprintf(mnemonic, sizeof mnemonic, "%s%s.%s", name, suffix, type_name(types[1]));
    const operand_case *cases = run_on_edges(mnemonic, types);
    mpz_t a, b, c, d;
    mpz_inits(a, b, c, d, NULL);
    bool has_failed = false;
    for (const operand_case *own = cases; own < cases + OPERAND_CASES; own++) {
        if (own->b == 0 && (is(name, "div") || is(name, "rem")))
            continue;
        set_value(a, types[1], own->a);
        set_value(b, types[2] == TYPE_NONE ? TYPE_u64 : types[2], own->b);
        set_value(c, types[0], own->c);
        arithmetic(name, types[1], d, a, b, c);
        if (strstr(name, ".sat"))
            clamp(d, types[0]);
        mpz_fdiv_r_2exp(d, d, 8 * type_bytes(types[0]));
        check_case(mnemonic, own, mpz_get_ui(d), &has_failed);
    }
    mpz_clears(a, b, c, d, NULL);
}

static const ptx_type numbers[] = {TYPE_u16, TYPE_s16, TYPE_u32, TYPE_s32, TYPE_u64, TYPE_s64};

static void check_each(const char *names, ptx_type result, ptx_type a, ptx_type b, ptx_type c) {
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", names);
    for (const char *name; (name = strtok_r(rest, " ", &rest));)
        check_arithmetic(name, "", (ptx_type[]){result, a, b, c, TYPE_NONE});
}

TEST(arithmetic_of_every_width) {
    for (size_t i = 0; i < WF_COUNT(numbers); i++) {
        ptx_type type = numbers[i], wide = type + 1,
                 bits = type_bytes(type) == 2   ? TYPE_b16
                        : type_bytes(type) == 4 ? TYPE_b32
                                                : TYPE_b64;
        check_each("add sub mul.lo mul.hi div rem min max", type, type, type, TYPE_NONE);
        check_each("mad.lo mad.hi", type, type, type, type);
        check_each("shr", type, type, TYPE_u32, TYPE_NONE);
        check_each(type_kind(type) == 's' ? "neg abs" : "", type, type, TYPE_NONE, TYPE_NONE);
        check_each(type_bytes(type) < 8 ? "mul.wide" : "", wide, type, type, TYPE_NONE);
        check_each(type_bytes(type) < 8 ? "mad.wide" : "", wide, type, type, wide);
        check_each(type_bytes(type) == 4 ? "mul24.lo mul24.hi" : "", type, type, type, TYPE_NONE);
        check_each(type_bytes(type) == 4 ? "mad24.lo mad24.hi sad" : "", type, type, type, type);
        check_each("and or xor", bits, bits, bits, TYPE_NONE);
        check_each("not", bits, bits, TYPE_NONE, TYPE_NONE);
        check_each("shl shr", bits, bits, TYPE_u32, TYPE_NONE);
    }
    check_each("add.sat sub.sat", TYPE_s32, TYPE_s32, TYPE_s32, TYPE_NONE);
    check_each("mad.hi.sat", TYPE_s32, TYPE_s32, TYPE_s32, TYPE_s32);
}

TEST(conversions_between_all_integers) {
    for (unsigned to = TYPE_u8; to <= TYPE_s64; to++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, ".%s", type_name((ptx_type)to));
        for (unsigned from = TYPE_u8; from <= TYPE_s64; from++) {
            check_arithmetic("cvt", suffix, (ptx_type[]){(ptx_type)to, (ptx_type)from, TYPE_NONE});
            check_arithmetic("cvt.sat", suffix, (ptx_type[]){(ptx_type)to, (ptx_type)from, TYPE_NONE});
        }
    }
}

TEST(comparisons_of_every_width) {
    static const char *const relations[] = {"lt", "eq", "le",
                                            "gt", "ne", "ge"}; /* by their bits for less, equal, greater */
    mpz_t a, b;
    mpz_inits(a, b, NULL);
    for (size_t i = 0; i < WF_COUNT(numbers) * WF_COUNT(relations); i++) {
        ptx_type type = numbers[i / 6];
        char mnemonic[32];
        snprintf(mnemonic, sizeof mnemonic, "setp.%s.%s", relations[i % 6], type_name(type));
        const operand_case *cases = run_on_edges(mnemonic, (ptx_type[]){TYPE_pred, type, type, TYPE_NONE});
        bool has_failed = false;
        for (const operand_case *own = cases; own < cases + OPERAND_CASES; own++) {
            set_value(a, type, own->a);
            set_value(b, type, own->b);
            check_case(mnemonic, own,
                       (i % 6 + 1) >> (mpz_cmp(a, b) < 0    ? 0
                                       : mpz_cmp(a, b) == 0 ? 1
                                                            : 2) &
                           1,
                       &has_failed);
        }
    }
    mpz_clears(a, b, NULL);
}

static uint64_t bit(uint64_t value, uint64_t place) {
    return value >> place & 1;
}

static uint64_t counted_bits(const char *name, const operand_case *own, unsigned bits, bool is_signed) {
    uint64_t ones = 0, reversed = 0, highest = UINT32_MAX, sign = is_signed && bit(own->a, bits - 1);
    for (unsigned i = 0; i < bits; i++) {
        ones += bit(own->a, i);
        reversed |= bit(own->a, i) << (bits - 1 - i);
        highest = bit(own->a, i) != sign ? i : highest;
    }
    if (is(name, "clz") || (is(name, "bfind.shiftamt") && highest != UINT32_MAX))
        return highest == UINT32_MAX ? bits : bits - 1 - highest;
    return is(name, "popc") ? ones : is(name, "brev") ? reversed : highest;
}

static uint64_t moved_bit(const char *name, const operand_case *own, unsigned bits, bool is_signed,
                          unsigned i) {
    uint64_t bound_mask = bits == 64 ? UINT32_MAX : 255; /* as cards do it */
    uint64_t pair = own->b << 32 | own->a, position = own->b & bound_mask, length = own->c & bound_mask;
    uint64_t shift = strstr(name, "wrap") ? own->c % 32 : WF_MIN(own->c, 32), selector = own->c >> i / 8 * 4;
    if (is(name, "shf"))
        return bit(pair, is(name, "shf.l") ? 32 + i - shift : i + shift);
    if (is(name, "prmt"))
        return bit(pair, selector % 8 * 8 + (selector & 8 ? 7 : i % 8));
    if (i < length && position + i < bits)
        return bit(own->a, position + i);
    return is_signed && length > 0 && bit(own->a, WF_MIN(position + length - 1, bits - 1));
}

static void check_bits(const char *name, ptx_type result, ptx_type type, ptx_type b, ptx_type c) {
    char mnemonic[64];
    snprintf(mnemonic, sizeof mnemonic, "%s.%s", name, type_name(type));
    const operand_case *cases = run_on_edges(mnemonic, (ptx_type[]){result, type, b, c, TYPE_NONE});
    unsigned bits = 8 * type_bytes(type);
    bool is_signed = type_kind(type) == 's', has_failed = false;
    for (const operand_case *own = cases; own < cases + OPERAND_CASES; own++) {
        uint64_t expected = b == TYPE_NONE ? counted_bits(name, own, bits, is_signed) : 0;
        for (unsigned i = 0; b != TYPE_NONE && i < bits; i++)
            expected |= moved_bit(name, own, bits, is_signed, i) << i;
        check_case(mnemonic, own, expected, &has_failed);
    }
}

TEST(bit_counts_fields_and_funnels) {
    static const char *const of_pairs[] = {"shf.l.wrap", "shf.r.wrap", "shf.l.clamp", "shf.r.clamp", "prmt"};
    for (size_t i = 2; i < WF_COUNT(numbers); i++) {
        ptx_type type = numbers[i], bits = type_bytes(type) == 4 ? TYPE_b32 : TYPE_b64;
        check_bits("bfind", TYPE_u32, type, TYPE_NONE, TYPE_NONE);
        check_bits("bfind.shiftamt", TYPE_u32, type, TYPE_NONE, TYPE_NONE);
        check_bits("bfe", type, type, TYPE_u32, TYPE_u32);
        check_bits("popc", TYPE_u32, bits, TYPE_NONE, TYPE_NONE);
        check_bits("clz", TYPE_u32, bits, TYPE_NONE, TYPE_NONE);
        check_bits("brev", bits, bits, TYPE_NONE, TYPE_NONE);
    }
    for (size_t i = 0; i < WF_COUNT(of_pairs); i++)
        check_bits(of_pairs[i], TYPE_b32, TYPE_b32, TYPE_b32, TYPE_u32);
}

/* The instruction before sets the carry to the third operand's top bit; the result is the sum plus twice the
 * carry out. In a subtraction a carry means that nothing is borrowed. */
TEST(a_carry_goes_in_and_comes_out) {
    static const char *const chains[] = {"add.cc.u32 r4, r3, r3; addc.cc.u32 r1, r1, r2; addc.u32 r2, 0, 0; "
                                         "mov.u32 r3, r1; mov.u32 r1, 2; mad.lo.u32",
                                         "add.cc.u32 r4, r3, r3; subc.cc.u32 r1, r1, r2; addc.u32 r2, 0, 0; "
                                         "mov.u32 r3, r1; mov.u32 r1, 2; mad.lo.u32"};
    for (size_t subtracts = 0; subtracts < 2; subtracts++) {
        const operand_case *cases =
            run_on_edges(chains[subtracts], (ptx_type[]){TYPE_u32, TYPE_u32, TYPE_u32, TYPE_u32, TYPE_NONE});
        bool has_failed = false;
        for (const operand_case *own = cases; own < cases + OPERAND_CASES; own++) {
            uint64_t whole = subtracts ? (1ULL << 32) + own->a - own->b - !bit(own->c, 31)
                                       : own->a + own->b + bit(own->c, 31);
            check_case(chains[subtracts], own, (uint32_t)(whole + 2 * bit(whole, 32)), &has_failed);
        }
    }
}
