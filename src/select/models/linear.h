/* Logistic regression with scikit-learn's default penalty for classes, and for a number ridge
 * regression, whose penalty is tuned on the training rows. Each call returns false without memory.
 */
#ifndef EW_SELECT_MODELS_LINEAR_H
#define EW_SELECT_MODELS_LINEAR_H

#include "select/prepare/design.h"

typedef struct ew_linear_model {
    uint32_t classes;
    float *coefficients; /* [column * outputs + output] */
    double centre, spread;
} ew_linear_model;

/* `dimensions` is how many the design stands for. */
bool ew_linear_learn(const ew_kernels *kernels, ew_columns design, size_t dimensions,
                     const ew_training_set *training_set, ew_arena *arena, ew_linear_model *model);

bool ew_linear_predict(const ew_kernels *kernels, const ew_linear_model *model, ew_columns design,
                       uint32_t rows, ew_row_predictions predicted);

/* Both, on the listed features. */
bool ew_linear_fit_and_predict(const ew_kernels *kernels, const ew_scaler *scaler,
                               ew_feature_list list, const ew_training_set *training_set,
                               ew_row_list tests, ew_row_predictions predicted);

#endif
