#ifndef EW_OPTIMIZE_MAPPING_CHECK_H
#define EW_OPTIMIZE_MAPPING_CHECK_H

#include "runtime/evaluator.h"

/* A device's program for one placement. The caller frees it; NULL without memory. */
char *ew_search_source(const char *objective_text, int placement);

/* Builds a device context's programs, and fails unless each answers just as the CPU does. */
ew_status ew_device_context_check(ew_variant variant, ew_open_device *device, ew_error *error);

#endif
