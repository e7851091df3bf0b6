/* wmma, mma and ldmatrix: ordinary loads and stores round the products of exec/lanes/matrices.c. */
#include "exec/fragments.h"
#include "ptx/lowering.h"

#include <stdio.h>
#include <stdlib.h>

/* The shape, and the layouts and element types in the order in which the mnemonic gives them. */
typedef struct {
    matrix_shape shape;
    bool is_column_major[2];
    matrix_element elements[MATRICES];
    unsigned element_count;
} matrix_words;

static matrix_words read_words(const opcode *own) {
    matrix_words found = {.shape.is_wmma = own->text[0] == 'w'};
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
            found.shape.k = (uint8_t)strtoul(end + 1, &end, 10);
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
    expect_operands(self, MATRICES);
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
    unsigned work = (unsigned)(shape->m * shape->n * shape->k) * fragment_of(shape, MATRIX_A).element_bits /
                    16 * (is_four_products(shape) ? 4 : 1);
    instruction *product =
        emit_named(self, "_multiply", self->matrix_token, self->matrix_token, NO_OPERAND, NO_OPERAND);
    product->product = *shape;
    product->cost = work <= 1024 ? COST_MATRIX_1K : work <= 2048 ? COST_MATRIX_2K : COST_MATRIX_4K;
    product->flags |= opcode_has(self->opcode, "satfinite") ? FLAG_SATURATE : 0;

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
    address result = own->start;
    result.base = computed(self, result.is_wide ? "mad.wide.u32" : "mad.lo.u32", offset,
                           small(self, layout->element_bits / 8), result.base);
    return result;
}

static void move_registers(lowering *self, const tile *own, address where, ptx_type type,
                           const operand *registers, unsigned count) {
    instruction *access = emit_access(self, own->stores ? KIND_STORE : KIND_LOAD, where, type, count);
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
    /* The tile's own registers may overwrite these. */
    own.stride = computed(self, "_copy.b32", own.stride, NO_OPERAND, NO_OPERAND);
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

/* Eight lanes give the rows of each matrix, and load them whole. */
static void lower_ldmatrix(lowering *self) {
    unsigned count = opcode_has(self->opcode, "x4") ? 4 : opcode_has(self->opcode, "x2") ? 2 : 1;
    expect_operands(self, 2);
    label after = begin_with_whole_warp(self);
    address rows = address_at(self, 1);
    operand lane = computed_freely(self, "%laneid", NO_OPERAND, NO_OPERAND, NO_OPERAND), words[4];
    operand gives_row =
        count == 4 ? NO_OPERAND : computed_freely(self, "_lt.u32", lane, small(self, 8 * count), NO_OPERAND);
    for (unsigned i = 0; i < 4; i++)
        words[i] = computed(self, "_copy.b32", NO_OPERAND, NO_OPERAND, NO_OPERAND);
    instruction *load = emit_access(self, KIND_LOAD, rows, TYPE_b32, 4);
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

#define SHAPES "m16n16k16|m8n32k16|m32n8k16"
#define TILE ".sync.aligned?.row|col.global|shared|shared::cta?."
#define WMMA "wmma.mma.sync.aligned?.row|col.row|col."
#define MMA "mma.sync.aligned.row.col."

const form matrix_forms[] = {
    {"wmma.load.a|b" TILE SHAPES ".f16|bf16|s8|u8", lower_tile_move},
    {"wmma.load.a|b" TILE "m16n16k8.tf32", lower_tile_move},
    {"wmma.load.a|b|c" TILE "m8n8k4.f64", lower_tile_move},
    {"wmma.load.c" TILE SHAPES "|m16n16k8.f16|f32|s32", lower_tile_move},
    {"wmma.store.d" TILE SHAPES "|m16n16k8.f16|f32|s32", lower_tile_move},
    {"wmma.store.d" TILE "m8n8k4.f64", lower_tile_move},
    {WMMA SHAPES ".f16|f32.f16|f32", lower_product},
    {WMMA SHAPES ".f32.bf16.bf16.f32", lower_product},
    {WMMA SHAPES ".s32.s8|u8.s8|u8.s32.satfinite?", lower_product},
    {WMMA "m16n16k8.f32.tf32.tf32.f32", lower_product},
    {WMMA "m8n8k4.rn?.f64.f64.f64.f64", lower_product},
    {"mma.sync.aligned.row|col.row|col.m8n8k4.f16|f32.f16.f16.f16|f32", lower_product},
    {MMA "m16n8k8|m16n8k16.f16|f32.f16.f16.f16|f32", lower_product},
    {MMA "m16n8k8|m16n8k16.f32.bf16.bf16.f32", lower_product},
    {MMA "m16n8k4|m16n8k8.f32.tf32.tf32.f32", lower_product},
    {MMA "m8n8k4|m16n8k4|m16n8k8.rn?.f64.f64.f64.f64", lower_product},
    {MMA "m8n8k16|m16n8k16|m16n8k32.satfinite?.s32.s8|u8.s8|u8.s32", lower_product},
    {MMA "m8n8k32|m16n8k32|m16n8k64.satfinite?.s32.s4|u4.s4|u4.s32", lower_product},
    {"ldmatrix.sync.aligned.m8n8.x1|x2|x4.trans?.shared|shared::cta?.b16", lower_ldmatrix},
    {0},
};
