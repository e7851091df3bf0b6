/* Texture fetches and queries. A texture has one level, so a level of detail or a gradient changes nothing.
 */
#include "ptx/lowering.h"

enum { CHANNELS = 4 };

/* A byte for each axis. */
static operand packed_offsets(lowering *self, unsigned position, unsigned axes) {
    term_list offsets = terms_at(self, position, axes, 4);
    operand offset_bytes = NO_OPERAND;
    for (unsigned axis = 0; axis < axes; axis++)
        offset_bytes =
            computed_freely(self, OP_PRMT, offset_bytes, source_of(self, &offsets.terms[axis], TYPE_s32),
                            literal(self, TYPE_u32, 0x3210 + ((4 - axis) << 4 * axis)));
    return offset_bytes;
}

static void read_place(lowering *self, ir_instruction *fetch) {
    bool has_layers = geometry_has_layers(fetch->geometry);
    unsigned axes = geometry_coordinates(fetch->geometry), count = has_layers + axes;
    term_list place = terms_at(self, 1, 1 + count, 5);
    fetch->source[0] = source_of(self, place.terms, TYPE_u64);
    for (unsigned i = 1; i <= count; i++)
        fetch->source[i] =
            source_of(self, &place.terms[i], i == 1 && has_layers ? TYPE_u32 : fetch->source_type);
    unsigned needed = mnemonic_has(self->mnemonic, "grad")    ? 4
                      : mnemonic_has(self->mnemonic, "level") ? 3
                                                              : 2;
    bool has_offsets = operand_count(self) > needed && !geometry_is_cube(fetch->geometry) &&
                       terms_at(self, needed, 1, 4).terms->is_in_vector;
    if (operand_count(self) > needed + has_offsets)
        lowering_refuse(self, "%s with a depth to compare is not supported, as CUDA has no depth textures",
                        self->mnemonic->text);
    expect_operands(self, needed + has_offsets);
    if (has_offsets)
        fetch->source[MAX_SOURCES - 1] = packed_offsets(self, needed, axes);
}

static void narrow_to_halves(lowering *self, term_list results, const operand *channels, unsigned count) {
    const typed_operation single = {OP_HALF_FROM_ANY, TYPE_f16, .source_type = TYPE_f32},
                          pair = {OP_HALVES_FROM_FLOATS, TYPE_f16x2, .source_type = TYPE_f32};
    for (size_t i = 0; i < count; i++) {
        operand dest = dest_of(self, &results.terms[i], WIDTH_32);
        ir_instruction *conversion =
            count == CHANNELS ? emit_typed(self, single, dest, SOURCES(channels[i]))
                              : emit_typed(self, pair, dest, SOURCES(channels[2 * i + 1], channels[2 * i]));
        conversion->is_fused = true;
    }
}

static void lower_fetch(lowering *self) {
    bool gives_halves = type_is_half(self->mnemonic->types[0]);
    unsigned count = element_count(self->mnemonic);
    term_list results = terms_at(self, 0, count, count + 1);
    ir_instruction fetch = {.source_type = self->mnemonic->types[1],
                            .geometry = (texture_geometry)mnemonic_choice(self->mnemonic, GEOMETRY_NAMES),
                            .gathered_channel = (int8_t)mnemonic_choice(self->mnemonic, "r|g|b|a")};
    read_place(self, &fetch);
    for (unsigned i = 0; i < CHANNELS; i++)
        fetch.dest[i] =
            gives_halves ? new_register(self, WIDTH_32) : dest_of(self, &results.terms[i], WIDTH_32);
    ir_instruction *emitted = emit(self, OP_TEXTURE);
    memcpy(emitted->source, fetch.source, sizeof fetch.source);
    memcpy(emitted->dest, fetch.dest, sizeof fetch.dest);
    emitted->width = WIDTH_32;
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
    emit_to(self, OP_TEXTURE_QUERY, dest, texture)->query = query;
}

static void lower_query(lowering *self) {
    expect_operands(self, 2 + mnemonic_has(self->mnemonic, "level"));
    emit_query(self, dest_of(self, term_at(self, 0), WIDTH_32),
               (texture_query)mnemonic_choice(self->mnemonic, QUERY_NAMES));
}

/* There are no samplers or surfaces for a handle to stand for. */
static void lower_type_test(lowering *self) {
    expect_operands(self, 2);
    operand exists = mnemonic_has(self->mnemonic, "texref") ? new_register(self, WIDTH_32) : NO_OPERAND;
    if (exists)
        emit_query(self, exists, QUERY_EXISTS);
    emit_to(self, OP_NE_32, dest_of(self, term_at(self, 0), WIDTH_PREDICATE), exists);
}

const form texture_forms[] = {
    {"tex.base|level|grad?." GEOMETRY_NAMES ".v4.u32|s32|f16|f32.s32|f32", lower_fetch, 0},
    {"tex.base|level|grad?." GEOMETRY_NAMES ".v2.f16x2.s32|f32", lower_fetch, 0},
    {"tld4.r|g|b|a.2d|a2d|cube|acube.v4.u32|s32|f32.f32", lower_fetch, 0},
    {"txq.level?." QUERY_NAMES ".b32", lower_query, 0},
    {"istypep.texref|samplerref|surfref", lower_type_test, 0},
    {0},
};
