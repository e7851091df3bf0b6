/* Loads and stores of a word in every lane. Most runs of eight lanes are at one address or at neighbouring
 * ones. */
#include "exec/lanes/lanewise.h"

#ifdef LANES_AVX2
#include <immintrin.h>
#endif

enum { RUN_LANES = 8 };
typedef u32 lane_run __attribute__((vector_size(RUN_LANES * sizeof(u32)), aligned(1)));

/* Whether a run's addresses go up by this much a lane. */
static inline bool has_step(const u32 *low, u32 step_bytes) {
    lane_run off = *(const lane_run *)low - (low[0] + (lane_run){0, 1, 2, 3, 4, 5, 6, 7} * step_bytes);
#ifdef LANES_AVX2
    return _mm256_testz_si256((__m256i)off, (__m256i)off);
#else
    return !(off[1] | off[2] | off[3] | off[4] | off[5] | off[6] | off[7]);
#endif
}

void VARIANT(load_words)(u32 *dest, const uint8_t *memory, const u32 *low, u32 offset_mask) {
    for (const u32 *end = dest + WARP_LANES; dest < end; dest += RUN_LANES, low += RUN_LANES) {
        const uint8_t *first = memory + (low[0] & offset_mask);
        if (has_step(low, sizeof *dest))
            *(lane_run *)dest = *(const lane_run *)first;
        else if (has_step(low, 0))
            *(lane_run *)dest = (lane_run){0} + *(const u32 *)first;
        else
            for (unsigned lane = 0; lane < RUN_LANES; lane++)
                memcpy(&dest[lane], memory + (low[lane] & offset_mask), sizeof *dest);
    }
}

void VARIANT(store_words)(const u32 *values, uint8_t *memory, const u32 *low, u32 offset_mask) {
    for (const u32 *end = values + WARP_LANES; values < end; values += RUN_LANES, low += RUN_LANES) {
        if (has_step(low, sizeof *values))
            *(lane_run *)(memory + (low[0] & offset_mask)) = *(const lane_run *)values;
        else
            for (unsigned lane = 0; lane < RUN_LANES; lane++)
                memcpy(memory + (low[lane] & offset_mask), &values[lane], sizeof *values);
    }
}
