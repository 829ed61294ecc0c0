#ifndef EW_SELECT_MODELS_NEAREST_H
#define EW_SELECT_MODELS_NEAREST_H

#include "select/maths/matrix.h"

/* Rows as points: a column for each dimension. */
typedef struct ew_points {
    ew_columns columns;
    uint32_t count;
} ew_points;

/* A design's rows, without its constant column. */
static inline ew_points ew_points_of(ew_columns design, uint32_t rows) {
    return (ew_points){ew_columns_from(design, 1, design.count - 1), rows};
}

/* Is told a query's nearest references. Their `targets` are places among the references. Calls
 * for different queries may run at once. */
typedef void ew_nearest_reader(const void *context, size_t query, const ew_nearest *nearest);

/* Of references at equal distance, the earlier is the nearer. Returns false without memory. */
bool ew_find_nearest(const ew_kernels *kernels, ew_points references, ew_points queries,
                     uint32_t neighbours, ew_nearest_reader *read, const void *context);

#endif
