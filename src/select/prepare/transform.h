/* What is done to each row before any column is scaled. A row's result depends on no other row, so
 * one pass serves all folds, and a new row is treated as the training rows were. */
#ifndef EW_SELECT_PREPARE_TRANSFORM_H
#define EW_SELECT_PREPARE_TRANSFORM_H

#include "select/problem.h"

/* The floors of EW_TRANSFORM_CPM. Nearly every training row had a count in a common column. */
enum { EW_RARE_COUNT = 1, EW_COMMON_COUNT = 2 };

typedef struct ew_transformation {
    uint32_t kind; /* an ew_transform, and never EW_TRANSFORM_AUTO */
    /* NULL for no transform, or one a feature: 0 if it is left alone. Under EW_TRANSFORM_LOG it is
     * the least value that has a logarithm of its own. */
    float *floors;
    /* The rest is of EW_TRANSFORM_CPM. */
    double prior;                   /* in counts per million; it is added before the logarithm */
    double most_depth;              /* 0, or the total to which deeper rows are thinned */
    uint32_t whole, gaps_are_zeros; /* 0 or 1: the table had no estimated counts, and no zeros */
} ew_transformation;

/* Its array lives in the arena. */
ew_status ew_settle_transformation(const ew_table *table, const ew_select_options *options,
                                   ew_arena *arena, ew_transformation *transformation,
                                   ew_error *error);

static inline bool ew_transforms(const ew_transformation *transformation, size_t feature) {
    return transformation->floors && transformation->floors[feature] > 0;
}

/* Whether a feature's result depends on the row's other features. */
static inline bool ew_needs_whole_rows(const ew_transformation *transformation) {
    return transformation->kind != EW_TRANSFORM_NONE && transformation->kind != EW_TRANSFORM_LOG;
}

/* Writes the listed features column by column; a list without `features` means the first `count`.
 * Returns false without memory. */
bool ew_transform_features(const ew_transformation *transformation, const ew_table *table,
                           ew_feature_list list, float *values);

/* All features. The logarithms keep a sparse table sparse. The result borrows from the table and
 * the arena. */
ew_status ew_transform_table(const ew_transformation *transformation, const ew_table *table,
                             ew_arena *arena, ew_table *result, ew_error *error);

#endif
