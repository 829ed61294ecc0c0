/* How well a model predicts rows that it has not seen. */
#ifndef EVOWATT_SCORES_H
#define EVOWATT_SCORES_H

#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

/* With more classes there is no linear model, lasso, AUC or report by class. */
#define EW_MAX_REPORTED_CLASSES 100

typedef enum ew_model_kind {
    EW_MODEL_AUTO,
    EW_MODEL_KNN,
    EW_MODEL_LINEAR, /* logistic, ridge or Cox regression, as suits the target */
    EW_MODEL_BLEND /* shrunken LDA with a vote of prototypes, or for a number a Gaussian process */
} ew_model_kind;

/* A figure with its 95% interval. */
typedef struct ew_estimate {
    double value, low, high;
} ew_estimate;

/* Those that do not apply are NaN. `auc` is the mean of each class against the rest. */
typedef struct ew_scores {
    ew_estimate accuracy, balanced_accuracy, auc, r2;
    ew_estimate concordance; /* Harrell's, for survival */
    ew_estimate rmse, bias;  /* of a number, in its units; the bias is predicted less observed */
    EW_RESERVED(7);
} ew_scores;

typedef struct ew_roc_point {
    double false_positive_rate, true_positive_rate;
} ew_roc_point;

/* One class against the rest. A figure that lacks the rows for it is NaN. */
typedef struct ew_class_scores {
    size_t rows;
    ew_estimate sensitivity, specificity, auc;
    size_t roc_count;
    const ew_roc_point *roc; /* from (0, 0) to (1, 1), thinned to about 200 points */
    ew_estimate precision;   /* the recall is the sensitivity */
    double average_precision;
    EW_RESERVED(4);
} ew_class_scores;

/* By the table's class codes. All zero for a numeric target, or for too many classes. */
typedef struct ew_class_report {
    uint32_t classes;
    const ew_class_scores *by_class;
    const size_t *confusion; /* [true class * classes + predicted class], in the first repeat */
    EW_RESERVED(4);
} ew_class_report;

/* A row of a Kaplan-Meier table: a time at which a row had its event or was censored. */
typedef struct ew_survival_step {
    double time, survival;
    size_t at_risk;
} ew_survival_step;

typedef struct ew_survival_curve {
    size_t rows, events;
    double median; /* NaN if it is not reached */
    size_t step_count;
    const ew_survival_step *steps;
    EW_RESERVED(2);
} ew_survival_curve;

/* The rows of the first repeat, split at their median risk. */
typedef struct ew_risk_groups {
    double cut; /* a risk above it is high */
    ew_survival_curve low, high;
    ew_estimate hazard_ratio; /* of high over low */
    EW_RESERVED(4);
} ew_risk_groups;

#endif
