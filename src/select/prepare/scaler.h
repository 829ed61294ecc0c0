/* All that is done to a table's columns before a model sees them: adjusting for confounders,
 * fencing, z-scoring and filling. It is fitted on training rows, and serves any rows. */
#ifndef EW_SELECT_PREPARE_SCALER_H
#define EW_SELECT_PREPARE_SCALER_H

#include "select/prepare/adjustment.h"

typedef struct ew_scaler {
    const ew_table *table;
    const ew_kernels *kernels; /* after a fit, with its runtime */
    uint64_t table_id;         /* the problem's, after a fit */
    ew_scale *scales;          /* one a feature */
    /* NULL, or one a feature: 0, or what a gap becomes if the feature's gaps go with the target. */
    float *fills;
    /* The rest is zero without confounders. */
    ew_adjustment adjustment;
    size_t *first_dimension; /* one a feature, and the end */
    float *effects;          /* dimension by dimension */
    ew_arena memory;
} ew_scaler;

/* About how much a fitted scaler holds. */
size_t ew_scaler_bytes(const ew_table *table);

/* Makes the arrays, all zero. `confounders` may be NULL. Returns false without memory. */
bool ew_scaler_init(ew_scaler *scaler, const ew_table *table, const ew_table *confounders);
void ew_scaler_free(ew_scaler *scaler);

static inline float *ew_effects_of(const ew_scaler *scaler, size_t feature, uint32_t dimension) {
    return scaler->effects +
           (scaler->first_dimension[feature] + dimension) * ew_effect_floats(&scaler->adjustment);
}

static inline bool ew_gaps_tell(const ew_scaler *scaler, size_t feature) {
    return scaler->fills && scaler->fills[feature] != 0;
}

/* Roughly, on one thread. */
#define EW_SECONDS_TO_FIT_A_VALUE 4e-9

/* Fits the listed features; a list without `features` means the first `count`. Call ew_scaler_free
 * even after a failure. */
ew_status ew_scaler_fit(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                        ew_feature_list list, ew_scaler *scaler, ew_error *error);

/* Rows are read in an order that the processor cannot foresee, so a loop over features asks for the
 * next one's column. Unless it is inlined first, GCC drops a call that only prefetches. */
EW_INLINE void ew_prefetch_feature(const ew_table *table, size_t feature) {
    enum { MOST_ROWS = 4096, ROWS_A_LINE = 16 };
    if (table->starts || table->rows > MOST_ROWS || feature >= table->features)
        return;
    for (size_t row = 0; row < table->rows; row += ROWS_A_LINE)
        __builtin_prefetch(ew_dense_values(table, feature) + row);
}

/* The same with its scale, for a loop that takes features out of order. */
EW_INLINE void ew_prefetch_scaled(const ew_scaler *scaler, size_t feature) {
    ew_prefetch_feature(scaler->table, feature);
    __builtin_prefetch(scaler->scales + feature);
}

/* The rough multiply-adds that scaling one value is worth. */
enum { EW_SCALING_COST = 16 };

void ew_scale_dimension(const ew_scaler *scaler, size_t feature, uint32_t dimension,
                        ew_row_list rows, float *scaled);

/* Writes every dimension of the listed features, `stride` floats apart. Returns their end. */
float *ew_scale_columns(const ew_scaler *scaler, ew_feature_list list, ew_row_list rows,
                        size_t stride, float *scaled);

#endif
