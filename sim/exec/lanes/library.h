/* The vector code. This folder is compiled twice, for AVX2 and for any processor, into two libraries. */
#ifndef SIM_EXEC_LANES_LIBRARY_H
#define SIM_EXEC_LANES_LIBRARY_H

#include "exec/instruction.h"

/* One row of the opcode table.
 *
 * `pattern` is the mnemonic: "a|b" takes either word, and a word ending in "?" may be left out. Types must
 * come in order; other words need not. `signature` has a letter for the result and each source: T and U for
 * the first and second type, W for twice T's width, u for .u32, l for .u64 and p for a predicate. */
typedef struct {
    const char *pattern;
    lane_handler handler;
    const char *signature;
    cost_class cost;
} operation;

/* The lanes of one access whose addresses have the same upper half, and so the same space. */
typedef struct {
    _Alignas(32) uint32_t low[WARP_LANES]; /* lanes outside `lanes` repeat one inside */
    uint32_t high;
    uint32_t lowest, highest, any_bits;
    lane_mask lanes;
} address_group;

typedef struct lane_library {
    const operation *const *families; /* NULL ends this, and a NULL pattern ends each family */
    lane_handler with_float_modes;
    /* These copy only `lanes`. */
    void (*keep_32)(void *dest, const void *results, lane_mask lanes);
    void (*keep_64)(void *dest, const void *results, lane_mask lanes);
    /* For all lanes, with each one's word at memory[low[lane] & offset_mask]. */
    void (*load_words)(uint32_t *dest, const uint8_t *memory, const uint32_t *low, uint32_t offset_mask);
    void (*store_words)(const uint32_t *values, uint8_t *memory, const uint32_t *low, uint32_t offset_mask);
    /* Collects the group of the lowest of `lanes`. */
    void (*group_addresses)(address_group *group, const ir_instruction *access, const void *bases,
                            lane_mask lanes);
    /* Which of `lanes` lie in a 128-byte line, and which of its sectors they touch. */
    lane_mask (*lanes_in_line)(const uint32_t *low, lane_mask lanes, uint32_t line_start, unsigned *sectors);
} lane_library;

extern const lane_library library_portable, library_avx2;

#endif
