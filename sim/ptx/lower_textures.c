/* Texture fetches and queries. A texture has one level, so a level of detail or a gradient changes nothing.
 */
#include "ptx/lowering.h"

enum { CHANNELS = 4 };

/* A byte for each axis. */
static operand packed_offsets(lowering *self, unsigned position, unsigned axes) {
    term_list offsets = terms_at(self, position, axes, 4);
    operand packed = NO_OPERAND;
    for (unsigned axis = 0; axis < axes; axis++)
        packed = computed_freely(self, "prmt.b32", packed, source_of(self, &offsets.terms[axis], TYPE_s32),
                                 literal(self, TYPE_u32, 0x3210 + ((4 - axis) << 4 * axis)));
    return packed;
}

static void read_place(lowering *self, ir_instruction *fetch) {
    bool has_layers = geometry_has_layers(fetch->geometry);
    unsigned axes = geometry_coordinates(fetch->geometry), count = has_layers + axes;
    term_list place = terms_at(self, 1, 1 + count, 5);
    fetch->source[0] = source_of(self, place.terms, TYPE_u64);
    for (unsigned i = 1; i <= count; i++)
        fetch->source[i] =
            source_of(self, &place.terms[i], i == 1 && has_layers ? TYPE_u32 : fetch->source_type);
    unsigned needed = opcode_has(self->opcode, "grad") ? 4 : opcode_has(self->opcode, "level") ? 3 : 2;
    bool has_offsets = operand_count(self) > needed && fetch->geometry < GEOMETRY_CUBE &&
                       terms_at(self, needed, 1, 4).terms->is_in_vector;
    if (operand_count(self) > needed + has_offsets)
        lowering_refuse(self, "%s with a depth to compare is not supported, as CUDA has no depth textures",
                        self->opcode->text);
    expect_operands(self, needed + has_offsets);
    if (has_offsets)
        fetch->source[MAX_SOURCES - 1] = packed_offsets(self, needed, axes);
}

static void narrow_to_halves(lowering *self, term_list results, const operand *channels, unsigned count) {
    for (size_t i = 0; i < count; i++) {
        operand dest = dest_of(self, &results.terms[i], WIDTH_32);
        ir_instruction *conversion =
            count == CHANNELS ? emit_named(self, "cvt.rn.f16.f32", dest, channels[i], NO_OPERAND, NO_OPERAND)
                              : emit_named(self, "cvt.rn.f16x2.f32", dest, channels[2 * i + 1],
                                           channels[2 * i], NO_OPERAND);
        conversion->cost = COST_FREE;
    }
}

static void lower_fetch(lowering *self) {
    bool gives_halves = type_is_half(self->opcode->types[0]);
    unsigned count = element_count(self->opcode);
    term_list results = terms_at(self, 0, count, count + 1);
    ir_instruction fetch = {.source_type = self->opcode->types[1],
                            .geometry = (texture_geometry)opcode_choice(self->opcode, GEOMETRY_NAMES),
                            .gathered_channel = (int8_t)opcode_choice(self->opcode, "r|g|b|a")};
    read_place(self, &fetch);
    for (unsigned i = 0; i < CHANNELS; i++)
        fetch.dest[i] =
            gives_halves ? new_register(self, WIDTH_32) : dest_of(self, &results.terms[i], WIDTH_32);
    ir_instruction *emitted = emit(self, KIND_TEXTURE, COST_GLOBAL);
    memcpy(emitted->source, fetch.source, sizeof fetch.source);
    memcpy(emitted->dest, fetch.dest, sizeof fetch.dest);
    emitted->source_type = fetch.source_type;
    emitted->geometry = fetch.geometry;
    emitted->gathered_channel = fetch.gathered_channel;
    self->kernel->reads_textures = true;
    if (gives_halves)
        narrow_to_halves(self, results, fetch.dest, count);
    if (results.count > count) /* every texel is resident */
        emit_copy(self, dest_of(self, &results.terms[count], WIDTH_PREDICATE),
                  literal(self, TYPE_pred, ALL_LANES), WIDTH_PREDICATE);
}

static void emit_query(lowering *self, operand dest, texture_query query) {
    operand texture = source_of(self, term_at(self, 1), TYPE_u64);
    emit_named(self, "_texture_query", dest, texture, NO_OPERAND, NO_OPERAND)->detail = (uint16_t)query;
}

static void lower_query(lowering *self) {
    expect_operands(self, 2 + opcode_has(self->opcode, "level"));
    emit_query(self, dest_of(self, term_at(self, 0), WIDTH_32),
               (texture_query)opcode_choice(self->opcode, QUERY_NAMES));
}

/* There are no samplers or surfaces for a handle to stand for. */
static void lower_type_test(lowering *self) {
    expect_operands(self, 2);
    operand exists = opcode_has(self->opcode, "texref") ? new_register(self, WIDTH_32) : NO_OPERAND;
    if (exists)
        emit_query(self, exists, QUERY_EXISTS);
    emit_named(self, "_ne.b32", dest_of(self, term_at(self, 0), WIDTH_PREDICATE), exists, NO_OPERAND,
               NO_OPERAND);
}

const form texture_forms[] = {
    {"tex.base|level|grad?." GEOMETRY_NAMES ".v4.u32|s32|f16|f32.s32|f32", lower_fetch},
    {"tex.base|level|grad?." GEOMETRY_NAMES ".v2.f16x2.s32|f32", lower_fetch},
    {"tld4.r|g|b|a.2d|a2d|cube|acube.v4.u32|s32|f32.f32", lower_fetch},
    {"txq.level?." QUERY_NAMES ".b32", lower_query},
    {"istypep.texref|samplerref|surfref", lower_type_test},
    {0},
};
