/* Cox's partial likelihood, with Efron's rule for ties. An outcome is one double: the time of an
 * event, or minus the time of a censoring. So it moves through folds and shuffles as any target. */
#ifndef EW_SELECT_MATHS_COX_H
#define EW_SELECT_MATHS_COX_H

#include <math.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/sort.h"

static inline double ew_outcome_of(double time, bool event) {
    return copysign(time, event ? 1 : -1);
}

static inline bool ew_is_event(double outcome) {
    return !signbit(outcome);
}

/* Rows of one time. Those with an event come first. */
typedef struct ew_tied_times {
    uint32_t begin, events, end;
} ew_tied_times;

/* For one thread. */
typedef struct ew_risk_sets {
    uint32_t count, time_count;
    const double *outcomes;
    ew_sort_item *order;  /* the rows by rising time */
    ew_tied_times *times; /* places in that order */
    double *sums;         /* scratch, one a time */
} ew_risk_sets;

/* It borrows the outcomes. Returns false without memory. */
bool ew_risk_sets_init(ew_risk_sets *sets, const double *outcomes, uint32_t count, ew_arena *arena);

/* In place, from each row's relative hazard to its expected less its observed events. That is the
 * slope of the negative log likelihood in the row's score. */
void ew_cox_slopes(const ew_risk_sets *sets, float *hazards);

/* Each row's observed less its expected events, were all rows alike. False without memory. */
bool ew_martingale_residuals(const double *outcomes, uint32_t count, float *residuals);

/* Each row's part of the negative log likelihood of these scores, by Breslow's rule. */
void ew_cox_losses(const ew_risk_sets *sets, const double *scores, float *losses);

/* The log hazard ratio for a unit of the values, which are of about the size 1, and its variance.
 * Where the values order the events perfectly, the variance is huge. */
double ew_cox_coefficient(const ew_risk_sets *sets, const double *values, double *variance);

#endif
