/* The text of loops.h. */
#include "tools/probe/cpu/loops.h"

#if defined(EW_PLAIN)
#define VECTOR_BYTES 16
#elif defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define SINGLE_FMA _mm512_fmadd_ps
#define DOUBLE_FMA _mm512_fmadd_pd
#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define SINGLE_FMA _mm256_fmadd_ps
#define DOUBLE_FMA _mm256_fmadd_pd
#else
#include <arm_neon.h>
#define VECTOR_BYTES 16
#define SINGLE_FMA(a, b, c) vfmaq_f32(c, a, b)
#define DOUBLE_FMA(a, b, c) vfmaq_f64(c, a, b)
#endif

typedef float singles __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));

static double read_bytes(const char *start, size_t bytes) {
    for (const char *block = start; block < start + bytes; block += EW_READ_BLOCK) {
#pragma GCC unroll 32
        for (size_t i = 0; i < EW_READ_BLOCK / VECTOR_BYTES; i++)
            (void)((const volatile singles *)block)[i];
    }
    return (double)bytes;
}

#ifdef SINGLE_FMA
/* Enough independent sums to fill the pipelines: ARM's cores have up to four, and 32 registers. */
#ifdef __aarch64__
enum { CHAINS = 24 };
#else
enum { CHAINS = 12 };
#endif

#define DEFINE_FMA_LOOP(name, type, fma)                                                           \
    static double name(const char *start, size_t rounds) {                                         \
        (void)start;                                                                               \
        volatile type opaque = (type){0} + 1;                                                      \
        type sums[CHAINS], factor = opaque;                                                        \
        _Pragma("GCC unroll 24") for (int chain = 0; chain < CHAINS; chain++) sums[chain] =        \
            opaque;                                                                                \
        for (size_t round = 0; round < rounds; round++)                                            \
            _Pragma("GCC unroll 24") for (int chain = 0; chain < CHAINS; chain++) sums[chain] =    \
                fma(factor, factor, sums[chain]);                                                  \
        _Pragma("GCC unroll 24") for (int chain = 0; chain < CHAINS; chain++) opaque =             \
            sums[chain];                                                                           \
        return (double)rounds * CHAINS * VECTOR_BYTES / sizeof factor[0];                          \
    }

DEFINE_FMA_LOOP(single_fma, singles, SINGLE_FMA)
DEFINE_FMA_LOOP(double_fma, doubles, DOUBLE_FMA)

const ew_loops EW_FOR_THIS_ISA(ew_loops) = {read_bytes, single_fma, double_fma};
#else
const ew_loops EW_FOR_THIS_ISA(ew_loops) = {.read = read_bytes};
#endif
