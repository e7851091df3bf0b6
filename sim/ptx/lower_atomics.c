/* atom, and red, which is the same with no result. */
#include "ptx/lowering.h"

enum { MOST_ELEMENTS = 8 };

/* Only 128 bits take two elements at once. `sources` has their values, and then those to swap in. */
static void emit_atomic(lowering *self, address where, const term *results, const operand *sources,
                        unsigned elements) {
    ptx_type type = element_type(self->opcode);
    bool in_l1 = opcode_has(self->opcode, "cta") && space_named(self->opcode) != SPACE_SHARED;
    operand dests[2] = {0};
    for (unsigned i = 0; i < elements; i++)
        dests[i] = results ? dest_of(self, &results[i], type_width(type))
                   : in_l1 ? new_register(self, type_width(type))
                           : NO_OPERAND;
    ir_instruction *atomic = emit_access(self, KIND_ATOMIC, where, type, elements);
    atomic->atomic = (atomic_operation)opcode_choice(self->opcode, ATOMIC_NAMES);
    memcpy(atomic->dest, dests, sizeof dests);
    memcpy(&atomic->source[1], sources, 2 * elements * sizeof *sources);
    atomic->flags |= FLAG_ORDERED | (in_l1 ? FLAG_BLOCK_SCOPE : FLAG_AT_L2);
    /* It may have to wait for its line, and the thread's next access must not overtake it. */
    if (in_l1)
        emit_named(self, "_copy.b32", new_register(self, WIDTH_32), dests[0], NO_OPERAND, NO_OPERAND)
            ->flags |= FLAG_ORDERED;
}

static void read_sources(lowering *self, unsigned position, unsigned count, operand *sources) {
    term_list values = terms_at(self, position, count, count);
    for (unsigned i = 0; i < count; i++)
        sources[i] = source_of(self, &values.terms[i], element_type(self->opcode));
}

/* A vector is atomic only element by element. */
static void lower_atomic(lowering *self) {
    bool swaps = opcode_has(self->opcode, "cas"), is_vector = opcode_has(self->opcode, VECTORS);
    unsigned first = span_is(self->opcode->words[0], "atom"), count = element_count(self->opcode);
    expect_operands(self, first + 2 + swaps + policy_count(self));
    const term *results = first ? terms_at(self, 0, count, count).terms : NULL;
    operand sources[MOST_ELEMENTS] = {0};
    read_sources(self, first + 1, count, sources);
    if (swaps)
        read_sources(self, first + 2, count, &sources[count]);
    for (unsigned i = 1; is_vector && i < count; i++) /* an earlier result may overwrite its register */
        sources[i] = computed(self, "_copy.b32", sources[i], NO_OPERAND, NO_OPERAND);
    address where = address_at(self, first);
    fence_if(self, "release|acq_rel");
    if (!is_vector)
        emit_atomic(self, where, results, sources, count);
    for (unsigned i = 0; is_vector && i < count;
         i++, where.offset_bytes += type_bytes(self->opcode->types[0]))
        emit_atomic(self, where, results ? &results[i] : NULL, (operand[]){sources[i], NO_OPERAND}, 1);
    fence_if(self, "acquire|acq_rel");
}

#define MODIFIERS                                                                                            \
    ".relaxed|acquire|release|acq_rel?." SCOPES                                                              \
    "?.global|shared|shared::cta|shared::cluster?.L2::cache_hint?."
#define HALVES "f16|f16x2|bf16|bf16x2"

const form atomic_forms[] = {
    {"atom|red" MODIFIERS "add.u32|s32|u64|s64|f32|f64", lower_atomic},
    {"atom|red" MODIFIERS "add.v2|v4.f32", lower_atomic},
    {"atom|red" MODIFIERS "add.noftz." HALVES, lower_atomic},
    {"atom|red" MODIFIERS "add|min|max.noftz." VECTORS "." HALVES, lower_atomic},
    {"atom|red" MODIFIERS "min|max.u32|s32|u64|s64", lower_atomic},
    {"atom|red" MODIFIERS "inc|dec.u32", lower_atomic},
    {"atom|red" MODIFIERS "and|or|xor.b32|b64", lower_atomic},
    {"atom" MODIFIERS "exch.b32|b64|b128", lower_atomic},
    {"atom" MODIFIERS "cas.b16|b32|b64|b128", lower_atomic},
    {0},
};
