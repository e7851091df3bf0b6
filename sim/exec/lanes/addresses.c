#include "exec/lanes/lanewise.h"

/* These return the lanes whose upper half is `high`. */
static lane_mask narrow_addresses(u32 *restrict low, const u32 *restrict bases, u32 offset) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        low[lane] = bases[lane] + offset;
    return ALL_LANES;
}

static lane_mask wide_addresses(u32 *restrict low, const u64 *restrict bases, u64 offset, u32 high) {
    lane_mask same = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        u64 address = bases[lane] + offset;
        low[lane] = (u32)address;
        same |= lane_bit[lane] & -(lane_mask)((u32)(address >> 32) == high);
    }
    return same;
}

void VARIANT(group_addresses)(address_group *group, const ir_instruction *access, const void *bases,
                              lane_mask lanes) {
    bool wide = access->has_wide_address;
    u64 offset = (u64)access->offset_bytes;
    unsigned leader = (unsigned)__builtin_ctz(lanes);
    u64 first = wide ? ((const u64 *)bases)[leader] + offset : (u32)(((const u32 *)bases)[leader] + offset);
    u32 lowest = (u32)first, highest = lowest, any_bits = lowest;
    group->high = (u32)(first >> 32);

    if (lanes == lane_bit[leader]) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            group->low[lane] = (u32)first;
    } else {
        lanes &= wide ? wide_addresses(group->low, bases, offset, group->high)
                      : narrow_addresses(group->low, bases, (u32)offset);
        for (unsigned lane = 0; lanes != ALL_LANES && lane < WARP_LANES; lane++) {
            u32 low = group->low[lane];
            group->low[lane] = lanes & lane_bit[lane] ? low : (u32)first;
        }
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
            u32 low = group->low[lane];
            lowest = low < lowest ? low : lowest;
            highest = low > highest ? low : highest;
            any_bits |= low;
        }
    }
    group->lanes = lanes;
    group->lowest = lowest;
    group->highest = highest;
    group->any_bits = any_bits;
}

lane_mask VARIANT(lanes_in_line)(const u32 *low, lane_mask lanes, u32 line_start, unsigned *sectors) {
    lane_mask inside = 0;
    unsigned touched = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        u32 offset = low[lane] - line_start;
        lane_mask if_inside = lanes & lane_bit[lane] & -(lane_mask)(offset < 128);
        inside |= if_inside;
        touched |= (u32)(if_inside != 0) << (offset / 32 % 4);
    }
    *sectors = touched;
    return inside;
}
