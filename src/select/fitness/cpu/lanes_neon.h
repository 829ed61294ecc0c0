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
