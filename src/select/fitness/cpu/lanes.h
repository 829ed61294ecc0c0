/* The vector operations for the instruction set that this file is compiled for. */
#ifndef EW_SELECT_FITNESS_CPU_LANES_H
#define EW_SELECT_FITNESS_CPU_LANES_H

#if defined(__AVX512F__)
#include "select/fitness/cpu/lanes_avx512.h"
#define LANES_KERNELS ew_avx512_kernels
#elif defined(__AVX2__)
#include "select/fitness/cpu/lanes_avx2.h"
#define LANES_KERNELS ew_avx2_kernels
#else
#include "select/fitness/cpu/lanes_neon.h"
#define LANES_KERNELS ew_neon_kernels
#endif

/* A sanitizer checks each copy of an unrolled access, which takes most of a minute to compile. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define EW_WHOLE_TILE _Pragma("nounroll")
#endif
#endif
#ifndef EW_WHOLE_TILE
#define EW_WHOLE_TILE _Pragma("GCC unroll 16")
#endif

#endif
