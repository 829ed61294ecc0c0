#ifndef EW_OPTIMIZE_OBJECTIVES_SOURCE_COMPILER_H
#define EW_OPTIMIZE_OBJECTIVES_SOURCE_COMPILER_H

#include "evowatt/status.h"

/* Compiles C text with the machine's compiler, and loads it; dlclose unloads it. EW_BAD_INPUT
 * carries the compiler's errors. */
ew_status ew_compile_and_load(const char *text, void **library, ew_error *error);

#endif
