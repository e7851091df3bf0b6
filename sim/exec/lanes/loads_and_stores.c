#include "exec/lanes/loads_and_stores.h"

ALWAYS_INLINE void keep_halves(void *dest, lane_words *halves, lane_mask lanes) {
    u64 values[WARP_LANES];
    EACH_LANE {
        values[lane] = halves[0][lane] | (u64)halves[1][lane] << 32;
    }
    keep_lanes(dest, values, sizeof *values, lanes);
}

/* Whether each lane's 64 bits come just after those of the lane before. */
ALWAYS_INLINE bool are_in_a_row_64(const u32 *offsets) {
    u32 strays[WARP_LANES];
    EACH_LANE {
        strays[lane] = offsets[lane] != offsets[0] + lane * (u32)sizeof(u64) ? UINT32_MAX : 0;
    }
    return !signs_32(strays);
}

static void load_64(void *dest, const uint8_t *memory, const u32 *offsets, u32 skipped_bytes,
                    lane_mask lanes) {
    if (are_in_a_row_64(offsets)) {
        keep_lanes(dest, memory + offsets[0] + skipped_bytes, sizeof(u64), lanes);
        return;
    }
    lane_words words[2];
    u32 moved[WARP_LANES];
    EACH_LANE {
        moved[lane] = offsets[lane] + skipped_bytes;
    }
    read_words(words, 2, memory, moved);
    keep_halves(dest, words, lanes);
}

/* An element that is narrower than its register is cut out of the word that holds it. */
static void load_extended(void *dest, const ir_instruction *load, const uint8_t *memory, const u32 *offsets,
                          u32 skipped_bytes, lane_mask lanes) {
    lane_words words, aligned;
    u64 wide[WARP_LANES];
    u32 unused_bits = 32 - 8 * type_bytes(load->type);
    u64 kept = type_kind(load->type) == 's' ? UINT64_MAX : UINT32_MAX >> unused_bits;
    EACH_LANE {
        aligned[lane] = (offsets[lane] + skipped_bytes) & -(u32)WORD_BYTES;
    }
    read_words(&words, 1, memory, aligned);
    EACH_LANE {
        u32 at_top = words[lane] >> (offsets[lane] + skipped_bytes) % WORD_BYTES * 8 << unused_bits;
        words[lane] = (u32)((s32)at_top >> unused_bits) & (u32)kept;
    }
    if (load->width == WIDTH_32) {
        keep_lanes(dest, words, WORD_BYTES, lanes);
        return;
    }
    EACH_LANE {
        wide[lane] = (u64)(s32)words[lane] & kept;
    }
    keep_lanes(dest, wide, sizeof *wide, lanes);
}

void VARIANT(load_any)(const warp_state *warp, const ir_instruction *load, const uint8_t *memory,
                       const u32 *offsets, lane_mask lanes) {
    unsigned count = plain_words(load), bytes = type_bytes(load->type);
    if (count == 1)
        load_words(warp, load, 1, memory, offsets, lanes);
    else if (count == 2)
        load_words(warp, load, 2, memory, offsets, lanes);
    else if (count)
        load_words(warp, load, MOST_WORDS, memory, offsets, lanes);
    for (unsigned element = 0; !count && element < load->elements; element++) {
        void *dest = warp_register(warp, load->dest[element]);
        if (bytes == sizeof(u64))
            load_64(dest, memory, offsets, element * bytes, lanes);
        else
            load_extended(dest, load, memory, offsets, element * bytes, lanes);
    }
}

/* Each lane's `count` words go out together. */
ALWAYS_INLINE void store_words(const warp_state *warp, const ir_instruction *store, size_t count,
                               uint8_t *memory, const u32 *offsets, lane_mask lanes) {
    u32 by_lane[WARP_LANES * MOST_WORDS];
    const u32 *words[MOST_WORDS];
    for (size_t word = 0; word < count; word++)
        words[word] = warp_source(warp, store->source[1 + word]);
    for (size_t lane = 0; lane < WARP_LANES; lane++)
#pragma GCC unroll 4
        for (size_t word = 0; word < count; word++)
            by_lane[lane * count + word] = words[word][lane];
    FOR_EACH_BIT (lane, lanes)
        memcpy(memory + offsets[lane], &by_lane[lane * count], count * WORD_BYTES);
}

/* A copy of a length that the compiler does not know would be a slow call. */
ALWAYS_INLINE void store_element(const uint8_t *values, size_t bytes, uint8_t *memory, const u32 *offsets,
                                 lane_mask lanes) {
    FOR_EACH_BIT (lane, lanes)
        memcpy(memory + offsets[lane], values + WF_MAX(bytes, WORD_BYTES) * lane, bytes);
}

void VARIANT(store_any)(const warp_state *warp, const ir_instruction *store, uint8_t *memory,
                        const u32 *offsets, lane_mask lanes) {
    unsigned bytes = type_bytes(store->type);
    if (bytes == WORD_BYTES && store->elements == 2) {
        store_words(warp, store, 2, memory, offsets, lanes);
        return;
    }
    if (bytes == WORD_BYTES && store->elements == MOST_WORDS) {
        store_words(warp, store, MOST_WORDS, memory, offsets, lanes);
        return;
    }
    for (unsigned element = 0; element < store->elements; element++, memory += bytes) {
        const void *values = warp_source(warp, store->source[1 + element]);
        if (bytes == WORD_BYTES)
            write_words(values, memory, offsets, lanes);
        else if (bytes == 8 && lanes == ALL_LANES && are_in_a_row_64(offsets))
            keep_lanes(memory + offsets[0], values, sizeof(u64), ALL_LANES);
        else if (bytes == 8)
            store_element(values, 8, memory, offsets, lanes);
        else if (bytes == 2)
            store_element(values, 2, memory, offsets, lanes);
        else
            store_element(values, 1, memory, offsets, lanes);
    }
}

void VARIANT(load)(const warp_state *warp, const ir_instruction *load, const uint8_t *memory, const u32 *low,
                   u32 offset_mask, lane_mask lanes) {
    if (!lanes)
        return;
    u32 offsets[WARP_LANES];
    EACH_LANE {
        offsets[lane] = low[lane] & offset_mask;
    }
    fill_idle_lanes(offsets, lanes);
    VARIANT(load_any)(warp, load, memory, offsets, lanes);
}

/* A line has as many words as a warp has lanes, so any load of them is a shuffle. */
ALWAYS_INLINE void shuffle_from_line(u32 *words, const uint8_t *line_bytes, const u32 *low,
                                     u32 skipped_words) {
    u32 sources[WARP_LANES];
    EACH_LANE {
        sources[lane] = (low[lane] / WORD_BYTES + skipped_words) % WARP_LANES;
    }
    permute_lanes(words, (const u32 *)line_bytes, sources);
}

void VARIANT(load_from_line)(const warp_state *warp, const ir_instruction *load, const uint8_t *line_bytes,
                             const u32 *low, lane_mask lanes) {
    unsigned count = plain_words(load);
    lane_words words[2];
    if (count == 1 && !(lanes & (lanes - 1))) { /* as in a gather, for which only this word is at hand */
        unsigned lane = (unsigned)__builtin_ctz(lanes);
        memcpy((u32 *)warp_register(warp, load->dest[0]) + lane, line_bytes + low[lane] % LINE_BYTES,
               WORD_BYTES);
    } else if (count) {
        for (unsigned word = 0; word < count; word++) {
            shuffle_from_line(*words, line_bytes, low, word);
            choose_32(warp_register(warp, load->dest[word]), *words, warp_register(warp, load->dest[word]),
                      lanes);
        }
    } else if (type_bytes(load->type) == sizeof(u64)) {
        for (unsigned element = 0; element < load->elements; element++) {
            shuffle_from_line(words[0], line_bytes, low, 2 * element);
            shuffle_from_line(words[1], line_bytes, low, 2 * element + 1);
            keep_halves(warp_register(warp, load->dest[element]), words, lanes);
        }
    } else {
        VARIANT(load)(warp, load, line_bytes, low, LINE_BYTES - 1, lanes);
    }
}

void VARIANT(store)(const warp_state *warp, const ir_instruction *store, uint8_t *memory, const u32 *low,
                    u32 offset_mask, lane_mask lanes) {
    u32 offsets[WARP_LANES];
    EACH_LANE {
        offsets[lane] = low[lane] & offset_mask;
    }
    VARIANT(store_any)(warp, store, memory, offsets, lanes);
}
