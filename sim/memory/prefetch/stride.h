/* Stride prefetching. A stream is one load instruction in one warp, since the warps that run a load reach it
 * in no regular order. Streams share a direct-mapped table. */
#ifndef SIM_MEMORY_PREFETCH_STRIDE_H
#define SIM_MEMORY_PREFETCH_STRIDE_H

#include "memory/interleave.h"
#include "memory/prefetch/policy.h"

enum { STRIDE_STREAMS = 4096 };

typedef struct {
    bool is_used;
    uint32_t hash; /* of its pc, SM and warp */
    line_number last_line;
    int32_t stride_lines;
} stride_stream;

typedef struct {
    stride_stream streams[STRIDE_STREAMS];
} stride_state;

static inline void stride_predict(stride_state *state, const demand_read *read, prefetch_list *wanted) {
    uint32_t hash = scramble(scramble(scramble(read->pc) + read->sm_index) + read->warp_slot);
    stride_stream *stream = &state->streams[hash % STRIDE_STREAMS];
    if (!stream->is_used || stream->hash != hash)
        *stream = (stride_stream){.is_used = true, .hash = hash, .last_line = read->line};
    int32_t step_lines = (int32_t)(read->line - stream->last_line);
    if (step_lines == 0)
        return;
    if (step_lines == stream->stride_lines)
        prefetch_at(wanted, read, step_lines);
    stream->stride_lines = step_lines;
    stream->last_line = read->line;
}

#endif
