/* What this process may use: the machine's size, cut down by affinity, cgroups and rlimits. */
#ifndef EW_BASE_LIMITS_H
#define EW_BASE_LIMITS_H

#include <stddef.h>

/* At least 1. */
int ew_allowed_threads(void);

/* Bytes. Checking this first turns a kill by the kernel into a message. */
size_t ew_allowed_memory(void);

#endif
