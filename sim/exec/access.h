/* What loads, stores and atomics do to bytes. The caller decides when, and in which copy of global memory. */
#ifndef SIM_EXEC_ACCESS_H
#define SIM_EXEC_ACCESS_H

#include "exec/global_memory.h"
#include "exec/warp.h"

/* The lanes' local memories are interleaved in pieces of the largest access, so a shallow stack is compact.
 */
static inline uint32_t local_offset(uint32_t lane, uint32_t address) {
    enum { PIECE_BYTES = 16 };
    return (address / PIECE_BYTES * WARP_LANES + lane) * PIECE_BYTES + address % PIECE_BYTES;
}

/* Collects the lanes that go to the same space as the first of `lanes`, and finds that space. Fails on a
 * misaligned address, and on one outside shared, local or parameter memory. A group in SPACE_PEER goes to one
 * block. */
bool access_group(const warp_state *self, const ir_instruction *access, lane_mask lanes, address_group *group,
                  ptx_space *space, wf_error *error);

/* The coalescer: splits a global group by line, into up to WARP_LANES parts. Returns how many, or 0 if
 * nothing is allocated at one. */
unsigned access_split_lines(const warp_state *self, const ir_instruction *access, const address_group *group,
                            line_access *parts, wf_error *error);

/* Does a group's access to shared, local or parameter memory. */
void access_on_chip(const warp_state *self, const ir_instruction *access, const address_group *group,
                    ptx_space space);

/* Each lane's bytes are at memory[low[lane] & offset_mask]. `memory` must be readable in whole pieces of
 * READ_PIECE_BYTES. */
void access_in_place(const warp_state *self, const ir_instruction *access, uint8_t *memory,
                     const uint32_t *low, uint32_t offset_mask, lane_mask lanes);

static inline void access_store(const warp_state *self, const ir_instruction *store, uint8_t *memory,
                                const uint32_t *low, uint32_t offset_mask, lane_mask lanes) {
    self->library->store(self, store, memory, low, offset_mask, lanes);
}

/* The span around a group that has passed its checks, or none. */
memory_span access_span(const warp_state *self, const ir_instruction *access, const address_group *group,
                        ptx_space space);

/* All of an atomic at once, in a span of that space. */
void atomic_in_place(const warp_state *self, const ir_instruction *atomic, uint8_t *memory,
                     const uint32_t *offsets, lane_mask lanes, ptx_space space);

/* An atomic in three steps, which may happen at different times. */
typedef struct {
    struct {
        uint64_t value[WARP_LANES]; /* the operand, then the old value */
        uint64_t swap[WARP_LANES];
    } elements[2]; /* the second is the upper half of 128 bits */
} atomic_lanes;
void atomic_read_operands(const warp_state *self, const ir_instruction *atomic, atomic_lanes *operands);
void atomic_update(const ir_instruction *atomic, uint8_t *memory, const uint32_t *low, uint32_t offset_mask,
                   lane_mask lanes, atomic_lanes *operands);
void atomic_write_result(const warp_state *self, const ir_instruction *atomic, lane_mask lanes,
                         const atomic_lanes *operands);

/* Updates an array with another, as atomics in global memory would. */
void atomic_reduce(atomic_operation operation, ptx_type type, bool flushes, uint8_t *to, const uint8_t *from,
                   size_t bytes);

/* cp.async in two steps. The first zeroes what is not to be read, and takes lanes that read nothing out of
 * `lanes`. */
typedef struct {
    uint32_t shared_offset[WARP_LANES], bytes[WARP_LANES];
} copy_lanes;
bool copy_begin(const warp_state *self, const ir_instruction *copy, lane_mask *lanes, copy_lanes *plan,
                wf_error *error);
void copy_finish(const warp_state *self, const uint8_t *line_bytes, const uint32_t *low, lane_mask lanes,
                 const copy_lanes *plan);

#endif
