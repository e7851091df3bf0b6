/* What a prefetcher is written against. The prefetcher NAME defines a type and one hook:
 *
 *     NAME_state                                                   zeros at first; each cache has its own
 *     void NAME_predict(NAME_state *state, const demand_read *read, prefetch_list *wanted);
 *
 * The hook sees each line of global memory that a load reads through the cache. The cache then fetches the
 * same sectors of each wanted line, unless it has them already. */
#ifndef SIM_MEMORY_PREFETCH_POLICY_H
#define SIM_MEMORY_PREFETCH_POLICY_H

#include "exec/global_memory.h"

typedef struct {
    line_number line;
    uint32_t pc, sm_index, warp_slot;
    bool is_miss;
    bool used_prefetch; /* it is the first read of a sector that was prefetched */
} demand_read;

enum { PREFETCH_LIST_LIMIT = 8, PAGE_LINES = PAGE_BYTES / LINE_BYTES };

typedef struct {
    uint32_t count;
    line_number lines[PREFETCH_LIST_LIMIT];
} prefetch_list;

/* Wants the line that is `distance_lines` from the one read. A line of another page is left out, since a
 * prefetcher has no translation for it and it may not be mapped. */
static inline void prefetch_at(prefetch_list *wanted, const demand_read *read, int32_t distance_lines) {
    line_number line = read->line + (line_number)distance_lines;
    if (line / PAGE_LINES == read->line / PAGE_LINES && wanted->count < PREFETCH_LIST_LIMIT)
        wanted->lines[wanted->count++] = line;
}

#endif
