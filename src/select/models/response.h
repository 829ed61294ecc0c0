/* What the linear solvers share: the target as columns, and the slope of the loss. All sums have
 * one order, so every instruction set gives the same bits. */
#ifndef EW_SELECT_MODELS_RESPONSE_H
#define EW_SELECT_MODELS_RESPONSE_H

#include "select/maths/cox.h"
#include "select/maths/matrix.h"
#include "select/models/training_set.h"

/* Scores, residuals and targets are [output * width + row]. Coefficients and gradients are
 * [column * outputs + output]. Two classes need one output: the log odds of the second. */
typedef struct ew_response {
    const ew_kernels *kernels;
    const ew_loss *loss;
    uint32_t outputs, width;
    float *targets;
    float *weights;         /* one a row; 0 for padding */
    float *spare;           /* likewise */
    double centre, spread;  /* that were taken out of a numeric target */
    ew_risk_sets risk_sets; /* of the Cox loss */
} ew_response;

/* What a linear model minimises. Calls that return a bool return false without memory. */
struct ew_loss {
    double first_curvature, usual_curvature; /* in the scores: at 0, and near the least */
    bool ignores_shifts;                     /* so the model has no intercept */
    /* Sets the targets and the weights. */
    bool (*start)(ew_response *response, const ew_training_set *training_set, ew_arena *arena);
    /* Optional: in place, from scores to what the targets are then taken off. */
    void (*expect)(const ew_response *response, float *scores);
    /* Optional: each test row's loss, where that is not the log loss or the squared error. */
    bool (*judge)(const ew_training_set *tests, const double *predictions, float *losses);
};

extern const ew_loss ew_logistic_loss, ew_squared_error, ew_cox_loss;

static inline uint32_t ew_outputs_for(uint32_t classes) {
    return classes <= 2 ? 1 : classes;
}

static inline size_t ew_response_size(const ew_response *response) {
    return (size_t)response->outputs * response->width;
}

/* Returns false without memory. */
bool ew_response_init(ew_response *response, const ew_kernels *kernels,
                      const ew_training_set *training_set, ew_arena *arena);

/* In place, from scores. `spare` has room for `width` floats. */
void ew_find_probabilities(const ew_kernels *kernels, uint32_t outputs, uint32_t width,
                           float *scores, float *spare);

/* Each row's weighted slope of the loss in its scores. */
void ew_find_residuals(const ew_response *response, const float *scores, float *residuals);

static inline void ew_find_scores(const ew_kernels *kernels, ew_columns columns,
                                  const float *coefficients, uint32_t outputs, float *scores) {
    memset(scores, 0, (size_t)outputs * columns.width * sizeof *scores);
    kernels->combine(columns, (ew_weights){coefficients, outputs, outputs, 1}, scores);
}

void ew_find_gradient(const ew_response *response, ew_columns columns, const float *residuals,
                      float *gradient);

#endif
