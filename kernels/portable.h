/* Lets the files in this folder compile as C, OpenCL C and CUDA, with the same bits from each.
 * Every compiler must have contraction turned off: a fused multiply-add is written EW_FMA. */
#ifndef EW_KERNELS_PORTABLE_H
#define EW_KERNELS_PORTABLE_H

#if defined(__OPENCL_VERSION__)
#pragma OPENCL FP_CONTRACT OFF
typedef uint ew_u32;
typedef ulong ew_u64;
typedef long ew_i64;
/* Without forced inlining, PoCL 3 crashes on a function that is handed shared memory. */
#define EW_INLINE static inline __attribute__((always_inline))
#define EW_FMA fma
#define EW_SQRT sqrt
#define EW_ABS fabs
#define EW_FLOAT_FROM_BITS as_float
#define EW_UNROLL _Pragma("unroll")
#define EW_KERNEL __kernel
#define EW_GLOBAL __global
#define EW_ALIGNED __attribute__((aligned(16)))
#define EW_SHARED __local
#define EW_IN_SHARED __local
#define EW_POPCOUNT popcount
#define EW_ATOMIC_MAX atomic_max
#define EW_EACH_LANE EW_UNROLL
/* It ends the arguments of a kernel that runs in passes, and names their shared memory. */
#define EW_SHARED_ARGUMENT , __local double *ew_shared
#define EW_LANE ((ew_u32)get_local_id(0))
#define EW_LANES ((ew_u32)get_local_size(0))
#define EW_GROUP ((ew_u32)get_group_id(0))
#define EW_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#elif defined(__CUDACC__)
typedef unsigned ew_u32;
typedef unsigned long long ew_u64;
typedef long long ew_i64;
#define EW_INLINE static __device__ __forceinline__
#define EW_FMA fmaf
#define EW_SQRT sqrtf
#define EW_ABS fabsf
#define EW_FLOAT_FROM_BITS __uint_as_float
#define EW_UNROLL _Pragma("unroll")
#define EW_KERNEL extern "C" __global__
#define EW_GLOBAL
#define EW_ALIGNED __align__(16)
#define EW_SHARED __shared__
#define EW_IN_SHARED
#define EW_POPCOUNT __popc
#define EW_ATOMIC_MAX atomicMax
#define EW_EACH_LANE EW_UNROLL
#define EW_SHARED_ARGUMENT
extern __shared__ double ew_shared[];
#define EW_LANE threadIdx.x
#define EW_LANES blockDim.x
#define EW_GROUP blockIdx.x
#define EW_BARRIER() __syncthreads()
#else
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
typedef uint32_t ew_u32;
typedef uint64_t ew_u64;
typedef int64_t ew_i64;
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
/* With every access checked, forced inlining makes functions that take minutes to compile. */
#define EW_INLINE static inline __attribute__((unused))
#define EW_UNROLL
#endif
#endif
#ifndef EW_INLINE
#define EW_INLINE static inline __attribute__((always_inline))
#define EW_UNROLL _Pragma("GCC unroll 5")
#endif
#define EW_FMA fmaf
#define EW_SQRT sqrtf
#define EW_ABS fabsf
#define EW_GLOBAL
/* A device unrolls such a loop into registers, and the CPU makes a vector of it. */
#define EW_EACH_LANE _Pragma("GCC unroll 1")
EW_INLINE float EW_FLOAT_FROM_BITS(ew_u32 bits) {
    union {
        ew_u32 bits;
        float value;
    } both = {bits};
    return both.value;
}
#endif

#define EW_INFINITY EW_FLOAT_FROM_BITS(0x7f800000U)

#endif
