#ifndef EW_RUNTIME_BACKENDS_CPU_NAME_H
#define EW_RUNTIME_BACKENDS_CPU_NAME_H

#include <stddef.h>

void ew_cpu_name(char *name, size_t size);

#endif
