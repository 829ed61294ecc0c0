/* Logistic regression with scikit-learn's default penalty for classes, and for a number ridge
 * regression, whose penalty is tuned on the training rows. Each call returns false without memory.
 */
#ifndef EW_SELECT_LINEAR_MODEL_H
#define EW_SELECT_LINEAR_MODEL_H

#include "select/linear/design.h"

typedef struct ew_linear_model {
    uint32_t classes;
    float *coefficients; /* [column * outputs + output] */
    double centre, spread;
} ew_linear_model;

/* `dimensions` is how many the design stands for. */
bool ew_linear_learn(const ew_kernels *kernels, ew_columns design, size_t dimensions,
                     const ew_lesson *lesson, ew_arena *arena, ew_linear_model *model);

bool ew_linear_predict(const ew_kernels *kernels, const ew_linear_model *model, ew_columns design,
                       uint32_t rows, ew_forecast forecast);

/* Both, on the listed features. */
bool ew_linear_forecast(const ew_kernels *kernels, const ew_scaler *scaler, ew_feature_list list,
                        const ew_lesson *lesson, ew_row_list tests, ew_forecast forecast);

#endif
