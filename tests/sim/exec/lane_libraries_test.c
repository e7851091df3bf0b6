#include "check.h"
#include "exec/access.h"
#include "exec/decode.h"
#include "exec/half.h"

#include <gsl/gsl_rng.h>
#include <string.h>

static uint32_t edge_or_random(gsl_rng *random) {
    static const uint32_t edges[] = {0,          1,          31,         32,         64,         0x7fff,
                                     0x8000,     0x007fffff, 0x3f800000, 0x3ff00000, 0x7f800000, 0x7ff00000,
                                     0x7fc00001, 0x7fffffff, 0x80000000, 0xff800000, 0xffffffff};
    return gsl_rng_get(random) % 2 ? edges[gsl_rng_uniform_int(random, WF_COUNT(edges))]
                                   : (uint32_t)gsl_rng_get(random);
}

/* The first types that the spelling offers in each place. An operation without one gets types that fit any.
 */
static typed_operation with_types(ir_opcode opcode) {
    ptx_type types[2] = {operation_table[opcode].signature[0] == 'l' ? TYPE_f64 : TYPE_f16, TYPE_f16};
    const char *part = operation_table[opcode].spelling;
    for (unsigned found = 0; part && found < WF_COUNT(types) && (part = strchr(part, '.'));) {
        size_t length = strcspn(++part, ".|?");
        for (unsigned type = 0; type < TYPE_NONE; type++)
            if (strlen(type_name((ptx_type)type)) == length &&
                strncmp(part, type_name((ptx_type)type), length) == 0)
                types[found++] = (ptx_type)type;
    }
    return (typed_operation){opcode, types[0], .source_type = types[1]};
}

/* Operands of two slots each, after the reserved ones. */
enum {
    SOURCE_SLOT = RESERVED_SLOTS,
    DEST_SLOT = SOURCE_SLOT + 2 * MAX_SOURCES,
    SLOTS = DEST_SLOT + 2 * MAX_DESTS
};

typedef struct {
    _Alignas(SLOT_BYTES) uint32_t values[SLOTS * WARP_LANES];
} register_file;

static register_file random_registers(gsl_rng *random) {
    register_file registers;
    for (size_t i = 0; i < WF_COUNT(registers.values); i++)
        registers.values[i] = edge_or_random(random);
    return registers;
}

static lane_mask some_lanes(gsl_rng *random) {
    lane_mask one = 1U << gsl_rng_uniform_int(random, WARP_LANES);
    const lane_mask choices[] = {ALL_LANES, one, ALL_LANES & -one, one | (lane_mask)gsl_rng_get(random)};
    return choices[gsl_rng_uniform_int(random, WF_COUNT(choices))];
}

static ir_instruction with_operands(typed_operation operation) {
    ir_instruction instruction = ir_make(operation);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        instruction.source[i] = SOURCE_SLOT + 2 * i;
    for (unsigned i = 0; i < MAX_DESTS; i++)
        instruction.dest[i] = DEST_SLOT + 2 * i;
    return instruction;
}

static register_file after_running(const ir_instruction *instruction, const lane_library *library,
                                   register_file registers, lane_mask lanes) {
    static device_state device;
    static launch running = {.device = &device};
    static block own_block = {.launch = &running};
    warp_state warp = {.storage = {(uint8_t *)registers.values}, .block = &own_block, .live = ALL_LANES};
    decoded_step decoded = decode_step(instruction, library);
    decoded.run(&warp, &decoded, lanes);
    return registers;
}

static bool differ_in_lane(const register_file *a, const register_file *b, register_width width,
                           uint64_t lane) {
    const uint32_t *x = a->values + DEST_SLOT * WARP_LANES, *y = b->values + DEST_SLOT * WARP_LANES;
    size_t words = slots_of(width);
    return width == WIDTH_PREDICATE ? (*x ^ *y) >> lane & 1
                                    : memcmp(x + lane * words, y + lane * words, words * sizeof *x) != 0;
}

static void compare_libraries(ir_opcode opcode, gsl_rng *random) {
    ir_instruction instruction = with_operands(with_types(opcode));
    const char *spelling =
        operation_table[opcode].spelling ? operation_table[opcode].spelling : "with no spelling";
    if (strstr(spelling, "|rz"))
        instruction.modes.rounding = (rounding_mode)gsl_rng_uniform_int(random, 4);
    lane_mask lanes = some_lanes(random);
    register_file before = random_registers(random),
                  portable = after_running(&instruction, &library_portable, before, lanes);
    FOR_EACH_BIT (lane, ~lanes)
        check_that(!differ_in_lane(&before, &portable, instruction.width, lane), __FILE__, __LINE__,
                   "opcode %u (%s) writes an idle lane", opcode, spelling);
    library_list libraries = host_libraries();
    for (unsigned i = 1; i < libraries.count; i++) {
        register_file other = after_running(&instruction, libraries.items[i], before, lanes);
        check_that(memcmp(portable.values, other.values, sizeof other.values) == 0, __FILE__, __LINE__,
                   "opcode %u (%s) differs in library %u", opcode, spelling, i);
    }
}

/* Those on ranges of registers are left to matrices_test.c. */
static bool has_plain_sources(ir_opcode opcode) {
    return library_portable.handlers[opcode] && operation_table[opcode].signature[1] &&
           opcode != OP_MATRIX_PRODUCT && opcode != OP_MATRIX_ROWS && opcode != OP_MATRIX_COLUMNS &&
           opcode != OP_MATRIX_ROW_WORD;
}

TEST(every_library_gives_the_same_bits_and_spares_idle_lanes) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (unsigned opcode = 0; opcode < OPCODE_COUNT; opcode++)
        for (unsigned trial = 0; trial < 60 && has_plain_sources((ir_opcode)opcode); trial++)
            compare_libraries((ir_opcode)opcode, random);
    gsl_rng_free(random);
}

/* Gives an operation `count` sources, which go up by `stride`. */
static void check_rounded(typed_operation operation, double (*function)(double), uint32_t count,
                          uint32_t stride) {
    ir_instruction instruction = with_operands(operation);
    library_list libraries = host_libraries();
    half_format format = half_format_of(operation.type);
    register_file registers = {{0}};
    uint32_t *sources = &registers.values[SOURCE_SLOT * WARP_LANES], wrong = 0;
    for (uint32_t first = 0; first < count; first += WARP_LANES) {
        for (uint32_t lane = 0; lane < WARP_LANES; lane++)
            sources[lane] = (first + lane) * stride;
        register_file after = after_running(
            &instruction, libraries.items[first / WARP_LANES % libraries.count], registers, ALL_LANES);
        for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
            union {
                uint32_t bits;
                float value;
            } number = {sources[lane]};
            number.value = (float)function(number.value);
            uint32_t expected = operation.type != TYPE_f32
                                    ? half_from(format, function(half_value(format, sources[lane])))
                                : isnan(number.value) ? INT32_MAX
                                                      : number.bits;
            wrong += after.values[DEST_SLOT * WARP_LANES + lane] != expected;
        }
    }
    check_that(!wrong, __FILE__, __LINE__, "%s is wrong %u times", operation_table[operation.opcode].spelling,
               wrong);
}

TEST(approximations_round_the_true_value) {
    enum { COUNT = 1 << 19, STRIDE = UINT32_MAX / COUNT, HALVES = 1 << 16 };
    check_rounded((typed_operation){OP_SIN_F32, .type = TYPE_f32}, sin, COUNT, STRIDE);
    check_rounded((typed_operation){OP_COS_F32, .type = TYPE_f32}, cos, COUNT, STRIDE);
    check_rounded((typed_operation){OP_LG2_F32, .type = TYPE_f32}, log2, COUNT, STRIDE);
    check_rounded((typed_operation){OP_EX2_F32, .type = TYPE_f32}, exp2, COUNT, STRIDE);
    check_rounded((typed_operation){OP_TANH_F32, .type = TYPE_f32}, tanh, COUNT, STRIDE);
    check_rounded((typed_operation){OP_EX2_F16, .type = TYPE_f16}, exp2, HALVES, 1);
    check_rounded((typed_operation){OP_EX2_BF16, .type = TYPE_bf16}, exp2, HALVES, 1);
    check_rounded((typed_operation){OP_TANH_F16, .type = TYPE_f16}, tanh, HALVES, 1);
    check_rounded((typed_operation){OP_TANH_BF16, .type = TYPE_bf16}, tanh, HALVES, 1);
}

enum { MEMORY_BYTES = 4096 };

typedef struct {
    ir_instruction instruction;
    register_file registers;
    _Alignas(SLOT_BYTES) uint8_t memory[MEMORY_BYTES];
    uint32_t offsets[WARP_LANES];
    lane_mask lanes;
} access_case;

/* Runs of lanes share an address, and the runs are in a row, strided, descending or anywhere. */
static void make_access_case(access_case *made, ir_opcode opcode, gsl_rng *random) {
    static const ptx_type types[] = {TYPE_u8,  TYPE_s8,  TYPE_u16, TYPE_s16,
                                     TYPE_u32, TYPE_s32, TYPE_b32, TYPE_b64};
    ptx_type type = types[gsl_rng_uniform_int(random, WF_COUNT(types))];
    made->instruction = with_operands((typed_operation){opcode, .type = type});
    made->instruction.elements = (uint8_t)(1 << gsl_rng_uniform_int(random, 3));
    made->instruction.width =
        opcode == OP_LOAD && gsl_rng_uniform_int(random, 4) == 0 ? WIDTH_64 : type_width(type);
    made->registers = random_registers(random);
    made->lanes = some_lanes(random);
    for (size_t i = 0; i < MEMORY_BYTES; i++)
        made->memory[i] = (uint8_t)gsl_rng_get(random);
    const uint32_t strides[] = {1, 1, 2, UINT32_MAX, (uint32_t)gsl_rng_get(random)};
    uint32_t start = (uint32_t)gsl_rng_get(random),
             stride = strides[gsl_rng_uniform_int(random, WF_COUNT(strides))],
             run = gsl_rng_get(random) % 2 ? 1 : 1U << gsl_rng_uniform_int(random, 6);
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        made->offsets[lane] = (start + lane / run * stride) * access_bytes(&made->instruction) % MEMORY_BYTES;
}

static void access_lane_by_lane(access_case *self) {
    const ir_instruction *access = &self->instruction;
    size_t bytes = type_bytes(access->type), lane_bytes = sizeof(uint32_t) * slots_of(access->width);
    for (unsigned element = 0; element < access->elements; element++) {
        operand slot = access->kind == KIND_LOAD ? access->dest[element] : access->source[1 + element];
        FOR_EACH_BIT (lane, self->lanes) {
            uint8_t *in_memory = self->memory + self->offsets[lane] + element * bytes,
                    *in_register = (uint8_t *)self->registers.values + slot * SLOT_BYTES + lane * lane_bytes;
            uint64_t value = 0;
            memcpy(&value, in_memory, bytes);
            value = type_extend(access->type, value);
            if (access->kind == KIND_LOAD)
                memcpy(in_register, &value, lane_bytes);
            else
                memcpy(in_memory, in_register, bytes);
        }
    }
}

TEST(every_library_loads_and_stores_what_each_lane_would_alone) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    library_list libraries = host_libraries();
    for (unsigned trial = 0; trial < 6000; trial++) {
        access_case expected;
        make_access_case(&expected, trial % 2 ? OP_LOAD : OP_STORE, random);
        access_case found = expected;
        access_lane_by_lane(&expected);
        warp_state warp = {.storage = {(uint8_t *)found.registers.values},
                           .library = libraries.items[trial / 2 % libraries.count]};
        access_in_place(&warp, &found.instruction, found.memory, found.offsets, UINT32_MAX, found.lanes);
        REQUIRE(memcmp(found.memory, expected.memory, MEMORY_BYTES) == 0);
        REQUIRE(memcmp(found.registers.values, expected.registers.values, sizeof found.registers.values) ==
                0);
    }
    gsl_rng_free(random);
}

TEST(every_library_loads_from_a_line_what_each_lane_would_alone) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    library_list libraries = host_libraries();
    for (unsigned trial = 0; trial < 3000; trial++) {
        access_case expected;
        make_access_case(&expected, OP_LOAD, random);
        expected.lanes = trial % 5 ? expected.lanes : 1U << trial % WARP_LANES;
        access_case found = expected;
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            expected.offsets[lane] %= LINE_BYTES;
        access_lane_by_lane(&expected);
        warp_state warp = {.storage = {(uint8_t *)found.registers.values}};
        libraries.items[trial % libraries.count]->load_from_line(&warp, &found.instruction, found.memory,
                                                                 found.offsets, found.lanes);
        REQUIRE(memcmp(found.registers.values, expected.registers.values, sizeof found.registers.values) ==
                0);
    }
    gsl_rng_free(random);
}

TEST(every_library_puts_each_lane_in_its_line_and_the_lines_in_order) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    library_list libraries = host_libraries();
    for (unsigned trial = 0; trial < 3000; trial++) {
        uint32_t low[WARP_LANES], range = 16U << gsl_rng_uniform_int(random, 12);
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            low[lane] = UINT32_MAX - (uint32_t)gsl_rng_uniform_int(random, range);
        lane_mask lanes = some_lanes(random);
        line_access expected[WARP_LANES] = {{0}}, found[WARP_LANES];
        unsigned count = 0;
        FOR_EACH_BIT (lane, lanes) {
            line_access *part = expected;
            while (part->lanes && part->line != low[lane] / LINE_BYTES)
                part++;
            count += !part->lanes;
            *part = (line_access){low[lane] / LINE_BYTES,
                                  part->sectors | 1U << low[lane] % LINE_BYTES / SECTOR_BYTES,
                                  part->lanes | 1U << lane};
        }
        REQUIRE(libraries.items[trial % libraries.count]->split_into_lines(low, lanes, found) == count);
        REQUIRE(memcmp(found, expected, count * sizeof *found) == 0);
    }
    gsl_rng_free(random);
}
