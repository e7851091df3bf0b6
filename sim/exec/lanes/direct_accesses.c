/* The short way to memory. If all lanes of an access are aligned and within one span, nothing can fault or
 * warn, and the access needs no splitting into lines. Timed kernels take it only to shared memory. */
#include "exec/access.h"
#include "exec/lanes/banks.h"
#include "exec/lanes/loads_and_stores.h"

/* These put each lane's place in the span into `offsets`, and return the lanes that are not in it. */
ALWAYS_INLINE lane_mask place_narrow(u32 *offsets, const u32 *bases, u32 shift, u32 last, u32 low_bits) {
    u32 strays[WARP_LANES];
    EACH_LANE {
        u32 offset = offsets[lane] = bases[lane] + shift;
        strays[lane] = offset | (last - offset) | -(offset & low_bits);
    }
    return signs_32(strays);
}

ALWAYS_INLINE lane_mask place_wide(u32 *offsets, const u64 *bases, u64 shift, u32 last, u32 low_bits) {
    u32 strays[WARP_LANES];
    EACH_LANE {
        u32 offset = offsets[lane] = (u32)(bases[lane] + shift), high = (u32)((bases[lane] + shift) >> 32);
        strays[lane] = offset | (last - offset) | high | -(high | (offset & low_bits));
    }
    return signs_32(strays);
}

/* Whether all of `lanes` are in the span. */
ALWAYS_INLINE bool place_in_span(warp_state *warp, const decoded_step *current, const memory_span *span,
                                 u32 bytes, lane_mask lanes, u32 *offsets) {
    const ir_instruction *access = current->instruction;
    const void *bases = step_place(warp, current, STEP_A);
    u64 shift = (u64)access->offset_bytes - span->address;
    u32 last = span->bytes - bytes;
    lane_mask strays = access->has_wide_address ? place_wide(offsets, bases, shift, last, bytes - 1)
                                                : place_narrow(offsets, bases, (u32)shift, last, bytes - 1);
    warp_note_polling(warp, access);
    return !(strays & lanes);
}

/* The bytes that `offsets` count from, or NULL. */
ALWAYS_INLINE uint8_t *locate(warp_state *warp, const decoded_step *current, u32 bytes, lane_mask lanes,
                              u32 *offsets) {
    const memory_span *span = &warp->block->spans[current->access_index];
    if (!place_in_span(warp, current, span, bytes, lanes, offsets))
        return NULL;
    if (span->space == SPACE_LOCAL) {
        EACH_LANE {
            offsets[lane] = local_offset(lane, offsets[lane]);
        }
        return warp->local;
    }
    return span->space == SPACE_SHARED ? warp->block->shared : span->on_host;
}

static bool load_word(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    u32 offsets[WARP_LANES];
    const uint8_t *memory = locate(warp, current, WORD_BYTES, lanes, offsets);
    if (!memory)
        return false;
    fill_idle_lanes(offsets, lanes);
    load_words(warp, current->instruction, 1, memory, offsets, lanes);
    return true;
}

static bool load(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    u32 offsets[WARP_LANES];
    const uint8_t *memory = locate(warp, current, access_bytes(current->instruction), lanes, offsets);
    if (!memory)
        return false;
    fill_idle_lanes(offsets, lanes);
    VARIANT(load_any)(warp, current->instruction, memory, offsets, lanes);
    return true;
}

static bool store_word(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    u32 offsets[WARP_LANES];
    uint8_t *memory = locate(warp, current, WORD_BYTES, lanes, offsets);
    if (memory)
        write_words(step_place(warp, current, STEP_B), memory, offsets, lanes);
    return memory;
}

static bool store(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    u32 offsets[WARP_LANES];
    uint8_t *memory = locate(warp, current, access_bytes(current->instruction), lanes, offsets);
    if (memory)
        VARIANT(store_any)(warp, current->instruction, memory, offsets, lanes);
    return memory;
}

/* One that may have to wake a warp is left to the caller. */
static bool update(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    u32 offsets[WARP_LANES];
    uint8_t *memory = warp->block->suspended
                          ? NULL
                          : locate(warp, current, access_bytes(current->instruction), lanes, offsets);
    if (memory)
        atomic_in_place(warp, current->instruction, memory, offsets, lanes,
                        warp->block->spans[current->access_index].space);
    return memory;
}

step_handler VARIANT(untimed_access)(const ir_instruction *access) {
    bool is_word = plain_words(access) == 1;
    return access->kind == KIND_LOAD     ? (is_word ? load_word : load)
           : access->kind == KIND_STORE  ? (is_word ? store_word : store)
           : access->kind == KIND_ATOMIC ? update
                                         : NULL;
}

/* `words` is as plain_words gives it, or 0 to serve for any type. */
ALWAYS_INLINE bank_passes access_shared(warp_state *warp, const decoded_step *current, lane_mask lanes,
                                        bool is_load, unsigned words) {
    const ir_instruction *access = current->instruction;
    u32 offsets[WARP_LANES], bytes = words ? words * WORD_BYTES : access_bytes(access);
    if (!place_in_span(warp, current, &warp->block->shared_span, bytes, lanes, offsets))
        return (bank_passes){0};
    fill_idle_lanes(offsets, lanes);
    uint8_t *memory = warp->block->shared;
    if (is_load && words)
        load_words(warp, access, words, memory, offsets, lanes);
    else if (words)
        write_words(step_place(warp, current, STEP_B), memory, offsets, lanes);
    else if (is_load)
        VARIANT(load_any)(warp, access, memory, offsets, lanes);
    else
        VARIANT(store_any)(warp, access, memory, offsets, lanes);
    return count_passes_by_word(offsets, lanes, lanes_at_a_time(offsets, lanes, bytes, is_load));
}

#define SHARED_HANDLER(name, is_load, words)                                                                 \
    static bank_passes name(warp_state *warp, const decoded_step *current, lane_mask lanes) {                \
        return access_shared(warp, current, lanes, is_load, words);                                          \
    }
SHARED_HANDLER(load_shared_word, true, 1)
SHARED_HANDLER(load_shared_quad, true, MOST_WORDS)
SHARED_HANDLER(load_shared, true, 0)
SHARED_HANDLER(store_shared_word, false, 1)
SHARED_HANDLER(store_shared, false, 0)

shared_handler VARIANT(timed_shared_access)(const ir_instruction *access) {
    if ((access->kind != KIND_LOAD && access->kind != KIND_STORE) || access->space != SPACE_SHARED)
        return NULL;
    unsigned words = plain_words(access);
    if (access->kind == KIND_STORE)
        return words == 1 ? store_shared_word : store_shared;
    return words == 1 ? load_shared_word : words == MOST_WORDS ? load_shared_quad : load_shared;
}
