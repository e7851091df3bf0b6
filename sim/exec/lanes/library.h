/* The vector code. This folder is compiled into three libraries: for AVX-512, for AVX2 and for any processor.
 */
#ifndef SIM_EXEC_LANES_LIBRARY_H
#define SIM_EXEC_LANES_LIBRARY_H

#include "exec/global_memory.h"
#include "exec/step.h"
#include "ir/kernel.h"

/* The lanes of one access whose addresses have the same upper half, and so the same space. */
typedef struct {
    _Alignas(32) uint32_t low[WARP_LANES]; /* lanes outside `lanes` repeat one inside */
    uint32_t high;
    uint32_t lowest, highest, any_bits;
    lane_mask lanes;
    uint32_t rank; /* of the block, for a group in SPACE_PEER */
} address_group;

typedef struct {
    line_number line;
    sector_mask sectors;
    lane_mask lanes;
} line_access;

/* A tap is one of the texels that each lane reads for a fetch. Those outside the texture are left out. */
enum { MOST_TAPS = 8 };
typedef struct {
    uint64_t addresses[MOST_TAPS][WARP_LANES];
    lane_mask lanes[MOST_TAPS];
} texture_taps;

/* Loads read whole pieces of this size, counted from the start of the memory that they are given. */
enum { READ_PIECE_BYTES = 64 };

/* One warp's factors of a wgmma, as their bytes: row after row of A and column after column of B, or for one
 * that is transposed, a line for each k. */
typedef struct {
    _Alignas(32) uint8_t a[WARP_ROWS * DEPTH_BYTES], b[MOST_COLUMNS * DEPTH_BYTES];
} warpgroup_factors;

typedef struct lane_library {
    step_handler handlers[OPCODE_COUNT]; /* NULL for an operation that has none */
    step_handler with_float_modes;       /* runs the opcode's handler under the instruction's modes */
    step_handler with_rounding;          /* the same for a matrix product, which has no other mode */
    /* The handler of a load, store or atomic that takes effect at once. */
    step_handler (*untimed_access)(const ir_instruction *access);
    /* NULL for all but a load or a store that names shared memory. */
    shared_handler (*timed_shared_access)(const ir_instruction *access);
    /* Copies only `lanes`. */
    void (*keep)(void *dest, const void *results, register_width width, lane_mask lanes);
    /* Each lane's bytes are at memory[low[lane] & offset_mask], and are aligned. */
    void (*load)(const warp_state *warp, const ir_instruction *load, const uint8_t *memory,
                 const uint32_t *low, uint32_t offset_mask, lane_mask lanes);
    void (*store)(const warp_state *warp, const ir_instruction *store, uint8_t *memory, const uint32_t *low,
                  uint32_t offset_mask, lane_mask lanes);
    /* The same as a load from one line, for less. `lanes` are not none. */
    void (*load_from_line)(const warp_state *warp, const ir_instruction *load, const uint8_t *line_bytes,
                           const uint32_t *low, lane_mask lanes);
    /* Collects the group of the lowest of `lanes`. */
    void (*group_addresses)(address_group *group, const ir_instruction *access, const void *bases,
                            lane_mask lanes);
    /* Which of `lanes` lie in a 128-byte line, and which of its sectors they touch. */
    lane_mask (*lanes_in_line)(const uint32_t *low, lane_mask lanes, uint32_t line_start, unsigned *sectors);
    /* Through the banks of shared memory, or else of L1. Lanes that load or store the same word share a pass;
     * atomics do not, unless they are aggregated. */
    bank_passes (*passes_of)(const ir_instruction *access, const address_group *group, bool is_shared);
    /* Returns how many lines the lanes touch. The parts are in the order of their first lanes, and count
     * their lines from 0. */
    unsigned (*split_into_lines)(const uint32_t *low, lane_mask lanes, line_access *parts);
    /* For lanes that name one texture. It adds them to `taps`. */
    void (*fetch_texture)(const warp_state *warp, const ir_instruction *fetch, const wf_texture *texture,
                          lane_mask lanes, texture_taps *taps);
    /* Adds their product to a range of registers, or puts it there. */
    void (*multiply_factors)(const ir_instruction *product, const warpgroup_factors *factors, void *sums,
                             bool keeps_sums);
} lane_library;

extern const lane_library library_portable, library_avx2, library_avx512;

#endif
