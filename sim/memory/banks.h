#ifndef SIM_MEMORY_BANKS_H
#define SIM_MEMORY_BANKS_H

#include "exec/access.h"

/* The passes through shared memory's 32 banks that a group needs. Lanes that load or store the same word
 * share a pass; atomics do not. */
unsigned bank_passes(const ir_instruction *access, const address_group *group);

/* Of lanes within one line. Atomic updates of one address take turns. */
unsigned most_at_one_address(const uint32_t *low, lane_mask lanes);

/* The most of the lines that fall in one bank of tags. */
unsigned tag_passes(const line_access *parts, unsigned count, uint32_t banks);

#endif
