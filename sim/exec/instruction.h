/* A decoded instruction: all that executing it needs, with no names left to look up. */
#ifndef SIM_EXEC_INSTRUCTION_H
#define SIM_EXEC_INSTRUCTION_H

#include "exec/types.h"

#include <stddef.h>

enum { WARP_LANES = 32, SLOT_BYTES = 4 * WARP_LANES, MAX_DESTS = 4, MAX_SOURCES = 5 };
enum { READ_OPERANDS = 1 + MAX_SOURCES, ALL_OPERANDS = READ_OPERANDS + MAX_DESTS };

typedef uint32_t lane_mask;
#define ALL_LANES UINT32_MAX

/* Runs a statement with `index` at each set bit, lowest first. */
#define FOR_EACH_BIT(index, bits)                                                                            \
    for (uint64_t index##_rest = (bits), (index) = 0;                                                        \
         index##_rest && ((index) = (uint64_t)__builtin_ctzll(index##_rest), true);                          \
         index##_rest &= index##_rest - 1)

/* A virtual register while decoding, then a slot of the warp's registers; with CONSTANT_BIT, a slot of the
 * launch's constants. A slot is 32 lanes of 32 bits, and a 64-bit value takes two. A predicate is the
 * lane_mask at the start of its slot. */
typedef uint32_t operand;
#define NO_OPERAND 0U
#define CONSTANT_BIT 0x80000000U

static inline bool operand_is_register(operand value) {
    return value != NO_OPERAND && !(value & CONSTANT_BIT);
}

typedef enum __attribute__((packed)) {
    UNIT_NONE,
    UNIT_INT,
    UNIT_FP32,
    UNIT_FP64,
    UNIT_SFU,
    UNIT_FP16,
    UNIT_TENSOR,
    UNIT_SHARED,
    UNIT_GLOBAL,
    UNIT_COUNT
} execution_unit;

typedef enum __attribute__((packed)) {
#define COST(name, ...) COST_##name,
#include "exec/costs.def"
#undef COST
    COST_COUNT
} cost_class;

typedef struct {
    execution_unit unit;
    uint8_t instructions, passes, steps;
} cost_info;

static inline cost_info cost_of(cost_class cost) {
    static const cost_info table[] = {
#define COST(name, unit, instructions, passes, steps) {UNIT_##unit, instructions, passes, steps},
#include "exec/costs.def"
#undef COST
    };
    return table[cost];
}

typedef enum __attribute__((packed)) {
    KIND_COMPUTE, /* dest[0] = handler(sources) */
    KIND_LOAD,    /* source[0] is the address, in these three */
    KIND_STORE,
    KIND_ATOMIC,
    KIND_COPY,    /* cp.async: then the shared address, and how many of the bytes to read */
    KIND_TEXTURE, /* sources: the texture, any layer, the coordinates, and last a byte of offset for each */
    KIND_BRANCH,
    KIND_EXIT,
    KIND_BARRIER,   /* sources: the barrier, the threads or nothing for all, and a vote */
    KIND_WARP_SYNC, /* waits for its members, and then runs its handler, if it has one */
    KIND_FENCE,
    KIND_COMMIT_COPIES,
    KIND_AWAIT_COPIES, /* all but the `detail` newest groups */
    KIND_SLEEP,
    KIND_SERVICE, /* `detail` is a device_service */
    KIND_NOTHING, /* only counts folded instructions */
} instruction_kind;

enum {
    FLAG_NEGATED_GUARD = 1 << 0,
    FLAG_COPY = 1 << 1,         /* dest[0] = source[0] */
    FLAG_ORDERED = 1 << 2,      /* nothing is moved across it */
    FLAG_WIDE_ADDRESS = 1 << 3, /* source[0] has 64 bits */
    FLAG_AT_L2 = 1 << 4,        /* a load that L1 may not answer */
    FLAG_BLOCK_SCOPE = 1 << 5,  /* of a fence or an atomic */
    FLAG_NO_WAIT = 1 << 6,      /* bar.arrive */
    FLAG_FLUSH = 1 << 7,        /* .ftz */
    FLAG_SATURATE = 1 << 8,
    FLAG_CALL = 1 << 9,    /* a branch into a function, which comes back to the next instruction */
    FLAG_RETURN = 1 << 10, /* a branch out of one */
    FLAG_RELU = 1 << 11,
    FLAG_KEEPS_NAN = 1 << 12,
    FLAG_AWAITS_MORE = 1 << 13, /* than `awaited` and its first destination */
    FLAG_POLLS = 1 << 14,       /* it may be how a thread waits for another */
    FLAG_FINITE = 1 << 15,      /* .satfinite */
};

/* The sources of a KIND_WARP_SYNC. `source_type` is the type of the value. */
enum { SYNC_VALUE, SYNC_MEMBERS };

typedef enum {
    SERVICE_TRAP,
    SERVICE_WHOLE_WARP,
    SERVICE_GROW_STACK,
    SERVICE_ASSERT,
    SERVICE_PRINTF, /* this and the rest change what all warps share */
    SERVICE_MALLOC,
    SERVICE_FREE
} device_service;

#define GEOMETRY_NAMES "1d|2d|3d|a1d|a2d|cube|acube"
typedef enum __attribute__((packed)) {
    GEOMETRY_1D,
    GEOMETRY_2D,
    GEOMETRY_3D,
    GEOMETRY_1D_LAYERS,
    GEOMETRY_2D_LAYERS,
    GEOMETRY_CUBE,
    GEOMETRY_CUBE_LAYERS
} texture_geometry;

static inline bool geometry_has_layers(texture_geometry geometry) {
    return geometry >= GEOMETRY_1D_LAYERS && geometry != GEOMETRY_CUBE;
}

static inline unsigned geometry_coordinates(texture_geometry geometry) {
    return geometry >= GEOMETRY_CUBE ? 3U : 1U + geometry % GEOMETRY_1D_LAYERS;
}

#define QUERY_NAMES                                                                                          \
    "width|height|depth|array_size|normalized_coords|filter_mode|addr_mode_0|addr_mode_1|addr_mode_2|"       \
    "channel_data_type|channel_order|num_mipmap_levels|num_samples|force_unnormalized_coords"
typedef enum {
    QUERY_WIDTH,
    QUERY_HEIGHT,
    QUERY_DEPTH,
    QUERY_LAYERS,
    QUERY_NORMALIZED,
    QUERY_FILTER,
    QUERY_ADDRESSING_X,
    QUERY_ADDRESSING_Y,
    QUERY_ADDRESSING_Z,
    QUERY_DATA_TYPE,
    QUERY_ORDER,
    QUERY_LEVELS,
    QUERY_SAMPLES,
    QUERY_FORCES_UNNORMALIZED,
    QUERY_EXISTS,
    TEXTURE_QUERIES
} texture_query;

#define ELEMENT_NAMES "f16|bf16|tf32|f32|f64|s8|u8|s4|u4|s32|e4m3|e5m2|b1"
typedef enum __attribute__((packed)) {
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_TF32,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_S8,
    ELEMENT_U8,
    ELEMENT_S4,
    ELEMENT_U4,
    ELEMENT_S32,
    ELEMENT_E4M3,
    ELEMENT_E5M2,
    ELEMENT_B1 /* a word of 32 bits counts as one element */
} matrix_element;

/* D = A x B + C, where A has m rows and k columns. */
enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D, MATRICES };
typedef struct {
    uint8_t m, n, k;
    bool is_wmma : 1;
    bool is_sparse : 1;  /* A holds half of its elements, and a register of metadata tells which */
    bool counts_xor : 1; /* single bits are combined by xor, not by and */
    uint8_t metadata_selector;
    bool is_column_major[MATRICES];
    matrix_element elements[MATRICES];
} matrix_shape;

#define ROUNDING_NAMES "rn|rz|rm|rp"
#define INTEGER_ROUNDING_NAMES "rni|rzi|rmi|rpi"
typedef enum __attribute__((packed)) { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } rounding_mode;

#define ATOMIC_NAMES "add|min|max|inc|dec|and|or|xor|exch|cas"
typedef enum __attribute__((packed)) {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCH,
    ATOMIC_CAS,
    ATOMIC_ARRIVE /* at an mbarrier */
} atomic_operation;

/* An mbarrier holds its pending arrivals, above them those that each phase expects, and its phase on top. */
enum { MBARRIER_COUNT_BITS = 20 };

/* A video instruction works on parts of its sources, and merges or adds up the parts of its result. */
#define VIDEO_NAMES "vadd|vsub|vavrg|vabsdiff|vmin|vmax|vshl|vshr|vmad"
#define VIDEO_RELATIONS "eq|ne|lt|le|gt|ge"
typedef enum __attribute__((packed)) {
    VIDEO_ADD,
    VIDEO_SUBTRACT,
    VIDEO_AVERAGE,
    VIDEO_DISTANCE,
    VIDEO_MIN,
    VIDEO_MAX,
    VIDEO_SHIFT_LEFT,
    VIDEO_SHIFT_RIGHT,
    VIDEO_MULTIPLY,
    VIDEO_EQUAL,
    VIDEO_UNEQUAL,
    VIDEO_LESS,
    VIDEO_AT_MOST,
    VIDEO_GREATER,
    VIDEO_AT_LEAST,
    VIDEO_NONE
} video_operation;

typedef struct {
    uint16_t selectors; /* a nibble for each part of the result: which part of a, and then of b, it reads */
    uint8_t bits;
    bool is_signed;
} video_source;

typedef struct {
    video_source sources[2];
    video_operation operation, with_c; /* VIDEO_NONE merges the result into c */
    uint8_t result_bits, result_parts; /* the second is a mask */
    uint8_t shift_bits;                /* vmad's scale */
    bool is_signed : 1, wraps : 1, adds_one : 1, negates_product : 1, negates_c : 1;
} video_form;

typedef struct ir_instruction ir_instruction;
typedef struct warp_state warp_state;

/* A handler may compute all 32 lanes: the caller keeps only those in `lanes`. `d` may be one of the sources.
 */
typedef struct {
    void *d;
    const void *a, *b, *c;
    lane_mask lanes;
    const ir_instruction *instruction;
    const warp_state *warp;
} lane_operands;
typedef void (*lane_handler)(const lane_operands *operands);

#define NO_PC UINT32_MAX

struct ir_instruction {
    lane_handler handler;
    union {
        struct {
            operand guard, source[MAX_SOURCES], dest[MAX_DESTS];
        };
        operand operands[ALL_OPERANDS];
    };
    uint32_t code_index; /* machine instructions before this one */
    uint16_t flags;
    uint16_t weight; /* PTX instructions that it stands for */
    instruction_kind kind;
    cost_class cost;
    register_width width; /* of the destinations, or of a store's values */
    ptx_type type, source_type;
    rounding_mode rounding;
    uint16_t detail; /* a small operand that the kind or the handler gives a meaning */
    /* For the counters: the wf_counter of its operations, and what one thread adds to each. */
    uint8_t counted_as, operations, register_reads, register_writes;
    uint32_t line;
    /* For the scoreboard: the guard and the first sources, or NO_OPERAND where they are constants. */
    uint16_t awaited[4];
    union {
        struct {
            lane_handler plain_handler; /* what `handler` wraps, where there are floating-point modes */
            uint8_t f32_operands;       /* bit 0 for the result, then one for each source */
        };
        struct {
            int64_t offset_bytes;
            ptx_space space;
            uint8_t elements;
            atomic_operation atomic;
        };
        struct {
            uint32_t target, join; /* `join` is where divergent lanes meet again, or NO_PC */
        };
        matrix_shape product;
        video_form video;
        struct {
            texture_geometry geometry;
            int8_t gathered_channel; /* of tld4, or else -1 */
        };
    };
};

static inline bool has_handler(const ir_instruction *instruction) {
    return instruction->handler != NULL;
}

static inline bool orders_memory(const ir_instruction *instruction) {
    return instruction->kind >= KIND_FENCE && instruction->kind <= KIND_AWAIT_COPIES;
}

#endif
