/* wmma, mma, ldmatrix and their like: ordinary loads and stores round the products of exec/lanes/matrices.c.
 */
#include "exec/fragments.h"
#include "ptx/lowering.h"

#include <stdio.h>
#include <stdlib.h>

#define SPARSE "sp|sp::ordered_metadata"

/* The shape, and the layouts and element types in the order in which the mnemonic gives them. */
typedef struct {
    matrix_shape shape;
    bool is_column_major[2];
    matrix_element elements[MATRICES];
    unsigned element_count;
} matrix_words;

static matrix_words read_words(const opcode *own) {
    matrix_words found = {.shape = {.is_wmma = own->text[0] == 'w',
                                    .is_sparse = opcode_has(own, SPARSE),
                                    .counts_xor = opcode_has(own, "xor")}};
    for (unsigned i = 1, layouts = 0; i < own->word_count; i++) {
        char word[16], *end = word;
        snprintf(word, sizeof word, "%.*s", SPAN_ARGUMENTS(own->words[i]));
        int element = wf_choice_index(ELEMENT_NAMES, word), layout = wf_choice_index("row|col", word);
        if (element >= 0 && found.element_count < MATRICES) {
            found.elements[found.element_count++] = (matrix_element)element;
        } else if (layout >= 0 && layouts < 2) {
            found.is_column_major[layouts++] = layout;
        } else if (word[0] == 'm' && word[1] != 'm') {
            found.shape.m = (uint8_t)strtoul(end + 1, &end, 10);
            found.shape.n = (uint8_t)strtoul(end + 1, &end, 10);
            found.shape.k = (uint8_t)(strtoul(end + 1, &end, 10) / (opcode_has(own, "b1") ? 32 : 1));
        }
    }
    return found;
}

static label begin_with_whole_warp(lowering *self) {
    label after = skip_unless_guard(self);
    emit_warp_sync(self, literal(self, TYPE_b32, ALL_LANES));
    emit(self, KIND_SERVICE, COST_FREE)->detail = SERVICE_WHOLE_WARP;
    return after;
}

/* The first of a sequence does not read the token, and so does not wait for the product before. */
static void stage(lowering *self, operand value, ptx_type type, unsigned slot) {
    operand earlier = slot == 0 ? NO_OPERAND : self->matrix_token;
    emit_named(self, type == TYPE_b64 ? "_stage.b64" : "_stage.b32", self->matrix_token, value, earlier,
               NO_OPERAND)
        ->detail = (uint16_t)slot;
    self->kernel->scratch_slots = SCRATCH_SLOTS;
}

static ptx_type register_type(const fragment *layout) {
    return layout->element_bits == 64 ? TYPE_b64 : TYPE_b32;
}

static void lower_product(lowering *self) {
    matrix_words words = read_words(self->opcode);
    matrix_shape *shape = &words.shape;
    bool names_inputs = words.element_count == MATRICES; /* else they are f16 */
    shape->elements[MATRIX_D] = words.elements[0];
    shape->elements[MATRIX_C] = words.elements[names_inputs ? 3 : 1];
    for (unsigned matrix = MATRIX_A; matrix <= MATRIX_B; matrix++) {
        shape->elements[matrix] = names_inputs ? words.elements[1 + matrix] : ELEMENT_F16;
        shape->is_column_major[matrix] = words.is_column_major[matrix];
    }
    expect_operands(self, shape->is_sparse ? MATRICES + 2 : MATRICES);
    label after = begin_with_whole_warp(self);
    for (unsigned matrix = MATRIX_A; matrix <= MATRIX_C; matrix++) {
        fragment layout = fragment_of(shape, matrix);
        term_list given = terms_at(self, 1 + matrix, layout.registers, layout.registers);
        for (unsigned i = 0; i < given.count; i++) {
            ptx_type type = register_type(&layout);
            stage(self, source_of(self, &given.terms[i], type), type,
                  matrix * FRAGMENT_SLOTS + i * type_bytes(type) / 4);
        }
    }
    if (shape->is_sparse) {
        stage(self, source_of(self, term_at(self, MATRICES), TYPE_b32), TYPE_b32, METADATA_SLOT);
        shape->metadata_selector = (uint8_t)term_at(self, MATRICES + 1)->value;
    }
    fragment of_a = fragment_of(shape, MATRIX_A);
    unsigned work =
        of_a.rows * of_a.columns * shape->n * of_a.element_bits / 16 * (is_four_products(shape) ? 4 : 1);
    ir_instruction *product =
        emit_named(self, "_multiply", self->matrix_token, self->matrix_token, NO_OPERAND, NO_OPERAND);
    product->product = *shape;
    product->cost = work <= 1024 ? COST_MATRIX_1K : work <= 2048 ? COST_MATRIX_2K : COST_MATRIX_4K;
    product->flags |= self->opcode->flags;
    product->rounding = self->opcode->rounding;

    fragment layout = fragment_of(shape, MATRIX_D);
    ptx_type type = register_type(&layout);
    term_list results = terms_at(self, 0, layout.registers, layout.registers);
    for (unsigned i = 0; i < results.count; i++)
        emit_named(self, type == TYPE_b64 ? "_unstage.b64" : "_unstage.b32",
                   dest_of(self, &results.terms[i], type_width(type)), self->matrix_token, NO_OPERAND,
                   NO_OPERAND)
            ->detail = (uint16_t)(MATRIX_D * FRAGMENT_SLOTS + i * type_bytes(type) / 4);
    place_label(self, after);
}

/* A tile in memory, for wmma.load and wmma.store. */
typedef struct {
    fragment layout;
    address start;
    operand stride, lane;
    bool is_column_major;
    bool is_across; /* the lanes' runs go along rows, and memory along columns */
    bool stores;
    operand registers[FRAGMENT_SLOTS];
} tile;

static operand small(lowering *self, unsigned value) {
    return literal(self, TYPE_u32, value);
}

static address address_of_element(lowering *self, const tile *own, unsigned element) {
    const fragment *layout = &own->layout;
    unsigned length = own->is_column_major && !own->is_across ? layout->rows : layout->columns;
    operand first = small(self, element / layout->run * WARP_LANES * layout->run + element % layout->run);
    operand index = computed_freely(self, "mad.lo.u32", own->lane, small(self, layout->run), first);
    operand line =
        computed_freely(self, "shr.u32", index, small(self, (unsigned)__builtin_ctz(length)), NO_OPERAND);
    operand along = computed_freely(self, "and.b32", index, small(self, length - 1), NO_OPERAND);
    operand offset = computed(self, "mad.lo.u32", own->is_across ? along : line, own->stride,
                              own->is_across ? line : along);
    if (layout->element_bits == 4)
        offset = computed_freely(self, "shr.u32", offset, small(self, 1), NO_OPERAND);
    address result = own->start;
    result.base = computed(self, result.is_wide ? "mad.wide.u32" : "mad.lo.u32", offset,
                           small(self, WF_MAX(layout->element_bits / 8, 1)), result.base);
    return result;
}

static void move_registers(lowering *self, const tile *own, address where, ptx_type type,
                           const operand *registers, unsigned count) {
    ir_instruction *access = emit_access(self, own->stores ? KIND_STORE : KIND_LOAD, where, type, count);
    memcpy(own->stores ? &access->source[1] : access->dest, registers, count * sizeof *registers);
}

/* Two halves of a register that are not neighbours in memory. */
static void move_halves(lowering *self, const tile *own, unsigned element) {
    operand whole = own->registers[element / 2];
    operand halves[2] = {own->stores ? whole : new_register(self, WIDTH_32),
                         own->stores ? computed_freely(self, "_high.b32", whole, NO_OPERAND, NO_OPERAND)
                                     : new_register(self, WIDTH_32)};
    for (unsigned i = 0; i < 2; i++)
        move_registers(self, own, address_of_element(self, own, element + i), TYPE_b16, &halves[i], 1);
    if (!own->stores)
        emit_named(self, "_pack.b16", whole, halves[0], halves[1], NO_OPERAND);
}

static void move_tile(lowering *self, const tile *own) {
    const fragment *layout = &own->layout;
    ptx_type type = register_type(layout);
    unsigned per_register = 8 * type_bytes(type) / layout->element_bits,
             step = own->is_across ? per_register : layout->run;
    for (unsigned element = 0; element < layout->elements; element += step) {
        if (own->is_across && per_register == 2)
            move_halves(self, own, element);
        else
            move_registers(self, own, address_of_element(self, own, element), type,
                           &own->registers[element / per_register], step / per_register);
    }
    for (unsigned filled = layout->elements / per_register, i = filled; i < layout->registers; i++)
        emit_copy(self, own->registers[i], own->registers[i - filled], WIDTH_32);
}

static void lower_tile_move(lowering *self) {
    matrix_words words = read_words(self->opcode);
    unsigned matrix = (unsigned)opcode_choice(self->opcode, "a|b|c|d");
    words.shape.elements[matrix] = words.elements[0];
    tile own = {.layout = fragment_of(&words.shape, matrix),
                .is_column_major = words.is_column_major[0],
                .stores = matrix == MATRIX_D};
    own.is_across = own.is_column_major && matrix >= MATRIX_C;
    bool has_stride = operand_count(self) > 2;
    expect_operands(self, has_stride ? 3 : 2);
    label after = begin_with_whole_warp(self);
    own.start = address_at(self, !own.stores);
    own.stride = has_stride ? source_of(self, term_at(self, 2), TYPE_u32)
                            : small(self, own.is_column_major ? own.layout.rows : own.layout.columns);
    /* The tile's own registers may overwrite these. A stride of single bits becomes one of words. */
    own.stride =
        computed_freely(self, "shr.u32", own.stride,
                        small(self, has_stride && words.elements[0] == ELEMENT_B1 ? 5 : 0), NO_OPERAND);
    own.start.base =
        computed(self, own.start.is_wide ? "_copy.b64" : "_copy.b32", own.start.base, NO_OPERAND, NO_OPERAND);
    own.lane = computed_freely(self, "%laneid", NO_OPERAND, NO_OPERAND, NO_OPERAND);
    ptx_type type = register_type(&own.layout);
    term_list given = terms_at(self, own.stores, own.layout.registers, own.layout.registers);
    for (unsigned i = 0; i < given.count; i++)
        own.registers[i] = own.stores ? source_of(self, &given.terms[i], type)
                                      : dest_of(self, &given.terms[i], type_width(type));
    move_tile(self, &own);
    place_label(self, after);
}

static unsigned matrix_count(const lowering *self) {
    return 1U << opcode_choice(self->opcode, "x1|x2|x4");
}

/* Eight lanes give the addresses of each matrix's rows, and move them whole. */
static operand gives_a_row(lowering *self) {
    if (matrix_count(self) == 4)
        return NO_OPERAND;
    operand lane = computed_freely(self, "%laneid", NO_OPERAND, NO_OPERAND, NO_OPERAND);
    return computed_freely(self, "_lt.u32", lane, small(self, 8 * matrix_count(self)), NO_OPERAND);
}

static void lower_ldmatrix(lowering *self) {
    unsigned count = matrix_count(self);
    expect_operands(self, 2);
    label after = begin_with_whole_warp(self);
    address rows = address_at(self, 1);
    operand gives_row = gives_a_row(self), words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = computed(self, "_copy.b32", NO_OPERAND, NO_OPERAND, NO_OPERAND);
    ir_instruction *load = emit_access(self, KIND_LOAD, rows, TYPE_b32, 4);
    load->guard = gives_row;
    memcpy(load->dest, words, sizeof words);
    for (unsigned i = 0; i < 4; i++)
        stage(self, words[i], TYPE_b32, i);
    term_list results = terms_at(self, 0, count, count);
    for (unsigned i = 0; i < count; i++)
        emit_named(self, opcode_has(self->opcode, "trans") ? "_columns" : "_rows",
                   dest_of(self, &results.terms[i], WIDTH_32), self->matrix_token, NO_OPERAND, NO_OPERAND)
            ->detail = (uint16_t)i;
    place_label(self, after);
}

static void lower_stmatrix(lowering *self) {
    unsigned count = matrix_count(self);
    expect_operands(self, 2);
    label after = begin_with_whole_warp(self);
    term_list given = terms_at(self, 1, count, count);
    for (unsigned i = 0; i < count; i++) {
        operand value = source_of(self, &given.terms[i], TYPE_b32);
        if (opcode_has(self->opcode, "trans"))
            value = computed_freely(self, "_transpose", value, NO_OPERAND, NO_OPERAND);
        stage(self, value, TYPE_b32, i);
    }
    operand gives_row = gives_a_row(self), words[4];
    for (unsigned i = 0; i < WF_COUNT(words); i++)
        emit_named(self, "_row_word", words[i] = new_register(self, WIDTH_32), self->matrix_token, NO_OPERAND,
                   NO_OPERAND)
            ->detail = (uint16_t)i;
    ir_instruction *store = emit_access(self, KIND_STORE, address_at(self, 0), TYPE_b32, 4);
    store->guard = gives_row;
    memcpy(&store->source[1], words, sizeof words);
    place_label(self, after);
}

static void lower_movmatrix(lowering *self) {
    expect_operands(self, 2);
    label after = begin_with_whole_warp(self);
    operand value = source_of(self, term_at(self, 1), TYPE_b32);
    emit_named(self, "_transpose", dest_of(self, term_at(self, 0), WIDTH_32), value, NO_OPERAND, NO_OPERAND);
    place_label(self, after);
}

#define SHAPES "m16n16k16|m8n32k16|m32n8k16"
#define TILE ".sync.aligned?.row|col.global|shared|shared::cta?."
#define WMMA "wmma.mma.sync.aligned?.row|col.row|col."
#define MMA "mma.sync.aligned.row.col."

const form matrix_forms[] = {
    {"wmma.load.a|b" TILE SHAPES ".f16|bf16|s8|u8", lower_tile_move},
    {"wmma.load.a|b" TILE "m16n16k8.tf32", lower_tile_move},
    {"wmma.load.a|b|c" TILE "m8n8k4.f64", lower_tile_move},
    {"wmma.load.a|b" TILE "m8n8k32.s4|u4", lower_tile_move},
    {"wmma.load.a|b" TILE "m8n8k128.b1", lower_tile_move},
    {"wmma.load.c" TILE SHAPES "|m16n16k8.f16|f32|s32", lower_tile_move},
    {"wmma.load.c" TILE "m8n8k32|m8n8k128.s32", lower_tile_move},
    {"wmma.store.d" TILE SHAPES "|m16n16k8.f16|f32|s32", lower_tile_move},
    {"wmma.store.d" TILE "m8n8k4.f64", lower_tile_move},
    {"wmma.store.d" TILE "m8n8k32|m8n8k128.s32", lower_tile_move},
    {WMMA SHAPES ".f16|f32.f16|f32", lower_product},
    {WMMA SHAPES ".f32.bf16.bf16.f32", lower_product},
    {WMMA SHAPES ".s32.s8|u8.s8|u8.s32.satfinite?", lower_product},
    {WMMA "m16n16k8.f32.tf32.tf32.f32", lower_product},
    {WMMA "m8n8k4." ROUNDING_NAMES "?.f64.f64.f64.f64", lower_product},
    {WMMA "m8n8k32.s32.s4|u4.s4|u4.s32.satfinite?", lower_product},
    {WMMA "m8n8k128.s32.b1.b1.s32.xor|and.popc", lower_product},
    {"mma.sync.aligned.row|col.row|col.m8n8k4.f16|f32.f16.f16.f16|f32", lower_product},
    {MMA "m16n8k8|m16n8k16.f16|f32.f16.f16.f16|f32", lower_product},
    {MMA "m16n8k8|m16n8k16.f32.bf16.bf16.f32", lower_product},
    {MMA "m16n8k4|m16n8k8.f32.tf32.tf32.f32", lower_product},
    {MMA "m16n8k16|m16n8k32.f16|f32.e4m3|e5m2.e4m3|e5m2.f16|f32", lower_product},
    {MMA "m8n8k4|m16n8k4|m16n8k8|m16n8k16." ROUNDING_NAMES "?.f64.f64.f64.f64", lower_product},
    {MMA "m8n8k16|m16n8k16|m16n8k32.satfinite?.s32.s8|u8.s8|u8.s32", lower_product},
    {MMA "m8n8k32|m16n8k32|m16n8k64.satfinite?.s32.s4|u4.s4|u4.s32", lower_product},
    {MMA "m8n8k128|m16n8k128|m16n8k256.s32.b1.b1.s32.xor|and.popc", lower_product},
    {MMA SPARSE ".m16n8k16|m16n8k32.f16|f32.f16.f16.f16|f32", lower_product},
    {MMA SPARSE ".m16n8k16|m16n8k32.f32.bf16.bf16.f32", lower_product},
    {MMA SPARSE ".m16n8k8|m16n8k16.f32.tf32.tf32.f32", lower_product},
    {MMA SPARSE ".m16n8k64.f32.e4m3|e5m2.e4m3|e5m2.f32", lower_product},
    {MMA SPARSE ".m16n8k32|m16n8k64.satfinite?.s32.s8|u8.s8|u8.s32", lower_product},
    {MMA SPARSE ".m16n8k64|m16n8k128.satfinite?.s32.s4|u4.s4|u4.s32", lower_product},
    {"ldmatrix.sync.aligned.m8n8.x1|x2|x4.trans?.shared|shared::cta?.b16", lower_ldmatrix},
    {"stmatrix.sync.aligned.m8n8.x1|x2|x4.trans?.shared|shared::cta?.b16", lower_stmatrix},
    {"movmatrix.sync.aligned.m8n8.trans.b16", lower_movmatrix},
    {0},
};
