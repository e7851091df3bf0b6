#ifndef SIM_MEMORY_BANKS_H
#define SIM_MEMORY_BANKS_H

#include "exec/access.h"

/* Of lanes within one line. Atomic updates of one address take turns. */
unsigned most_at_one_address(const uint32_t *low, lane_mask lanes);

/* The same for L2, which also updates only one sector at a time. */
unsigned sector_turns(const uint32_t *low, lane_mask lanes);

/* The most of the lines that fall in one bank of tags. */
unsigned tag_passes(const line_access *parts, unsigned count, uint32_t banks);

#endif
