/* The vector operations of the kernels, on AVX2 with FMA. */
#include <immintrin.h>
#include <stdbool.h>

#include "kernels/portable.h"

typedef __m256 lanes;
typedef __m256 lanes_mask;
enum { LANES = 8, STRIP = 4, SHORT_STRIP = 4 };

#define lanes_load _mm256_loadu_ps
#define lanes_store _mm256_storeu_ps
#define lanes_splat _mm256_set1_ps
#define lanes_fma _mm256_fmadd_ps
#define lanes_min _mm256_min_ps
#define lanes_max _mm256_max_ps
#define lanes_less(a, b) _mm256_cmp_ps(a, b, _CMP_LT_OQ)
#define lanes_equal(a, b) _mm256_cmp_ps(a, b, _CMP_EQ_OQ)
#define lanes_select(mask, chosen, otherwise) _mm256_blendv_ps(otherwise, chosen, mask)
#define lanes_any(mask) (_mm256_movemask_ps(mask) != 0)

typedef __m256i pair_sums;
#define PAIRS_TARGET
#define pairs_zero _mm256_setzero_si256
#define pairs_load(pairs) _mm256_loadu_si256((const __m256i *)(pairs))
#define pairs_splat _mm256_set1_epi32
#define pairs_add_products(sums, a, b) _mm256_add_epi32(sums, _mm256_madd_epi16(a, b))
#define pairs_to_floats _mm256_cvtepi32_ps

#define bytes_look_up(table, places)                                                               \
    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table))),    \
                        (__m256i)(places))
#define bytes_min(a, b) _mm256_min_epu8((__m256i)(a), (__m256i)(b))
#define bytes_max(a, b) _mm256_max_epu8((__m256i)(a), (__m256i)(b))
#define words_max(a, b) _mm256_max_epu16((__m256i)(a), (__m256i)(b))

EW_INLINE void lanes_transpose(lanes *rows) {
    lanes quads[LANES];
    for (int i = 0; i < LANES; i += 4) {
        lanes low_top = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
        lanes high_top = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
        lanes low_bottom = _mm256_unpacklo_ps(rows[i + 2], rows[i + 3]);
        lanes high_bottom = _mm256_unpackhi_ps(rows[i + 2], rows[i + 3]);
        quads[i] = _mm256_shuffle_ps(low_top, low_bottom, 0x44);
        quads[i + 1] = _mm256_shuffle_ps(low_top, low_bottom, 0xEE);
        quads[i + 2] = _mm256_shuffle_ps(high_top, high_bottom, 0x44);
        quads[i + 3] = _mm256_shuffle_ps(high_top, high_bottom, 0xEE);
    }
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}

/* The tree of ew_sum_lanes. */
EW_INLINE float lanes_sum_tile(const lanes *parts) {
    __m256 halves = parts[0] + parts[1];
    __m128 quarters = _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
    __m128 pairs = quarters + _mm_movehl_ps(quarters, quarters);
    return pairs[0] + pairs[1];
}
