/* How many passes an access takes through the 32 banks of L1 and shared memory. Idle lanes must repeat the
 * address of an active one. */
#ifndef SIM_EXEC_LANES_BANKS_H
#define SIM_EXEC_LANES_BANKS_H

#include "exec/lanes/words.h"

enum { BANKS = 32, BANK_ROW_BYTES = BANKS * WORD_BYTES };

/* Of the runs of `together` lanes, those that have any of `lanes`. */
ALWAYS_INLINE unsigned count_runs(lane_mask lanes, unsigned together) {
    lane_mask tops = together == WARP_LANES       ? 0x80000000
                     : together == WARP_LANES / 2 ? 0x80008000
                                                  : 0x80808080;
    return (unsigned)__builtin_popcount((((lanes & ~tops) + ~tops) | lanes) & tops);
}

/* The usual ways to meet no other word in a bank: all lanes are in the first one's row, or within a row's
 * length after its word. */
ALWAYS_INLINE bool is_within_one_row(const u32 *low) {
    u32 in_other_row[WARP_LANES], too_far[WARP_LANES], first = low[0] & -(u32)WORD_BYTES;
    EACH_LANE {
        in_other_row[lane] = (low[lane] ^ first) >= BANK_ROW_BYTES ? UINT32_MAX : 0;
        too_far[lane] = low[lane] - first >= BANK_ROW_BYTES ? UINT32_MAX : 0;
    }
    return !WF_MIN(signs_32(in_other_row), signs_32(too_far));
}

/* Whether lanes n and n ^ distance have one address wherever both take part. The distance is 1 or 2. */
ALWAYS_INLINE bool is_in_pairs(const u32 *low, lane_mask lanes, unsigned distance) {
    lane_mask lower = distance == 1 ? 0x55555555 : 0x33333333;
    u32 partners[WARP_LANES], theirs[WARP_LANES], differs[WARP_LANES];
    EACH_LANE {
        partners[lane] = lane ^ distance;
    }
    permute_lanes(theirs, low, partners);
    EACH_LANE {
        differs[lane] = low[lane] != theirs[lane] ? UINT32_MAX : 0;
    }
    return !(signs_32(differs) & lower & lanes & lanes >> distance);
}

/* A wavefront carries one register for each lane, so 64 bits go by half-warps and 128 by quarters. A load
 * carries twice as much if its lanes ask in pairs. */
ALWAYS_INLINE unsigned lanes_at_a_time(const u32 *low, lane_mask lanes, u32 bytes, bool is_load) {
    if (bytes <= WORD_BYTES)
        return WARP_LANES;
    bool is_packed = is_load && (is_in_pairs(low, lanes, 1) || is_in_pairs(low, lanes, 2));
    return (bytes > 2 * WORD_BYTES ? WARP_LANES / 4U : WARP_LANES / 2U) << is_packed;
}

/* For runs of `together` lanes. The second is the quicker where lanes that want one word share a pass. A
 * wider element is aligned, so two of them meet in all their banks or in none. */
bank_passes VARIANT(count_passes)(const u32 *low, lane_mask lanes, unsigned together, bool shares_words);

ALWAYS_INLINE bank_passes count_passes_by_word(const u32 *low, lane_mask lanes, unsigned together) {
    if (is_within_one_row(low))
        return (bank_passes){.count = (u16)count_runs(lanes, together), .deepest = 1};
    return VARIANT(count_passes)(low, lanes, together, true);
}

#endif
