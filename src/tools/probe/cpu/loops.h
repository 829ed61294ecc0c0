/* The loops whose peak rates are timed, for each instruction set. */
#ifndef EW_TOOLS_PROBE_CPU_LOOPS_H
#define EW_TOOLS_PROBE_CPU_LOOPS_H

#include <stddef.h>

#include "runtime/backends/cpu/per_isa.h"

enum { EW_READ_BLOCK = 512 };

/* Does its work on `bytes` from `start`, or `bytes` times, and returns the bytes read or the
 * operations done. `bytes` and the address are multiples of EW_READ_BLOCK. */
typedef double ew_memory_loop(const char *start, size_t bytes);

typedef struct ew_loops {
    ew_memory_loop *read;
    ew_memory_loop *single_fma, *double_fma; /* NULL without such an instruction */
} ew_loops;

extern const ew_loops EW_FOR_EVERY_ISA(ew_loops);

#endif
