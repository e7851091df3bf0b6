/* Loads, stores, atomics, fences and address casts. */
#include "ptx/lowering.h"

static ptx_space space_named(const opcode *own) {
    int space = opcode_choice(own, SPACE_NAMES);
    return opcode_has(own, "shared::cta|shared::cluster") ? SPACE_SHARED
           : space < 0                                    ? SPACE_GENERIC
                                                          : (ptx_space)space;
}

address address_at(lowering *self, unsigned position) {
    const term *place = term_at(self, position);
    address result = {.space = space_named(self->opcode),
                      .is_wide = term_width(self, place, WIDTH_64) == WIDTH_64};
    if (!place->in_brackets)
        lowering_fail(self, "operand %u of %s must be an address in brackets", position + 1,
                      self->opcode->text);
    if (place->kind == TERM_VARIABLE) {
        result.space = self->module->variables.items[place->index].space;
        result.is_in_registers = result.space == SPACE_PARAM && is_in_frame(self, place->index);
        result.space = result.is_in_registers ? SPACE_LOCAL : result.space;
    }
    if (place->kind == TERM_REGISTER)
        result.offset_bytes = (int64_t)place->value;
    result.base = source_of(self, place, result.is_wide ? TYPE_u64 : TYPE_u32);
    return result;
}

static unsigned element_count(const opcode *own) {
    return opcode_has(own, "v4") ? 4 : opcode_has(own, "v2") ? 2 : 1;
}

/* The cache policy that may come last is a hint, which changes no value and is not timed. */
static unsigned policy_count(const lowering *self) {
    return opcode_has(self->opcode, "L2::cache_hint");
}

static bool is_strong(const opcode *own) {
    return opcode_has(own, "volatile|relaxed|acquire|release|acq_rel");
}

instruction *emit_access(lowering *self, instruction_kind kind, address where, ptx_type type,
                         unsigned elements) {
    bool stays_on_chip = where.space == SPACE_SHARED || where.space == SPACE_PARAM;
    instruction *access = emit(self, kind,
                               where.is_in_registers ? COST_FREE
                               : stays_on_chip       ? COST_SHARED
                                                     : COST_GLOBAL);
    access->source[0] = where.base;
    access->offset_bytes = where.offset_bytes;
    access->space = where.space;
    access->type = type;
    access->width = type_width(type);
    access->elements = (uint8_t)elements;
    access->flags |= (where.is_wide ? FLAG_WIDE_ADDRESS : 0) | (is_strong(self->opcode) ? FLAG_ORDERED : 0);
    self->kernel->reads_constants |= where.space == SPACE_CONST;
    if (kind != KIND_LOAD && (where.space == SPACE_CONST || where.space == SPACE_PARAM))
        lowering_fail(self, "%s writes to read-only memory", self->opcode->text);
    if (type_bytes(type) * elements > 16)
        lowering_refuse(self, "%s, of more than 16 bytes, is not supported", self->opcode->text);
    return access;
}

static instruction *emit_own_access(lowering *self, instruction_kind kind, address where) {
    return emit_access(self, kind, where, self->opcode->types[0], element_count(self->opcode));
}

static void lower_fence(lowering *self) {
    emit(self, KIND_FENCE, COST_CONTROL)->flags |=
        FLAG_POLLS | (opcode_has(self->opcode, "cta") ? FLAG_BLOCK_SCOPE : 0);
}

static void fence_if(lowering *self, const char *orderings) {
    if (opcode_has(self->opcode, orderings))
        lower_fence(self);
}

/* ptxas uses a parameter where it lies, so its load is a copy of a launch constant. */
static bool load_parameter(lowering *self, term_list results) {
    const term *place = term_at(self, 1);
    ptx_type type = self->opcode->types[0];
    if (place->kind != TERM_VARIABLE || self->module->variables.items[place->index].space != SPACE_PARAM ||
        is_in_frame(self, place->index))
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
    expect_operands(self, 2 + policy_count(self));
    term_list results = terms_at(self, 0, element_count(own), element_count(own));
    if (load_parameter(self, results))
        return;
    register_width width = type_width(own->types[0]);
    operand dests[MAX_DESTS] = {0};
    for (unsigned i = 0; i < results.count; i++)
        width = WF_MAX(width, term_width(self, &results.terms[i], width));
    for (unsigned i = 0; i < results.count; i++)
        dests[i] = dest_of(self, &results.terms[i], width);
    instruction *load = emit_own_access(self, KIND_LOAD, address_at(self, 1));
    memcpy(load->dest, dests, sizeof dests);
    load->width = width;
    if (opcode_has(own, "cg|cv") || (is_strong(own) && !opcode_has(own, "cta")))
        load->flags |= FLAG_AT_L2;
    fence_if(self, "acquire");
}

static void lower_store(lowering *self) {
    expect_operands(self, 2 + policy_count(self));
    term_list values = terms_at(self, 1, element_count(self->opcode), element_count(self->opcode));
    operand sources[MAX_SOURCES - 1] = {0};
    for (unsigned i = 0; i < values.count; i++)
        sources[i] = narrowed_source_of(self, &values.terms[i], self->opcode->types[0]);
    address where = address_at(self, 0);
    fence_if(self, "release");
    memcpy(&emit_own_access(self, KIND_STORE, where)->source[1], sources, sizeof sources);
}

static void emit_atomic(lowering *self, address where, const term *result, operand value, operand swap) {
    ptx_type type = self->opcode->types[0];
    bool in_l1 = opcode_has(self->opcode, "cta") && space_named(self->opcode) != SPACE_SHARED;
    operand dest = result  ? dest_of(self, result, type_width(type))
                   : in_l1 ? new_register(self, type_width(type))
                           : NO_OPERAND;
    instruction *atomic = emit_access(self, KIND_ATOMIC, where, type, 1);
    atomic->atomic = (atomic_operation)opcode_choice(self->opcode, ATOMIC_NAMES);
    atomic->dest[0] = dest;
    atomic->source[1] = value;
    atomic->source[2] = swap;
    atomic->flags |= FLAG_ORDERED | (in_l1 ? FLAG_BLOCK_SCOPE : FLAG_AT_L2);
    /* It may have to wait for its line, and the thread's next access must not overtake it. */
    if (in_l1)
        emit_named(self, "_copy.b32", new_register(self, WIDTH_32), dest, NO_OPERAND, NO_OPERAND)->flags |=
            FLAG_ORDERED;
}

/* A vector is atomic only element by element. */
static void lower_atomic(lowering *self) {
    ptx_type type = self->opcode->types[0];
    bool swaps = opcode_has(self->opcode, "cas");
    unsigned first = span_is(self->opcode->words[0], "atom"); /* red has no result */
    unsigned count = element_count(self->opcode);
    expect_operands(self, first + 2 + swaps + policy_count(self));
    term_list values = terms_at(self, first + 1, count, count);
    const term *results = first ? terms_at(self, 0, count, count).terms : NULL;
    operand sources[MAX_DESTS] = {0},
            swap = swaps ? source_of(self, term_at(self, first + 2), type) : NO_OPERAND;
    for (unsigned i = 0; i < count; i++) {
        sources[i] = source_of(self, &values.terms[i], type);
        if (i > 0) /* an earlier result may overwrite its register */
            sources[i] = computed(self, "_copy.b32", sources[i], NO_OPERAND, NO_OPERAND);
    }
    address where = address_at(self, first);
    fence_if(self, "release|acq_rel");
    for (unsigned i = 0; i < count; i++, where.offset_bytes += type_bytes(type))
        emit_atomic(self, where, results ? &results[i] : NULL, sources[i], swap);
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

static void lower_space_test(lowering *self) {
    expect_operands(self, 2);
    ptx_space space = space_named(self->opcode);
    operand high =
        computed(self, "_high.b64", source_of(self, term_at(self, 1), TYPE_u64), NO_OPERAND, NO_OPERAND);
    operand result = dest_of(self, term_at(self, 0), WIDTH_PREDICATE);
    if (space == SPACE_GLOBAL)
        emit_named(self, "_lt.u32", result, literal(self, TYPE_u32, WINDOW_PARAM), high, NO_OPERAND);
    else
        emit_named(self, "_eq.b32", result, high, literal(self, TYPE_u32, space_window(space) >> 32),
                   NO_OPERAND);
}

/* Changes no value here, and is not timed. */
static void lower_hint(lowering *self) {
    emit(self, KIND_NOTHING, COST_FREE);
}

static void lower_policy(lowering *self) {
    emit_copy(self, dest_of(self, term_at(self, 0), WIDTH_64), literal(self, TYPE_b64, 0), WIDTH_64);
}

static void lower_async_copy(lowering *self) {
    bool has_source_size = operand_count(self) > 3 + policy_count(self);
    expect_operands(self, 3 + has_source_size + policy_count(self));
    uint64_t bytes = term_at(self, 2)->value;
    if (term_at(self, 2)->kind != TERM_INTEGER || (bytes != 4 && bytes != 8 && bytes != 16))
        lowering_fail(self, "%s copies 4, 8 or 16 bytes", self->opcode->text);
    operand read_bytes = literal(self, TYPE_u32, bytes);
    if (has_source_size && term_width(self, term_at(self, 3), WIDTH_32) == WIDTH_PREDICATE)
        read_bytes = computed_freely(self, "selp.b32", NO_OPERAND, read_bytes,
                                     source_of(self, term_at(self, 3), TYPE_pred));
    else if (has_source_size)
        read_bytes = source_of(self, term_at(self, 3), TYPE_u32);
    address to = address_at(self, 0), from = address_at(self, 1);
    operand low = to.is_wide ? computed(self, "_low.b64", to.base, NO_OPERAND, NO_OPERAND) : to.base;
    operand offset =
        computed_freely(self, "add.u32", low, literal(self, TYPE_u32, (uint64_t)to.offset_bytes), NO_OPERAND);
    from.space = SPACE_GLOBAL;
    instruction *copy = emit_access(self, KIND_COPY, from, TYPE_b32, (unsigned)WF_MIN(bytes, 16) / 4);
    copy->source[1] = offset;
    copy->source[2] = read_bytes;
    copy->flags |= opcode_has(self->opcode, "cg") ? FLAG_AT_L2 : 0;
}

static void lower_copy_group(lowering *self) {
    bool counts_groups = opcode_has(self->opcode, "wait_group");
    expect_operands(self, counts_groups);
    if (!counts_groups)
        emit(self, KIND_COMMIT_COPIES, COST_CONTROL);
    if (!opcode_has(self->opcode, "commit_group"))
        emit(self, KIND_AWAIT_COPIES, COST_CONTROL)->detail =
            counts_groups ? (uint16_t)WF_MIN(term_at(self, 0)->value, UINT16_MAX) : 0;
}

/* A texture has one level, so a level of detail or a gradient changes nothing. */
static void lower_texture(lowering *self) {
    static const unsigned coordinate_counts[] = {1, 2, 3, 2, 3};
    texture_geometry geometry = (texture_geometry)opcode_choice(self->opcode, GEOMETRY_NAMES);
    expect_operands(self, opcode_has(self->opcode, "grad") ? 4 : opcode_has(self->opcode, "level") ? 3 : 2);
    term_list results = terms_at(self, 0, 4, 4),
              place = terms_at(self, 1, 1 + coordinate_counts[geometry], 5);
    instruction fetch = {0};
    fetch.source[0] = source_of(self, place.terms, TYPE_u64);
    for (unsigned i = 1; i <= coordinate_counts[geometry]; i++)
        fetch.source[i] =
            source_of(self, &place.terms[i],
                      i == 1 && geometry >= GEOMETRY_1D_LAYERS ? TYPE_u32 : self->opcode->types[1]);
    for (unsigned i = 0; i < 4; i++)
        fetch.dest[i] = dest_of(self, &results.terms[i], WIDTH_32);
    instruction *emitted = emit(self, KIND_TEXTURE, COST_GLOBAL);
    memcpy(emitted->source, fetch.source, sizeof fetch.source);
    memcpy(emitted->dest, fetch.dest, sizeof fetch.dest);
    emitted->detail = (uint16_t)geometry;
    emitted->source_type = self->opcode->types[1];
    self->kernel->reads_textures = true;
}

#define SPACES SPACE_NAMES "|shared::cta"
#define SCOPES "cta|gpu|sys"
#define DATA "v2|v4?.b8|b16|b32|b64|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"
#define L1_HINTS "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate?"
#define L2_HINTS "L2::cache_hint?.L2::64B|L2::128B|L2::256B?"
#define L2_PRIORITIES "L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged"
#define ATOMIC                                                                                               \
    "atom|red.relaxed|acquire|release|acq_rel?." SCOPES "?.global|shared|shared::cta?.L2::cache_hint?."

const form memory_forms[] = {
    {"ld|ldu.weak|volatile|relaxed|acquire?." SCOPES "?." SPACES "?.ca|cg|cs|lu|cv?.nc?." L1_HINTS
     "." L2_HINTS "." DATA,
     lower_load},
    {"st.weak|volatile|relaxed|release?." SCOPES "?." SPACES "?.wb|cg|cs|wt?." L1_HINTS
     ".L2::cache_hint?." DATA,
     lower_store},
    {ATOMIC "add.u32|s32|u64|s64|f32|f64", lower_atomic},
    {ATOMIC "add.v2|v4.f32", lower_atomic},
    {ATOMIC "add.noftz.v2|v4?.f16|f16x2|bf16|bf16x2", lower_atomic},
    {ATOMIC "min|max.u32|s32|u64|s64", lower_atomic},
    {ATOMIC "inc|dec.u32", lower_atomic},
    {ATOMIC "and|or|xor|exch.b32|b64", lower_atomic},
    {ATOMIC "cas.b16|b32|b64", lower_atomic},
    {"membar.cta|gl|sys", lower_fence},
    {"fence.sc|acq_rel|acquire|release?." SCOPES, lower_fence},
    {"cvta.to?." SPACES ".u64", lower_address_cast},
    {"isspacep.global|shared|shared::cta|shared::cluster|local|param", lower_space_test},
    {"prefetch|prefetchu.global|local?.L1|L2|L2::evict_last|L2::evict_normal", lower_hint},
    {"createpolicy.fractional|range.global?." L2_PRIORITIES ".L2::evict_first|L2::evict_unchanged?.b64",
     lower_policy},
    {"fence.proxy.alias|async.global|shared::cta?", lower_hint},
    {"griddepcontrol.wait|launch_dependents", lower_hint},
    {"cp.async.ca|cg.shared|shared::cta.global." L2_HINTS, lower_async_copy},
    {"cp.async.commit_group|wait_group|wait_all", lower_copy_group},
    {"tex.base|level|grad?." GEOMETRY_NAMES ".v4.u32|s32|f32.s32|f32", lower_texture},
    {0},
};
