/* What one worker's timings say about the curve, once its own speed, latency and drift have
 * explained what they plausibly can. All is linearised about the present fit. */
#ifndef EW_BALANCE_EVIDENCE_H
#define EW_BALANCE_EVIDENCE_H

#include "balance/model.h"

/* Each array has an entry for a timing. Those of missing timings are zero. */
typedef struct ew_evidence {
    double weights[EW_TIMINGS][EW_TIMINGS]; /* the inverse covariance of the misses */
    double misses[EW_TIMINGS];              /* of a typical worker without latency, as logarithms */
    /* How the logarithm of the time grows with work, with that of `per_work`, and with latency. */
    double by_work[EW_TIMINGS], by_slowness[EW_TIMINGS], by_latency[EW_TIMINGS];
    uint32_t first[EW_TIMINGS], last[EW_TIMINGS];
    double drifts[EW_TIMINGS];
    double slowness; /* the logarithm of `per_work` over the typical worker's */
    double slowness_variance, latency_variance, newest_variance;
} ew_evidence;

/* Set the slowness and its variance first. */
void ew_evidence_gather(ew_evidence *evidence, const ew_model *model, size_t worker);

static inline void ew_evidence_weigh(const ew_evidence *evidence, const double *misses,
                                     double *pulls) {
    double sums[EW_TIMINGS] = {0};
    for (int k = 0; k < EW_TIMINGS; k++)
        for (int j = 0; j < EW_TIMINGS; j++)
            sums[j] += evidence->weights[k][j] * misses[k];
    for (int k = 0; k < EW_TIMINGS; k++)
        pulls[k] = sums[k];
}

/* Refits the worker to a curve that has changed, and that `explained` so much of each miss.
 * Returns the logarithm of the factor by which the line's slope moved. */
double ew_evidence_apply(const ew_evidence *evidence, const double *explained, double work_unit,
                         ew_model *model, size_t worker);

/* The factor for a step in a logarithm. It is exact for what is linear, and never overshoots. */
static inline double ew_step_factor(double step) {
    return step >= 0 ? 1 + step : 1 / (1 - step);
}

#endif
