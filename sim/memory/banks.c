#include "memory/banks.h"

unsigned most_at_one_address(const uint32_t *low, lane_mask lanes) {
    uint8_t updates[LINE_BYTES] = {0};
    unsigned most = 0;
    FOR_EACH_BIT (lane, lanes) {
        unsigned here = ++updates[low[lane] % LINE_BYTES];
        most = WF_MAX(most, here);
    }
    return most;
}

unsigned sector_turns(const uint32_t *low, lane_mask lanes) {
    uint8_t updates[LINE_BYTES] = {0}, most[LINE_SECTORS] = {0};
    unsigned turns = 0;
    FOR_EACH_BIT (lane, lanes) {
        uint32_t offset = low[lane] % LINE_BYTES;
        bool is_deeper = ++updates[offset] > most[offset / SECTOR_BYTES];
        most[offset / SECTOR_BYTES] += is_deeper;
        turns += is_deeper;
    }
    return turns;
}

/* Each aligned run of lines covers every bank once, in an order that its place decides. */
unsigned tag_passes(const line_access *parts, unsigned count, uint32_t banks) {
    if (banks == 1)
        return count;
    uint8_t depth[WARP_LANES] = {0};
    unsigned passes = 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t turn = parts[i].line / banks * 0x9e3779b1U >> 24,
                 here = ++depth[(parts[i].line + turn) % banks];
        passes = WF_MAX(passes, here);
    }
    return passes;
}
