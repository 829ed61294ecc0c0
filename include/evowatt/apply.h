/* Predicts new rows with a panel, scaling and model that a selection froze. */
#ifndef EVOWATT_APPLY_H
#define EVOWATT_APPLY_H

#include "evowatt/runtime.h"
#include "evowatt/scores.h"
#include "evowatt/table.h"

#ifdef __cplusplus
extern "C" {
#endif

EW_API const char *ew_model_kind_name(ew_model_kind kind);
EW_API ew_status ew_model_kind_from_name(const char *name, ew_model_kind *kind, ew_error *error);

/* Bytes that may be stored or sent to any machine; they carry a format version and a checksum.
 * They hold no training row, unless the selection's model was k-NN, which needs the rows' targets
 * and their values of the selected features. */
typedef struct ew_frozen {
    const void *bytes;
    size_t size;
} ew_frozen;

typedef struct ew_predictions {
    ew_model_kind model;
    size_t rows;
    const double *values; /* one a row: a class code of the training table, or a number */
    uint32_t classes;     /* of the training table */
    /* [row * classes + class], or NULL. For k-NN they are shares of the vote. */
    const float *probabilities;

    size_t scored_rows; /* those with a target; without any, the rest is NaN or empty */
    ew_scores scores;
    ew_class_report report;
} ew_predictions;

/* `table` holds just the selected features, ascending, and the training table's confounders.
 * - Categories and classes have the training table's codes. A greater code is one that it lacked:
 *   such a category is equally far from all, such a site gets the average correction, and such a
 *   class is never predicted. `levels` is not read.
 * - The target may be NULL, or NaN in some rows. Groups only widen the intervals.
 * EW_MODEL_AUTO is the selection's model. Free the result with ew_predictions_free. */
EW_API ew_status ew_apply(ew_runtime *runtime, ew_frozen frozen, ew_model_kind model,
                          const ew_table *table, ew_predictions **prediction, ew_error *error);
EW_API void ew_predictions_free(ew_predictions *prediction);

#ifdef __cplusplus
}
#endif
#endif
