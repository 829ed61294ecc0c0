/* The models. A new one is a value of ew_model_kind, an ew_model_type, and an entry in the kinds of
 * target that it serves. Calls that return a bool return false without memory. */
#ifndef EW_SELECT_MODELS_MODEL_H
#define EW_SELECT_MODELS_MODEL_H

#include "base/record.h"
#include "select/models/response.h"
#include "select/prepare/condense.h"

/* What tuning decides. It is done once for a fold, and serves every set of features there. */
typedef struct ew_model_settings {
    double penalty;      /* of a linear model, for each dimension; of LDA, over the mean variance */
    bool normal_scores;  /* features are replaced by the normal scores of their ranks */
    float linear_weight; /* of the linear part's log odds */
    float local_weight;  /* of the part that rests on prototypes; 0 leaves it out */
    float local_width;   /* of a radial kernel, as a squared distance for each dimension */
} ew_model_settings;

/* What one fit learns from. */
typedef struct ew_fit {
    const ew_kernels *kernels;
    const ew_training_set *training;
    ew_designs designs;
    ew_model_settings settings;
} ew_fit;

/* Some training rows, and others that a fit on them is tried on. */
typedef struct ew_inner_fold {
    ew_training_set training, tests;
    ew_designs designs;
} ew_inner_fold;

typedef struct ew_inner_folds {
    const ew_kernels *kernels;
    const ew_inner_fold *folds;
    size_t count;
    size_t tests;         /* of all folds */
    size_t distinct;      /* rows among those */
    const float *weights; /* one a test, fold after fold; they balance the classes and sum to 1 */
    double spread;        /* the unit of an error in a number */
    double penalty;       /* that suited the search: where to start */
    bool nonlinear;       /* the search went by nearest neighbours */
    bool only_linear;     /* anything else could read a trace of the confounders */
} ew_inner_folds;

/* The counts that a stored model must agree with. */
typedef struct ew_model_shape {
    uint32_t classes;
    size_t columns; /* of the design */
} ew_model_shape;

/* A fitted model is `size` bytes that start as 0 and point into the arena, or into the design. */
typedef struct ew_model_type {
    size_t size;
    bool few_classes; /* it takes at most EW_MAX_REPORTED_CLASSES */
    bool overwrites;  /* fitting and predicting change their designs */
    /* Optional. `folds` may be empty. */
    bool (*tune)(const ew_inner_folds *folds, ew_model_settings *settings);
    bool (*fit)(void *model, const ew_fit *fit, ew_arena *arena);
    /* The probabilities start as 0. */
    bool (*predict)(const void *model, const ew_kernels *kernels, ew_columns design, uint32_t rows,
                    ew_row_predictions predicted);
    /* Writes or reads it. */
    void (*transfer)(void *model, ew_model_shape shape, ew_record *record, ew_arena *arena);
} ew_model_type;

extern const ew_model_type ew_knn_model, ew_survival_knn_model, ew_linear_model_type,
    ew_discriminant_model, ew_gaussian_process_model;

enum { EW_MODEL_KINDS = EW_MODEL_BLEND + 1 };

/* Predicts the first `rows` rows of the fit's tests. */
bool ew_fit_and_predict(const ew_model_type *type, const ew_fit *fit, uint32_t rows,
                        ew_row_predictions predicted);

/* For `transfer`: returns the array; when reading, a new one, or NULL after a failure. */
void *ew_transfer_array(ew_record *record, ew_arena *arena, const void *array, size_t count,
                        size_t size);
void ew_transfer_columns(ew_record *record, ew_arena *arena, ew_columns *columns, size_t count,
                         size_t rows);

#endif
