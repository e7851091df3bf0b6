/* Floating-point instructions that are made of plainer ones: pairs, mixed precision, and the forms of min and
 * max. */
#include "ptx/lowering.h"

operand widened_half(lowering *self, operand value, ptx_type type) {
    typed_operation widening = {OP_FLOAT_FROM_HALF, TYPE_f32,
                                .source_type = type_is_bf16(type) ? TYPE_bf16 : TYPE_f16};
    return fused(self, computed_typed(self, widening, SOURCES(value)));
}

static unsigned source_count(const lowering *self) {
    return mnemonic_is(self->mnemonic, "fma") ? 3 : 2;
}

/* The statement's arithmetic and modes, on single FP32 values. */
static typed_operation in_f32(const lowering *self) {
    static const ir_opcode opcodes[] = {OP_ADD_F32, OP_SUB_F32, OP_MUL_F32, OP_FMA_F32};
    return (typed_operation){opcodes[alternative_index("add|sub|mul|fma", self->mnemonic->words[0])],
                             TYPE_f32, .modes = self->mnemonic->modes};
}

static void lower_pair(lowering *self) {
    operand results[2];
    expect_operands(self, 1 + source_count(self));
    for (unsigned half = 0; half < WF_COUNT(results); half++) {
        source_list sources = {0};
        for (unsigned i = 0; i < source_count(self); i++)
            sources.items[i] = computed(self, half ? OP_HIGH_32 : OP_LOW_32,
                                        source_of(self, term_at(self, 1 + i), TYPE_b64));
        results[half] = computed_typed(self, in_f32(self), sources);
    }
    give_result(self, computed(self, OP_PACK_32, results[0], results[1]), WIDTH_64);
}

/* All sources but the last are halves. */
static void lower_mixed(lowering *self) {
    ptx_type half = self->mnemonic->types[1];
    unsigned count = source_count(self);
    source_list sources = {0};
    expect_operands(self, 1 + count);
    for (unsigned i = 0; i + 1 < count; i++)
        sources.items[i] = widened_half(self, source_of(self, term_at(self, 1 + i), half), half);
    sources.items[count - 1] = source_of(self, term_at(self, count), TYPE_f32);
    give_result(self, computed_typed(self, in_f32(self), sources), WIDTH_32);
}

static ir_opcode extreme_opcode(const ptx_mnemonic *mnemonic) {
    bool is_min = mnemonic_is(mnemonic, "min");
    if (type_is_half(mnemonic->types[0]))
        return is_min ? OP_MIN_HALVES : OP_MAX_HALVES;
    if (mnemonic->modes.keeps_nan)
        return is_min ? OP_MIN_NAN_F32 : OP_MAX_NAN_F32;
    return is_min ? OP_MIN_F32 : OP_MAX_F32;
}

static void lower_extreme(lowering *self) {
    ptx_type type = self->mnemonic->types[0];
    bool takes_signs = mnemonic_has(self->mnemonic, "xorsign");
    unsigned count = type == TYPE_f32 && !takes_signs && operand_count(self) > 3 ? 3 : 2;
    operand given[3] = {0}, compared[3] = {0};
    expect_operands(self, 1 + count);
    typed_operation magnitude = {type_is_half(type) ? OP_ABS_HALVES : OP_ABS_F32, .type = type};
    for (unsigned i = 0; i < count; i++) {
        compared[i] = given[i] = source_of(self, term_at(self, 1 + i), type);
        if (mnemonic_has(self->mnemonic, "abs"))
            compared[i] = fused(self, computed_typed(self, magnitude, SOURCES(given[i])));
    }
    typed_operation extreme = mnemonic_operation(self->mnemonic, extreme_opcode(self->mnemonic));
    operand result = computed_typed(self, extreme, SOURCES(compared[0], compared[1]));
    if (count == 3) {
        require_capability(self, 10);
        result = fused(self, computed_typed(self, extreme, SOURCES(result, compared[2])));
    }
    typed_operation signing = {type_is_half(type) ? OP_XOR_SIGNS_HALVES : OP_XOR_SIGNS_F32, .type = type};
    if (takes_signs)
        result = computed_typed(self, signing, SOURCES(result, given[0], given[1]));
    give_result(self, result, WIDTH_32);
}

const form float_forms[] = {
    {"add|sub|mul|fma." ROUNDING_NAMES "?.ftz?.f32x2", lower_pair, 10},
    {"add|sub|fma." ROUNDING_NAMES "?.sat?.f32.f16|bf16", lower_mixed, 10},
    {"min|max.ftz?.NaN?.xorsign?.abs?.f32", lower_extreme, 0},
    {"min|max.ftz?.NaN?.xorsign?.abs?.f16|f16x2|bf16|bf16x2", lower_extreme, 8},
    {0},
};
