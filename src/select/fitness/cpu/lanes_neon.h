/* The vector operations of the kernels, on 64-bit Arm. */
#include <arm_neon.h>
#include <stdbool.h>

#include "kernels/portable.h"

typedef float32x4_t lanes;
typedef uint32x4_t lanes_mask;
enum { LANES = 4, STRIP = 4, SHORT_STRIP = 4 };

#define lanes_load vld1q_f32
#define lanes_store vst1q_f32
#define lanes_splat vdupq_n_f32
#define lanes_fma(a, b, sum) vfmaq_f32(sum, a, b)
#define lanes_min vminq_f32
#define lanes_max vmaxq_f32
#define lanes_less vcltq_f32
#define lanes_equal vceqq_f32
#define lanes_select vbslq_f32
#define lanes_any(mask) (vmaxvq_u32(mask) != 0)

typedef int32x4_t pair_sums;
#define PAIRS_TARGET
#define pairs_zero() vdupq_n_s32(0)
#define pairs_load(pairs) vld1q_s16((const int16_t *)(pairs))
#define pairs_splat(both) vreinterpretq_s16_s32(vdupq_n_s32(both))
#define pairs_to_floats vcvtq_f32_s32

#define bytes_look_up(table, places) vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)(places))
#define bytes_min(a, b) vminq_u8((uint8x16_t)(a), (uint8x16_t)(b))
#define bytes_max(a, b) vmaxq_u8((uint8x16_t)(a), (uint8x16_t)(b))
#define words_max(a, b) vmaxq_u16((uint16x8_t)(a), (uint16x8_t)(b))

EW_INLINE pair_sums pairs_add_products(pair_sums sums, int16x8_t a, int16x8_t b) {
    return sums + vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

EW_INLINE void lanes_transpose(lanes *rows) {
    lanes low_even = vzip1q_f32(rows[0], rows[2]);
    lanes high_even = vzip2q_f32(rows[0], rows[2]);
    lanes low_odd = vzip1q_f32(rows[1], rows[3]);
    lanes high_odd = vzip2q_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(low_even, low_odd);
    rows[1] = vzip2q_f32(low_even, low_odd);
    rows[2] = vzip1q_f32(high_even, high_odd);
    rows[3] = vzip2q_f32(high_even, high_odd);
}

/* The tree of ew_sum_lanes. */
EW_INLINE float lanes_sum_tile(const lanes *parts) {
    lanes quarters = (parts[0] + parts[2]) + (parts[1] + parts[3]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}
