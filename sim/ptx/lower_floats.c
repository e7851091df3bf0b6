/* Floating-point instructions that are made of plainer ones: pairs, mixed precision, and the forms of min and
 * max. */
#include "ptx/lowering.h"

static unsigned source_count(const lowering *self) {
    return span_is(self->opcode->words[0], "fma") ? 3 : 2;
}

static void give_result(lowering *self, operand result, register_width width) {
    emit_copy(self, dest_of(self, term_at(self, 0), width), result, width);
}

static void lower_pair(lowering *self) {
    const opcode *single = opcode_like(self, "", TYPE_f32, "");
    operand results[2];
    expect_operands(self, 1 + source_count(self));
    for (unsigned half = 0; half < WF_COUNT(results); half++) {
        operand sources[3] = {0};
        for (unsigned i = 0; i < source_count(self); i++)
            sources[i] = computed(self, half ? "_high.b64" : "_low.b64",
                                  source_of(self, term_at(self, 1 + i), TYPE_b64), NO_OPERAND, NO_OPERAND);
        results[half] = computed(self, single->text, sources[0], sources[1], sources[2]);
    }
    give_result(self, computed(self, "_pack.b32", results[0], results[1], NO_OPERAND), WIDTH_64);
}

/* All sources but the last are halves. */
static void lower_mixed(lowering *self) {
    ptx_type half = self->opcode->types[1];
    unsigned count = source_count(self);
    operand sources[3] = {0};
    expect_operands(self, 1 + count);
    require_capability(self, 10);
    for (unsigned i = 0; i + 1 < count; i++)
        sources[i] = computed_freely(self, half == TYPE_f16 ? "cvt.f32.f16" : "cvt.f32.bf16",
                                     source_of(self, term_at(self, 1 + i), half), NO_OPERAND, NO_OPERAND);
    sources[count - 1] = source_of(self, term_at(self, count), TYPE_f32);
    give_result(self,
                computed(self, opcode_like(self, "", TYPE_f32, "")->text, sources[0], sources[1], sources[2]),
                WIDTH_32);
}

static void lower_extreme(lowering *self) {
    ptx_type type = self->opcode->types[0];
    bool takes_signs = opcode_has(self->opcode, "xorsign");
    unsigned count = type == TYPE_f32 && !takes_signs && operand_count(self) > 3 ? 3 : 2;
    operand given[3] = {0}, compared[3] = {0};
    expect_operands(self, 1 + count);
    for (unsigned i = 0; i < count; i++) {
        compared[i] = given[i] = source_of(self, term_at(self, 1 + i), type);
        if (opcode_has(self->opcode, "abs"))
            compared[i] = computed_freely(self, find_opcode(self, "abs.%s", type_name(type))->text, given[i],
                                          NO_OPERAND, NO_OPERAND);
    }
    const char *plain = opcode_like(self, "_", type, "xorsign|abs")->text;
    operand result = computed(self, plain, compared[0], compared[1], NO_OPERAND);
    if (count == 3) {
        require_capability(self, 10);
        result = computed_freely(self, plain, result, compared[2], NO_OPERAND);
    }
    if (takes_signs)
        result = computed(self, find_opcode(self, "_xorsign.%s", type_name(type))->text, result, given[0],
                          given[1]);
    give_result(self, result, WIDTH_32);
}

const form float_forms[] = {
    {"add|sub|mul|fma." ROUNDING_NAMES "?.ftz?.f32x2", lower_pair},
    {"add|sub|fma." ROUNDING_NAMES "?.sat?.f32.f16|bf16", lower_mixed},
    {"min|max.ftz?.NaN?.xorsign?.abs?.f16|f16x2|bf16|bf16x2|f32", lower_extreme},
    {0},
};
