/* Scores of predictions, with 95% intervals. Rows of one cluster, such as a subject or a stretch of
 * time, are not independent, and the intervals allow for that. */
#ifndef EW_SELECT_VALIDATE_METRICS_H
#define EW_SELECT_VALIDATE_METRICS_H

#include <math.h>

#include "base/sort.h"
#include "select/models/training_set.h"

typedef struct ew_scoring ew_scoring;

/* The predicted rows, repeat after repeat. A row keeps its cluster in each. */
typedef struct ew_scored_rows {
    uint32_t count, classes; /* no classes for a number */
    const double *truth;
    const uint32_t *clusters;
    size_t cluster_bound;
    uint32_t repeats;
    const uint32_t *starts; /* of each repeat, and the end */
    bool from_folds;        /* their models shared training rows */
    const ew_scoring *scoring;
} ew_scored_rows;

typedef struct ew_metrics {
    ew_scored_rows rows; /* with clusters numbered from 0 */
    uint32_t cluster_count, present_classes;
    double *class_sizes;
    /* Each score is a weighted mean of a credit a row; a weighting sums to 1. */
    double *plain_weights, *balanced_weights;
    double mean_offset, target_variance; /* the mean is counted from the first row's target */
    double *credits, *weights, *cluster_sums, *class_means; /* scratch, as is the next */
    ew_sort_item *order;
    void *own; /* the scoring's */
} ew_metrics;

/* How a kind of target is scored. */
struct ew_scoring {
    double chance; /* of the headline; with classes it is shared out among them */
    /* Optional. Returns false without memory. */
    bool (*start)(ew_metrics *metrics, ew_arena *arena);
    /* Sets those that apply, but for the AUC. */
    void (*score)(const ew_metrics *metrics, const double *predictions, ew_scores *scores);
    ew_estimate (*lead)(const ew_metrics *metrics, const double *predictions, const double *rival);
};

extern const ew_scoring ew_class_scoring, ew_number_scoring, ew_survival_scoring;

extern const ew_estimate EW_NO_ESTIMATE;

/* Returns false without memory. */
bool ew_metrics_init(ew_metrics *metrics, ew_scored_rows rows, ew_arena *arena);

/* All but the AUC. They are NaN without predictions. */
ew_scores ew_metrics_of_values(const ew_metrics *metrics, const double *predictions);

/* The paired difference in the headline. */
ew_estimate ew_metrics_lead(const ew_metrics *metrics, const double *predictions,
                            const double *rival);

/* The share of the rows in `class`, or outside it, that were predicted so. */
ew_estimate ew_metrics_side(const ew_metrics *metrics, const double *predictions, uint32_t class,
                            bool inside);

/* Of the rows that were predicted as `class`, the share that is in it. */
ew_estimate ew_metrics_precision(const ew_metrics *metrics, const double *predictions,
                                 uint32_t class);

/* The interval of a share whose errors are in cluster_sums, and which is no surer than a mean of
 * 1 / inverse_rows independent rows. */
ew_estimate ew_metrics_share(const ew_metrics *metrics, double share, double inverse_rows);

/* The interval of a mean whose errors are in cluster_sums. */
ew_estimate ew_metrics_mean(const ew_metrics *metrics, double mean);

/* roc.c */
/* As ew_metrics_of_values, and with the AUC if there are probabilities. */
ew_scores ew_metrics_scores(const ew_metrics *metrics, ew_row_predictions predicted);

/* `codes` has each class's place in the report, which has `places`. False without memory. */
bool ew_metrics_classes(const ew_metrics *metrics, ew_row_predictions predicted,
                        const uint32_t *codes, uint32_t places, ew_arena *arena,
                        ew_class_report *report);

/* Balanced accuracy, R2 or concordance. */
static inline ew_estimate ew_headline(const ew_scores *scores) {
    return !isnan(scores->r2.value)            ? scores->r2
           : !isnan(scores->concordance.value) ? scores->concordance
                                               : scores->balanced_accuracy;
}

#endif
