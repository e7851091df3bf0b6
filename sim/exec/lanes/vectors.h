/* What compilers do not find for themselves: the moves between a lane_mask and the lanes that it stands for.
 */
#ifndef SIM_EXEC_LANES_VECTORS_H
#define SIM_EXEC_LANES_VECTORS_H

#include "ir/instruction.h"

/* VARIANT gives a name that every build of this folder exports its suffix. */
#if defined LANES_AVX512
#include <immintrin.h>
#define VARIANT(name) name##_avx512
enum { VECTOR_BYTES = 64 };
#elif defined LANES_AVX2
#include <immintrin.h>
#define VARIANT(name) name##_avx2
enum { VECTOR_BYTES = 32 };
#else
#define VARIANT(name) name##_portable
enum { VECTOR_BYTES = 16 };
#endif

typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
typedef float f32;
typedef double f64;

enum { VECTOR_WORDS = VECTOR_BYTES / sizeof(u32) };
typedef u32 word_vector __attribute__((vector_size(VECTOR_BYTES), aligned(1)));

#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define EACH_LANE _Pragma("omp simd") for (unsigned lane = 0; lane < WARP_LANES; lane++)
#define EACH_VECTOR(first, lanes)                                                                            \
    _Pragma("GCC unroll 16") for (unsigned(first) = 0; (first) < WARP_LANES; (first) += (lanes))

#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
#define LANE_BITS                                                                                            \
    {                                                                                                        \
        FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),               \
            FOUR_BITS(24), FOUR_BITS(28)                                                                     \
    }
static const lane_mask lane_bit[WARP_LANES] = LANE_BITS;
static const u64 wide_lane_bit[WARP_LANES] = LANE_BITS;

/* The lanes whose top bit is set. */
ALWAYS_INLINE lane_mask signs_32(const u32 *values) {
    lane_mask signs = 0;
#if defined LANES_AVX512
    signs = _mm512_kunpackw(_mm512_movepi32_mask(_mm512_loadu_si512(values + 16)),
                            _mm512_movepi32_mask(_mm512_loadu_si512(values)));
#elif defined LANES_AVX2
    EACH_VECTOR (first, 8)
        signs |= (lane_mask)_mm256_movemask_ps(_mm256_loadu_ps((const f32 *)values + first)) << first;
#else
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        signs |= lane_bit[lane] & (lane_mask)((s32)values[lane] >> 31);
#endif
    return signs;
}

ALWAYS_INLINE lane_mask signs_64(const u64 *values) {
    lane_mask signs = 0;
#if defined LANES_AVX512
    __mmask8 parts[4];
    EACH_VECTOR (first, 8)
        parts[first / 8] = _mm512_movepi64_mask(_mm512_loadu_si512(values + first));
    signs = _mm512_kunpackw(_mm512_kunpackb(parts[3], parts[2]), _mm512_kunpackb(parts[1], parts[0]));
#elif defined LANES_AVX2
    EACH_VECTOR (first, 4)
        signs |= (lane_mask)_mm256_movemask_pd(_mm256_loadu_pd((const f64 *)values + first)) << first;
#else
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        signs |= lane_bit[lane] & (lane_mask)((s64)values[lane] >> 63);
#endif
    return signs;
}

/* `dest` may be either source. */
ALWAYS_INLINE void choose_32(u32 *dest, const u32 *if_set, const u32 *if_clear, lane_mask chosen) {
#ifdef LANES_AVX512
    EACH_VECTOR (first, 16)
        _mm512_storeu_si512(dest + first, _mm512_mask_blend_epi32((__mmask16)(chosen >> first),
                                                                  _mm512_loadu_si512(if_clear + first),
                                                                  _mm512_loadu_si512(if_set + first)));
#else
    EACH_LANE {
        u32 a = if_set[lane], b = if_clear[lane];
        dest[lane] = chosen & lane_bit[lane] ? a : b;
    }
#endif
}

/* A vector of bits as wide as the values saves widening each comparison. */
ALWAYS_INLINE void choose_64(u64 *dest, const u64 *if_set, const u64 *if_clear, u64 chosen) {
#ifdef LANES_AVX512
    EACH_VECTOR (first, 8)
        _mm512_storeu_si512(dest + first, _mm512_mask_blend_epi64((__mmask8)(chosen >> first),
                                                                  _mm512_loadu_si512(if_clear + first),
                                                                  _mm512_loadu_si512(if_set + first)));
#else
    EACH_LANE {
        u64 a = if_set[lane], b = if_clear[lane];
        dest[lane] = chosen & wide_lane_bit[lane] ? a : b;
    }
#endif
}

/* Gives each lane the value of the lane that `sources` names. */
ALWAYS_INLINE void permute_lanes(u32 *restrict dest, const u32 *values, const u32 *sources) {
#ifdef LANES_AVX512
    EACH_VECTOR (first, 16)
        _mm512_storeu_si512(dest + first, _mm512_permutex2var_epi32(_mm512_loadu_si512(values),
                                                                    _mm512_loadu_si512(sources + first),
                                                                    _mm512_loadu_si512(values + 16)));
#elif defined LANES_AVX2
    EACH_VECTOR (first, 8) {
        __m256i wanted = _mm256_loadu_si256((const __m256i *)(sources + first));
        __m256 eights[4], is_odd = (__m256)_mm256_slli_epi32(wanted, 28);
        EACH_VECTOR (from, 8)
            eights[from / 8] = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const f32 *)values + from), wanted);
        _mm256_storeu_ps((f32 *)dest + first, _mm256_blendv_ps(_mm256_blendv_ps(eights[0], eights[1], is_odd),
                                                               _mm256_blendv_ps(eights[2], eights[3], is_odd),
                                                               (__m256)_mm256_slli_epi32(wanted, 27)));
    }
#else
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        dest[lane] = values[sources[lane]];
#endif
}

/* Copies the results of `lanes`, each of 4 or 8 bytes, to a register. */
ALWAYS_INLINE void keep_lanes(void *dest, const void *results, size_t lane_bytes, lane_mask lanes) {
    if (lanes == ALL_LANES) {
        EACH_VECTOR (first, VECTOR_BYTES / (unsigned)lane_bytes)
            *(word_vector *)((char *)dest + first * lane_bytes) =
                *(const word_vector *)((const char *)results + first * lane_bytes);
    } else if (lane_bytes == sizeof(u32)) {
        choose_32(dest, results, dest, lanes);
    } else {
        choose_64(dest, results, dest, lanes);
    }
}

ALWAYS_INLINE void keep_predicate(lane_mask *dest, lane_mask results, lane_mask lanes) {
    *dest = (*dest & ~lanes) | (results & lanes);
}

#endif
