/* Which lanes of an access want the same bank of 32 words. All lanes are compared with all at once, a bit of
 * their addresses at a time. */
#include "exec/lanes/banks.h"

enum { BANK_BITS = 0x7c, ROW_BITS = ~0x7f };

/* Keeps in each lane's mask the lanes whose addresses agree with its own in all of `bits`. */
ALWAYS_INLINE void keep_alike(lane_mask *restrict alike, const u32 *restrict low, u32 bits) {
    FOR_EACH_BIT (bit, bits) {
        u32 at_top[WARP_LANES], shift = 31 - (u32)bit;
        EACH_LANE
        at_top[lane] = low[lane] << shift;
        lane_mask clear = ~signs_32(at_top);
        EACH_LANE
        alike[lane] &= clear ^ (u32)((s32)at_top[lane] >> 31);
    }
}

ALWAYS_INLINE lane_mask lanes_with_any(const lane_mask *masks) {
    u32 flags[WARP_LANES];
    EACH_LANE
    flags[lane] = -(u32)(masks[lane] != 0);
    return signs_32(flags);
}

/* Each pass takes the lanes that have no rival ahead of them. Of lanes that share a word, only the first
 * counts. */
bank_passes VARIANT(count_passes)(const u32 *low, lane_mask lanes, unsigned together, bool shares_words) {
    unsigned runs = count_runs(lanes, together);
    u32 varying = 0;
#pragma omp simd reduction(| : varying)
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        varying |= low[lane] ^ low[0];
    lane_mask ahead[WARP_LANES], one_run = ALL_LANES >> (WARP_LANES - together);
    EACH_LANE
    ahead[lane] = lanes & (lane_bit[lane] - 1) & one_run << (lane & -together);
    keep_alike(ahead, low, varying & BANK_BITS);
    if (shares_words && lanes & lanes_with_any(ahead)) {
        lane_mask same_word[WARP_LANES];
        EACH_LANE
        same_word[lane] = ahead[lane];
        keep_alike(same_word, low, varying & (u32)ROW_BITS);
        lanes &= ~lanes_with_any(same_word);
        EACH_LANE
        ahead[lane] &= lanes;
    }
    unsigned conflicts = 0, deepest = 1;
    for (; (lanes &= lanes_with_any(ahead)); deepest++) {
        conflicts += count_runs(lanes, together);
        EACH_LANE
        ahead[lane] &= ahead[lane] - 1;
    }
    return (bank_passes){(u16)(runs + conflicts), (uint8_t)conflicts, (uint8_t)deepest};
}

bank_passes VARIANT(passes_of)(const ir_instruction *access, const address_group *group, bool is_shared) {
    unsigned together =
        is_shared ? lanes_at_a_time(group->low, group->lanes, access_bytes(access), access->kind == KIND_LOAD)
                  : WARP_LANES;
    return access->kind != KIND_ATOMIC || is_aggregated(access, group->lanes)
               ? count_passes_by_word(group->low, group->lanes, together)
               : VARIANT(count_passes)(group->low, group->lanes, together, false);
}
