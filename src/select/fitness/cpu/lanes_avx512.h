/* The vector operations of the kernels, on AVX-512. */
#include <immintrin.h>
#include <stdbool.h>

#include "kernels/portable.h"

typedef __m512 lanes;
typedef __mmask16 lanes_mask;
/* STRIP is how many reference rows keep their running sums in registers at once. */
enum { LANES = 16, STRIP = 16, SHORT_STRIP = 4 };

#define lanes_load _mm512_loadu_ps
#define lanes_store _mm512_storeu_ps
#define lanes_splat _mm512_set1_ps
#define lanes_fma _mm512_fmadd_ps
#define lanes_min _mm512_min_ps
#define lanes_max _mm512_max_ps
#define lanes_less(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define lanes_equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ)
#define lanes_select(mask, chosen, otherwise) _mm512_mask_blend_ps(mask, otherwise, chosen)
#define lanes_any(mask) ((mask) != 0)

/* As an __m512i, which has wider lanes, GCC would copy each sum twice a step. */
typedef int32_t pair_sums __attribute__((vector_size(64)));
#define PAIRS_TARGET __attribute__((target("avx512vnni"), noinline))
#define pairs_zero() ((pair_sums){0})
#define pairs_load _mm512_loadu_si512
#define pairs_splat _mm512_set1_epi32
#define pairs_add_products(sums, a, b) ((pair_sums)_mm512_dpwssd_epi32((__m512i)(sums), a, b))
#define pairs_to_floats(sums) _mm512_cvtepi32_ps((__m512i)(sums))

#define bytes_look_up(table, places)                                                               \
    _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(table))),         \
                        (__m512i)(places))
#define bytes_min(a, b) _mm512_min_epu8((__m512i)(a), (__m512i)(b))
#define bytes_max(a, b) _mm512_max_epu8((__m512i)(a), (__m512i)(b))
#define words_max(a, b) _mm512_max_epu16((__m512i)(a), (__m512i)(b))

EW_INLINE void lanes_transpose(lanes *rows) {
    lanes pairs[LANES];
    for (int i = 0; i < LANES; i += 2) {
        pairs[i] = _mm512_unpacklo_ps(rows[i], rows[i + 1]);
        pairs[i + 1] = _mm512_unpackhi_ps(rows[i], rows[i + 1]);
    }
    for (int i = 0; i < LANES; i += 4) {
        rows[i] = _mm512_shuffle_ps(pairs[i], pairs[i + 2], 0x44);
        rows[i + 1] = _mm512_shuffle_ps(pairs[i], pairs[i + 2], 0xEE);
        rows[i + 2] = _mm512_shuffle_ps(pairs[i + 1], pairs[i + 3], 0x44);
        rows[i + 3] = _mm512_shuffle_ps(pairs[i + 1], pairs[i + 3], 0xEE);
    }
    for (int i = 0; i < 4; i++) {
        lanes even_top = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0x88);
        lanes odd_top = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0xDD);
        lanes even_bottom = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0x88);
        lanes odd_bottom = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0xDD);
        rows[i] = _mm512_shuffle_f32x4(even_top, even_bottom, 0x88);
        rows[i + 4] = _mm512_shuffle_f32x4(odd_top, odd_bottom, 0x88);
        rows[i + 8] = _mm512_shuffle_f32x4(even_top, even_bottom, 0xDD);
        rows[i + 12] = _mm512_shuffle_f32x4(odd_top, odd_bottom, 0xDD);
    }
}

/* The tree of ew_sum_lanes. */
EW_INLINE float lanes_sum_tile(const lanes *parts) {
    __m256 halves = _mm512_castps512_ps256(parts[0]) + _mm512_extractf32x8_ps(parts[0], 1);
    __m128 quarters = _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
    __m128 pairs = quarters + _mm_movehl_ps(quarters, quarters);
    return pairs[0] + pairs[1];
}
