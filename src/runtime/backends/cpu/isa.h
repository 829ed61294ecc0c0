#ifndef EW_RUNTIME_BACKENDS_CPU_ISA_H
#define EW_RUNTIME_BACKENDS_CPU_ISA_H

#include "evowatt/status.h"

/* From slowest to fastest. */
typedef enum ew_isa { EW_ISA_PLAIN, EW_ISA_NEON, EW_ISA_AVX2, EW_ISA_AVX512, EW_ISA_COUNT } ew_isa;

const char *ew_isa_name(ew_isa isa);

/* NULL or "auto" gives the fastest that this processor and its kernel support. */
ew_status ew_isa_choose(const char *name, ew_isa *isa, ew_error *error);

#endif
