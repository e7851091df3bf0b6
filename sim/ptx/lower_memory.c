/* Loads, stores, atomics, fences and address casts. */
#include "ptx/lowering.h"

static ptx_space space_named(const opcode *own) {
    int space = opcode_choice(own, SPACE_NAMES);
    return opcode_has(own, "shared::cta") ? SPACE_SHARED : space < 0 ? SPACE_GENERIC : (ptx_space)space;
}

typedef struct {
    operand base;
    int64_t offset_bytes;
    ptx_space space;
    bool is_wide;
} address;

static address address_at(lowering *self, unsigned position) {
    const term *place = term_at(self, position);
    address result = {.space = space_named(self->opcode),
                      .is_wide = term_width(self, place, WIDTH_64) == WIDTH_64};
    if (!place->in_brackets)
        lowering_fail(self, "operand %u of %s must be an address in brackets", position + 1,
                      self->opcode->text);
    if (place->kind == TERM_VARIABLE)
        result.space = self->module->variables.items[place->index].space;
    if (place->kind == TERM_REGISTER)
        result.offset_bytes = (int64_t)place->value;
    result.base = source_of(self, place, result.is_wide ? TYPE_u64 : TYPE_u32);
    return result;
}

static unsigned element_count(const opcode *own) {
    return opcode_has(own, "v4") ? 4 : opcode_has(own, "v2") ? 2 : 1;
}

static bool is_strong(const opcode *own) {
    return opcode_has(own, "volatile|relaxed|acquire|release|acq_rel");
}

static instruction *emit_access(lowering *self, instruction_kind kind, address where) {
    bool goes_off_chip = where.space == SPACE_GLOBAL || where.space == SPACE_GENERIC;
    instruction *access = emit(self, kind, goes_off_chip ? COST_GLOBAL : COST_SHARED);
    access->source[0] = where.base;
    access->offset_bytes = where.offset_bytes;
    access->space = where.space;
    access->type = self->opcode->types[0];
    access->width = type_width(access->type);
    access->elements = (uint8_t)element_count(self->opcode);
    access->flags |= (where.is_wide ? FLAG_WIDE_ADDRESS : 0) | (is_strong(self->opcode) ? FLAG_ORDERED : 0);
    if (kind != KIND_LOAD && (where.space == SPACE_CONST || where.space == SPACE_PARAM))
        lowering_fail(self, "%s writes to read-only memory", self->opcode->text);
    return access;
}

static void lower_fence(lowering *self) {
    emit(self, KIND_FENCE, COST_CONTROL)->flags |= opcode_has(self->opcode, "cta") ? 0 : FLAG_BEYOND_BLOCK;
}

static void fence_if(lowering *self, const char *orderings) {
    if (opcode_has(self->opcode, orderings))
        lower_fence(self);
}

/* ptxas uses a parameter where it lies, so its load is a copy of a launch constant. */
static bool load_parameter(lowering *self, term_list results) {
    const term *place = term_at(self, 1);
    ptx_type type = self->opcode->types[0];
    if (place->kind != TERM_VARIABLE || self->module->variables.items[place->index].space != SPACE_PARAM)
        return false;
    uint64_t offset = self->variable_offsets[place->index] + place->value;
    if (offset > self->kernel->parameter_bytes ||
        offset + results.count * type_bytes(type) > self->kernel->parameter_bytes)
        lowering_fail(self, "%s reads outside the kernel's parameters", self->opcode->text);
    for (unsigned i = 0; i < results.count; i++)
        if (term_width(self, &results.terms[i], type_width(type)) != type_width(type))
            return false;
    for (unsigned i = 0; i < results.count; i++, offset += type_bytes(type))
        emit_copy(self, dest_of(self, &results.terms[i], type_width(type)),
                  constant(self, CONSTANT_PARAMETER, type, offset), type_width(type));
    return true;
}

static void lower_load(lowering *self) {
    const opcode *own = self->opcode;
    expect_operands(self, 2);
    term_list results = terms_at(self, 0, element_count(own), element_count(own));
    if (load_parameter(self, results))
        return;
    register_width width = type_width(own->types[0]);
    operand dests[MAX_DESTS] = {0};
    for (unsigned i = 0; i < results.count; i++)
        width = WF_MAX(width, term_width(self, &results.terms[i], width));
    for (unsigned i = 0; i < results.count; i++)
        dests[i] = dest_of(self, &results.terms[i], width);
    instruction *load = emit_access(self, KIND_LOAD, address_at(self, 1));
    memcpy(load->dest, dests, sizeof dests);
    load->width = width;
    if (opcode_has(own, "cg|cv") || (is_strong(own) && !opcode_has(own, "cta")))
        load->flags |= FLAG_AT_L2;
    fence_if(self, "acquire");
}

static void lower_store(lowering *self) {
    expect_operands(self, 2);
    term_list values = terms_at(self, 1, element_count(self->opcode), element_count(self->opcode));
    operand sources[MAX_SOURCES - 1] = {0};
    for (unsigned i = 0; i < values.count; i++)
        sources[i] = narrowed_source_of(self, &values.terms[i], self->opcode->types[0]);
    address where = address_at(self, 0);
    fence_if(self, "release");
    memcpy(&emit_access(self, KIND_STORE, where)->source[1], sources, sizeof sources);
}

static void lower_atomic(lowering *self) {
    ptx_type type = self->opcode->types[0];
    atomic_operation update = (atomic_operation)opcode_choice(self->opcode, ATOMIC_NAMES);
    unsigned first = span_is(self->opcode->words[0], "atom"); /* red has no result */
    expect_operands(self, first + 2 + (update == ATOMIC_CAS));
    operand value = source_of(self, term_at(self, first + 1), type);
    operand swap = update == ATOMIC_CAS ? source_of(self, term_at(self, first + 2), type) : NO_OPERAND;
    operand dest = first ? dest_of(self, term_at(self, 0), type_width(type)) : NO_OPERAND;
    address where = address_at(self, first);
    fence_if(self, "release|acq_rel");
    instruction *atomic = emit_access(self, KIND_ATOMIC, where);
    atomic->atomic = update;
    atomic->dest[0] = dest;
    atomic->source[1] = value;
    atomic->source[2] = swap;
    atomic->flags |= FLAG_ORDERED;
    fence_if(self, "acquire|acq_rel");
}

static void lower_address_cast(lowering *self) {
    expect_operands(self, 2);
    uint64_t window = space_window(space_named(self->opcode));
    operand from = source_of(self, term_at(self, 1), TYPE_u64),
            to = dest_of(self, term_at(self, 0), WIDTH_64);
    if (window == 0)
        emit_copy(self, to, from, WIDTH_64);
    else
        emit_named(self, opcode_has(self->opcode, "to") ? "sub.u64" : "add.u64", to, from,
                   literal(self, TYPE_u64, window), NO_OPERAND)
            ->cost = COST_FREE;
}

#define SPACES SPACE_NAMES "|shared::cta"
#define SCOPES "cta|gpu|sys"
#define DATA "v2|v4?.b8|b16|b32|b64|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"
#define L1_HINTS "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate?"
#define ATOMIC "atom|red.relaxed|acquire|release|acq_rel?." SCOPES "?.global|shared|shared::cta?."

const form memory_forms[] = {
    {"ld|ldu.weak|volatile|relaxed|acquire?." SCOPES "?." SPACES "?.ca|cg|cs|lu|cv?.nc?." L1_HINTS
     ".L2::64B|L2::128B|L2::256B?." DATA,
     lower_load},
    {"st.weak|volatile|relaxed|release?." SCOPES "?." SPACES "?.wb|cg|cs|wt?." L1_HINTS "." DATA,
     lower_store},
    {ATOMIC "add.u32|s32|u64|s64|f32|f64", lower_atomic},
    {ATOMIC "min|max.u32|s32|u64|s64", lower_atomic},
    {ATOMIC "inc|dec.u32", lower_atomic},
    {ATOMIC "and|or|xor|exch.b32|b64", lower_atomic},
    {ATOMIC "cas.b16|b32|b64", lower_atomic},
    {"membar.cta|gl|sys", lower_fence},
    {"fence.sc|acq_rel|acquire|release?." SCOPES, lower_fence},
    {"cvta.to?." SPACES ".u64", lower_address_cast},
    {0},
};
