/* One text, compiled for each instruction set. A vector*.c file includes it, and so does a plain
 * one that defines EW_PLAIN first. */
#ifndef EW_RUNTIME_BACKENDS_CPU_PER_ISA_H
#define EW_RUNTIME_BACKENDS_CPU_PER_ISA_H

#include "runtime/backends/cpu/isa.h"

#if defined(EW_PLAIN)
#define EW_FOR_THIS_ISA(name) name##_plain
#elif defined(__AVX512F__)
#define EW_FOR_THIS_ISA(name) name##_avx512
#elif defined(__AVX2__)
#define EW_FOR_THIS_ISA(name) name##_avx2
#else
#define EW_FOR_THIS_ISA(name) name##_neon
#endif

#define EW_FOR_EVERY_ISA(name) name##_plain, name##_neon, name##_avx2, name##_avx512

/* The address of the version for an instruction set. */
#if defined(__x86_64__)
#define EW_FOR_ISA(name, isa)                                                                      \
    ((isa) == EW_ISA_AVX512 ? &name##_avx512 : (isa) == EW_ISA_AVX2 ? &name##_avx2 : &name##_plain)
#elif defined(__aarch64__)
#define EW_FOR_ISA(name, isa) ((isa) == EW_ISA_NEON ? &name##_neon : &name##_plain)
#else
#define EW_FOR_ISA(name, isa) ((void)(isa), &name##_plain)
#endif

#endif
