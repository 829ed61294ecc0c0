/* The loads and timers that differ between the languages. Only CUDA has a cycle counter. */
#ifndef EW_KERNELS_PROBE_LOADS_H
#define EW_KERNELS_PROBE_LOADS_H

#include "kernels/portable.h"

#if defined(__CUDA_ARCH__)
enum { EW_COUNTER = 1 };

/* A store that took a line of the first cache would disturb the walk. */
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1104
#define EW_STORE_PAST "st.global.L1::no_allocate.u32"
#else
#define EW_STORE_PAST "st.global.cg.u32"
#endif

EW_INLINE ew_u32 ew_cycles(void) {
    ew_u32 cycles;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles)::"memory");
    return cycles;
}

EW_INLINE ew_u32 ew_load(const ew_u32 *place) {
    ew_u32 word;
    asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(word) : "l"(place) : "memory");
    return word;
}

EW_INLINE void ew_store(ew_u32 *place, ew_u32 word) {
    asm volatile(EW_STORE_PAST " [%0], %1;" ::"l"(place), "r"(word) : "memory");
}

EW_INLINE ew_u32 ew_load_quad(const ew_u32 *place, bool skips_first_cache) {
    uint4 quad = skips_first_cache ? __ldcg((const uint4 *)place) : __ldca((const uint4 *)place);
    return quad.x ^ quad.y ^ quad.z ^ quad.w;
}
#else
enum { EW_COUNTER = 0 };

EW_INLINE ew_u32 ew_cycles(void) {
    return 0;
}

EW_INLINE ew_u32 ew_load(const EW_GLOBAL ew_u32 *place) {
    return *place;
}

EW_INLINE void ew_store(EW_GLOBAL ew_u32 *place, ew_u32 word) {
    *place = word;
}

#if !defined(__OPENCL_VERSION__)
EW_INLINE ew_u32 ew_load_quad(const ew_u32 *place, bool skips_first_cache) {
    return place[0] ^ place[1] ^ place[2] ^ place[3];
}
#endif
#endif

#if defined(__OPENCL_VERSION__)
/* A driver for the CPU runs a thread's loop as it stands, so the vectors are written out. */
typedef uint4 ew_quad;
typedef float8 ew_singles;
#define ew_load_quad(place, skips_first_cache) (*(const __global uint4 *)(place))
#define ew_fold_quad(quad) ((quad).x ^ (quad).y ^ (quad).z ^ (quad).w)
#define ew_is_zero(vector) any((vector) == 0)
#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define EW_DOUBLES double4
#endif
#else
typedef ew_u32 ew_quad;
typedef float ew_singles;
#define ew_fold_quad(quad) (quad)
#define ew_is_zero(number) ((number) == 0)
#define EW_DOUBLES double
#endif

#endif
