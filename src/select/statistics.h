/* Scores of held-out predictions, with 95% intervals. Rows of one cluster, such as a subject or
 * a stretch of time, are not independent, and the intervals allow for that. */
#ifndef EW_SELECT_STATISTICS_H
#define EW_SELECT_STATISTICS_H

#include "base/arena.h"
#include "select/problem.h"

typedef struct ew_judge {
    const ew_problem *problem;
    ew_row_list rows;   /* that were predicted */
    uint32_t *clusters; /* one a listed row, from 0 */
    uint32_t cluster_count, class_count;
    /* Each score is a weighted mean of a credit a row; a weighting sums to 1. */
    double *plain_weights, *balanced_weights;
    double target_variance;
    double *credits, *cluster_sums, *class_means; /* scratch */
} ew_judge;

/* `clusters` holds codes below the table's rows, and is renumbered. False without memory. */
bool ew_judge_init(ew_judge *judge, const ew_problem *problem, ew_row_list rows, uint32_t *clusters,
                   ew_arena *arena);

ew_scores ew_judge_scores(const ew_judge *judge, const double *predictions);

/* The paired difference in balanced accuracy, or in R2. */
ew_estimate ew_judge_lead(const ew_judge *judge, const double *predictions, const double *rival);

#endif
