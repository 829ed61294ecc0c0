/* A few evenly spaced columns of some rows, z-scored: enough to tell which rows are alike. */
#ifndef EW_SELECT_ROWS_SKETCH_H
#define EW_SELECT_ROWS_SKETCH_H

#include "select/maths/matrix.h"
#include "select/problem.h"

/* A sketch's distances take a float for each two rows. */
enum { EW_MOST_SKETCHED_ROWS = 1024 };

/* Lists up to `most` numeric features. They are NULL without memory. */
ew_feature_list ew_sketched_features(const ew_table *table, size_t most, ew_arena *arena);

/* Leaves out the features that are constant in these rows. The values are NULL without memory. */
ew_columns ew_sketch(const ew_kernels *kernels, const ew_table *table, ew_feature_list list,
                     ew_row_list rows, ew_arena *arena);

/* Squared distances, as [row * sketch.stride + other]. NULL without memory. */
float *ew_sketch_distances(const ew_kernels *kernels, ew_columns sketch, ew_arena *arena);

#endif
