/* Predicts new rows with the features, scaling and model that a selection stored. */
#ifndef EVOWATT_APPLY_H
#define EVOWATT_APPLY_H

#include "evowatt/columns.h"
#include "evowatt/runtime.h"
#include "evowatt/scores.h"
#include "evowatt/table.h"

#ifdef __cplusplus
extern "C" {
#endif

EW_API const char *ew_model_kind_name(ew_model_kind kind);
EW_API ew_status ew_model_kind_from_name(const char *name, ew_model_kind *kind, ew_error *error);

/* A fitted model, as bytes that may be stored or sent to any machine; they carry a format version
 * and a checksum. They hold no training row, unless the selection's model was k-NN, which needs the
 * rows' targets and their values of the selected features. */
typedef struct ew_frozen {
    const void *bytes;
    size_t size;
} ew_frozen;

typedef struct ew_predictions {
    ew_model_kind model;
    size_t rows;
    /* One a row: a class code of the training table, a number, or for survival a risk, which is
     * higher for an earlier event. It is NaN for a row with no value in any selected feature, and
     * so are that row's probabilities. */
    const double *values;
    uint32_t classes; /* of the training table */
    /* [row * classes + class], or NULL. For k-NN they are shares of the vote. */
    const float *probabilities;

    size_t scored_rows; /* new rows with a target; without any, the next two are NaN or empty */
    ew_scores scores;
    ew_class_report report;

    size_t training_rows; /* that the selection had seen; they are predicted, and not scored */
    size_t empty_rows;    /* that have no prediction */
    size_t selected_count;
    const uint32_t *selected;          /* the selected features' indices in the table */
    ew_task task;                      /* of the model; never EW_TASK_AUTO */
    const ew_risk_groups *risk_groups; /* NULL unless survival was scored, and the risks differ */
    EW_RESERVED(8);
} ew_predictions;

typedef enum ew_units {
    EW_UNITS_CHECKED,  /* a feature on another scale than in training is refused */
    EW_UNITS_RESCALED, /* each feature gets its training mean and standard deviation */
    EW_UNITS_SAME      /* the values are taken as they are */
} ew_units;

/* All zero is the default. */
typedef struct ew_apply_options {
    ew_model_kind model;
    ew_units units;
    const char *const *names; /* NULL, or one a feature of the table, for messages */
    EW_RESERVED(8);
} ew_apply_options;

/* `table` holds just the features of ew_selection.inputs, and the training table's confounders.
 * - Categories and classes have the training table's codes. A greater code is one that it lacked:
 *   such a category is equally far from all, such a site gets the average correction, and such a
 *   class is never predicted. `levels` is not read.
 * - The target may be NULL, or NaN in some rows. Survival is scored only with `events`.
 *   Groups only widen the intervals.
 * EW_MODEL_AUTO is the selection's model. Free the result with ew_predictions_free. */
EW_API ew_status ew_apply(ew_runtime *runtime, ew_frozen frozen, ew_model_kind model,
                          const ew_table *table, ew_predictions **prediction, ew_error *error);
/* The same as ew_apply, with options. */
EW_API ew_status ew_apply_with(ew_runtime *runtime, ew_frozen frozen,
                               const ew_apply_options *options, const ew_table *table,
                               ew_predictions **prediction, ew_error *error);
EW_API void ew_predictions_free(ew_predictions *prediction);

typedef struct ew_frozen_facts {
    ew_task task;
    char event_name[256]; /* the training table's; empty if it had none, or a longer one */
    EW_RESERVED(8);
} ew_frozen_facts;

/* Reads the task and the name of the event from a stored model. */
EW_API ew_status ew_frozen_describe(ew_frozen frozen, ew_frozen_facts *facts, ew_error *error);

/* For a model of your own: writes the selected features of such a table after the selection's
 * transform, as values[feature * rows + row]. It needs no confounders, and does not adjust. */
EW_API ew_status ew_frozen_transform(ew_frozen frozen, const ew_table *table, float *values,
                                     ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
