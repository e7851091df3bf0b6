/* What became of a request in the memory system. */
#ifndef SIM_MEMORY_OUTCOME_H
#define SIM_MEMORY_OUTCOME_H

#include "memory/port.h"

typedef struct {
    cycle back_cycle;  /* when the answer reaches its SM */
    cycle slice_cycle; /* when it got its slice of L2 */
    cycle dram_cycle;  /* when the last transfer that it caused began */
    uint32_t tlb_cycles;
    uint8_t missed_sectors; /* how many */
    bool reached_l2;        /* as data; not if memory is perfect */
    bool merged, went_far, used_prefetch;
    bool read_dram, wrote_dram, opened_row;
} memory_outcome;

#endif
