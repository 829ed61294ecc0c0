/* Double precision in C, OpenCL C and CUDA: the operations that all of them round exactly. */
#ifndef EW_KERNELS_OPTIMIZE_DOUBLES_H
#define EW_KERNELS_OPTIMIZE_DOUBLES_H

#include "kernels/portable.h"

#if defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define EW_ON_DEVICE 1
#define ew_bits64 as_ulong
#define ew_from_bits64 as_double
#elif defined(__CUDACC__)
#define EW_ON_DEVICE 1
#define ew_bits64(value) ((ew_u64)__double_as_longlong(value))
#define ew_from_bits64(bits) __longlong_as_double((ew_i64)(bits))
#else
#define EW_ON_DEVICE 0
typedef union ew_both64 {
    ew_u64 bits;
    double value;
} ew_both64;
#define ew_bits64(number) ((ew_both64){.value = (number)}.bits)
#define ew_from_bits64(word) ((ew_both64){.bits = (word)}.value)
#endif

#define ew_fma64(a, b, c) fma((double)(a), (double)(b), (double)(c))
#define ew_sqrt64(value) sqrt((double)(value))
#define EW_INFINITY64 ew_from_bits64((ew_u64)0x7ff << 52)
#define EW_NAN64 ew_from_bits64((ew_u64)0xfff << 51)

/* Unlike fmin and fmax, these have one answer for zeros of either sign, and keep a NaN in `a`. */
EW_INLINE double ew_least64(double a, double b) {
    return b < a ? b : a;
}

EW_INLINE double ew_greatest64(double a, double b) {
    return b > a ? b : a;
}

EW_INLINE double ew_clamp64(double value, double low, double high) {
    return ew_least64(ew_greatest64(value, low), high);
}

EW_INLINE double ew_square64(double value) {
    return value * value;
}

#endif
