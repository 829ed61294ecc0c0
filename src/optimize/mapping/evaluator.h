/* Work items for the dispatcher. A device gets none until it has answered just as the CPU does. */
#ifndef EW_OPTIMIZE_MAPPING_EVALUATOR_H
#define EW_OPTIMIZE_MAPPING_EVALUATOR_H

#include "optimize/mapping/device_context.h"

/* The build makes this from kernels/optimize/migration.cl. */
extern const char ew_migration_text[];

/* A device's program for one placement. The caller frees it; NULL without memory. */
char *ew_search_source(const char *objective_text, int placement);

ew_evaluator ew_device_context_evaluator(ew_device_context *context, uint64_t id, double cost);

#endif
