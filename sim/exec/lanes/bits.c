/* Logic, shifts and bit fields. */
#include "exec/lanes/lanewise.h"
#include "exec/warp.h"

BINARY(and_32, u32, u32, u32, (a & b))
BINARY(and_64, u64, u64, u64, (a & b))
BINARY(or_32, u32, u32, u32, a | b)
BINARY(or_64, u64, u64, u64, a | b)
BINARY(xor_32, u32, u32, u32, a ^ b)
BINARY(xor_64, u64, u64, u64, a ^ b)
UNARY(not_32, u32, u32, ~a)
UNARY(not_64, u64, u64, ~a)
UNARY(cnot_16, u16, u16, a == 0)
UNARY(cnot_32, u32, u32, a == 0)
UNARY(cnot_64, u64, u64, a == 0)

PREDICATE_LOGIC(and_predicate, (a & b))
PREDICATE_LOGIC(or_predicate, a | b)
PREDICATE_LOGIC(xor_predicate, a ^ b)
PREDICATE_LOGIC(not_predicate, ~a)

/* Each set bit of the table is one minterm of a, b and c. */
HANDLER(lop3) {
    u32 table = *(const u32 *)warp_source(in->warp, in->instruction->source[3]);
    EACH_LANE {
        u32 a = LANE(u32, in->a), b = LANE(u32, in->b), c = LANE(u32, in->c), result = 0;
        for (unsigned term = 0; term < 8; term++)
            result |= -(table >> term & 1) & (term & 4 ? a : ~a) & (term & 2 ? b : ~b) & (term & 1 ? c : ~c);
        ((u32 *)in->d)[lane] = result;
    }
}

/* A shift by the width or more is clamped to the width. */
BINARY(shl_32, u32, u32, u32, b < 32 ? a << b : 0)
BINARY(shl_64, u64, u64, u32, b < 64 ? a << b : 0)
BINARY(shr_u16, u16, u16, u32, b < 16 ? a >> b : 0)
BINARY(shr_u32, u32, u32, u32, b < 32 ? a >> b : 0)
BINARY(shr_u64, u64, u64, u32, b < 64 ? a >> b : 0)
BINARY(shr_s16, s16, s16, u32, a >> WF_MIN(b, 15))
BINARY(shr_s32, s32, s32, u32, a >> WF_MIN(b, 31))
BINARY(shr_s64, s64, s64, u32, a >> WF_MIN(b, 63))
TERNARY(shf_left_wrap, u32, u32, u32, u32, b << (c & 31) | a >> 1 >> (~c & 31))
TERNARY(shf_right_wrap, u32, u32, u32, u32, a >> (c & 31) | b << 1 << (~c & 31))
TERNARY(shf_left_clamp, u32, u32, u32, u32, ((u64)b << 32 | a) << WF_MIN(c, 32) >> 32)
TERNARY(shf_right_clamp, u32, u32, u32, u32, ((u64)b << 32 | a) >> WF_MIN(c, 32))

static u32 leading_zeros(u64 value) {
    return value ? (u32)__builtin_clzll(value) : 64;
}

static u64 reversed(u64 value) {
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value);
}

UNARY(popc_32, u32, u32, __builtin_popcount(a))
UNARY(popc_64, u32, u64, __builtin_popcountll(a))
UNARY(clz_32, u32, u32, leading_zeros(a) - 32)
UNARY(clz_64, u32, u64, leading_zeros(a))
UNARY(brev_32, u32, u32, reversed(a) >> 32)
UNARY(brev_64, u64, u64, reversed(a))

/* The highest bit that differs from the sign, as a position or as the shift that brings it to the top. */
static void find_bit(const lane_operands *in, bool as_shift) {
    ptx_type type = in->instruction->type;
    u64 values[WARP_LANES], is_signed = type_kind(type) == 's';
    u32 *positions = in->d, top = 8 * type_bytes(type) - 1;
    read_lanes(values, in->a, type);
    EACH_LANE {
        u64 a = values[lane] ^ -(is_signed & values[lane] >> 63);
        u32 position = 63 - leading_zeros(a);
        positions[lane] = as_shift && a ? top - position : position;
    }
}

HANDLER(bfind) {
    find_bit(in, false);
}

HANDLER(bfind_shiftamt) {
    find_bit(in, true);
}

static inline u64 low_bits(u64 count) {
    return ((u64)(count < 64) << count % 64) - 1;
}

/* The manual says that only the low byte of a position or a length counts. For 64 bits a card uses all of it.
 */
static u32 bound_mask(ptx_type type) {
    return type_bytes(type) == 8 ? UINT32_MAX : 0xff;
}

/* Past the top, the field continues with the sign that read_lanes has extended. */
HANDLER(bfe) {
    ptx_type type = in->instruction->type;
    u64 fields[WARP_LANES], is_signed = type_kind(type) == 's';
    u32 counted = bound_mask(type);
    read_lanes(fields, in->a, type);
    EACH_LANE {
        u64 position = LANE(u32, in->b) & counted, length = LANE(u32, in->c) & counted;
        u64 fill = -(fields[lane] >> 63 & is_signed), mask = low_bits(length);
        u64 shifted = (position < 64 ? (fields[lane] ^ fill) >> position : 0) ^ fill;
        u64 sign = (mask ^ mask >> 1) & -is_signed;
        fields[lane] = ((shifted & mask) ^ sign) - sign;
    }
    write_lanes(in->d, fields, type);
}

HANDLER(bfi) {
    ptx_type type = in->instruction->type;
    const void *lengths = warp_source(in->warp, in->instruction->source[3]);
    u64 fields[WARP_LANES], results[WARP_LANES];
    u32 counted = bound_mask(type);
    read_lanes(fields, in->a, type);
    read_lanes(results, in->b, type);
    EACH_LANE {
        u64 position = LANE(u32, in->c) & counted, length = LANE(u32, lengths) & counted;
        u64 mask = low_bits(position + length) & ~low_bits(position);
        results[lane] = (results[lane] & ~mask) | (fields[lane] << position % 64 & mask);
    }
    write_lanes(in->d, results, type);
}

/* A nibble of `selectors` picks a byte; its top bit asks for that byte's sign instead. */
ALWAYS_INLINE u32 permute_bytes(u32 a, u32 b, u32 selectors) {
    u32 result = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        u32 byte = (selectors & 4 ? b : a) >> 8 * (selectors & 3) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

TERNARY(prmt, u32, u32, u32, u32, permute_bytes(a, b, c))

/* The other modes take their selectors from a table, by the low two bits of c. */
#define PERMUTE_BY_TABLE(name, ...)                                                                          \
    TERNARY(name, u32, u32, u32, u32, permute_bytes(a, b, ((const u32[]){__VA_ARGS__})[c & 3]))
PERMUTE_BY_TABLE(prmt_f4e, 0x3210, 0x4321, 0x5432, 0x6543)
PERMUTE_BY_TABLE(prmt_b4e, 0x5670, 0x6701, 0x7012, 0x0123)
PERMUTE_BY_TABLE(prmt_rc8, 0x0000, 0x1111, 0x2222, 0x3333)
PERMUTE_BY_TABLE(prmt_ecl, 0x3210, 0x3211, 0x3222, 0x3333)
PERMUTE_BY_TABLE(prmt_ecr, 0x0000, 0x1110, 0x2210, 0x3210)
PERMUTE_BY_TABLE(prmt_rc16, 0x1010, 0x3232, 0x1010, 0x3232)

BINARY(bmsk_wrap, u32, u32, u32, low_bits(b & 31) << (a & 31))
BINARY(bmsk_clamp, u32, u32, u32, low_bits(WF_MIN(b, 32)) << WF_MIN(a, 32))

static u32 extended_from(u32 value, u32 bits, bool is_signed) {
    bool negative = is_signed && bits > 0 && value >> (bits - 1) & 1;
    return (u32)(negative ? value | ~low_bits(bits) : value & low_bits(bits));
}

BINARY(szext_wrap_u32, u32, u32, u32, extended_from(a, b & 31, false))
BINARY(szext_wrap_s32, u32, u32, u32, extended_from(a, b & 31, true))
BINARY(szext_clamp_u32, u32, u32, u32, extended_from(a, WF_MIN(b, 32), false))
BINARY(szext_clamp_s32, u32, u32, u32, extended_from(a, WF_MIN(b, 32), true))

/* The place of the nth set bit from `base` on, downwards if n is negative; for 0, `base` itself if it is set.
 */
static u32 nth_set_bit(u32 mask, u32 base, s64 n) {
    if (n == 0)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    s64 left = n < 0 ? -n : n;
    for (u32 place = base; place < 32; place += n < 0 ? UINT32_MAX : 1)
        if (mask >> place & 1 && --left == 0)
            return place;
    return UINT32_MAX;
}

TERNARY(fns, u32, u32, u32, s32, nth_set_bit(a, b, c))
