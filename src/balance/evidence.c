#include "balance/evidence.h"

#include "balance/numbers.h"

/* No timing is trusted beyond this variance, as no model is exact. */
static const double LEAST_VARIANCE = 1e-5;
/* Latencies and unseen changes are mostly none and sometimes large. So the variance of each grows
 * with its fitted size, which amounts to a prior with heavy tails. */
static const double LATENCY_SEED = 0.03, LATENCY_SIZE = 0.5;
static const double JUMP_SIZE = 0.03, JUMP_TAIL = 0.01;
static const double LEAST_SECONDS = 1e-30, MOST_SECONDS = 1e30;

static double dot(const double *a, const double *b) {
    double sum = 0;
    for (int k = 0; k < EW_TIMINGS; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Allows for an unknown of this variance that moves the misses along `effect` (Sherman-Morrison).
 */
static void allow(ew_evidence *evidence, const double *effect, double variance) {
    double pulls[EW_TIMINGS];
    ew_evidence_weigh(evidence, effect, pulls);
    double share = variance / (1 + variance * fabs(dot(pulls, effect)));
    for (int k = 0; k < EW_TIMINGS; k++)
        for (int j = 0; j < EW_TIMINGS; j++)
            evidence->weights[k][j] -= pulls[k] * pulls[j] * share;
}

/* A negative latency is no explanation, so one that is zero stays so unless the misses raise it. */
static void allow_latency(ew_evidence *evidence, double latency) {
    double pulls[EW_TIMINGS], seconds = 1 / evidence->by_latency[0];
    ew_evidence_weigh(evidence, evidence->misses, pulls);
    evidence->latency_variance = 0;
    if (latency == 0 && dot(pulls, evidence->by_latency) <= 0)
        return;
    evidence->latency_variance = LATENCY_SIZE * seconds * (latency + LATENCY_SEED * seconds);
    allow(evidence, evidence->by_latency, evidence->latency_variance);
}

void ew_evidence_gather(ew_evidence *evidence, const ew_model *model, size_t worker) {
    const ew_history *history = &model->histories[worker];
    ew_line line = model->lines[worker];
    *evidence = (ew_evidence){.slowness = evidence->slowness,
                              .slowness_variance = evidence->slowness_variance};
    if (!history->count)
        return;
    for (int k = 0; k < history->count; k++) {
        const ew_timing *timing = &history->timings[k];
        double work = ew_curve_between(&model->curve, timing->first, timing->last);
        double seconds = ew_line_seconds(line, work);
        evidence->first[k] = timing->first;
        evidence->last[k] = timing->last;
        evidence->by_latency[k] = 1 / seconds;
        evidence->by_work[k] = line.per_work * evidence->by_latency[k];
        evidence->by_slowness[k] = evidence->by_work[k] * work;
        evidence->misses[k] = timing->log_seconds - rough_log(seconds) +
                              evidence->by_slowness[k] * evidence->slowness +
                              evidence->by_latency[k] * line.latency;
        evidence->weights[k][k] = timing->count / (history->noise + timing->count * LEAST_VARIANCE);
    }
    evidence->newest_variance = 1 / evidence->weights[0][0];
    double older[EW_TIMINGS] = {0};
    for (int k = history->count - 1; k > 0; k--) {
        const ew_timing *timing = &history->timings[k];
        older[k] = 1;
        evidence->drifts[k] =
            timing->drift + JUMP_SIZE * fabs(timing->jump) + JUMP_TAIL * square(timing->jump);
        allow(evidence, older, evidence->drifts[k]);
    }
    allow(evidence, evidence->by_slowness, evidence->slowness_variance);
    if (history->count > 1)
        allow_latency(evidence, line.latency);
}

double ew_evidence_apply(const ew_evidence *evidence, const double *explained, double work_unit,
                         ew_model *model, size_t worker) {
    ew_history *history = &model->histories[worker];
    ew_line *line = &model->lines[worker];
    line->per_work *= work_unit;
    if (!history->count)
        return 0;
    double pulls[EW_TIMINGS], older_pull = 0, variance = evidence->newest_variance;
    for (int k = 0; k < EW_TIMINGS; k++)
        pulls[k] = evidence->misses[k] - explained[k];
    ew_evidence_weigh(evidence, pulls, pulls);
    for (int k = history->count - 1; k > 0; k--) {
        older_pull += pulls[k];
        history->timings[k].jump = within(evidence->drifts[k] * older_pull, -10, 10);
    }
    double step =
        evidence->slowness_variance * dot(pulls, evidence->by_slowness) - evidence->slowness;
    line->per_work *= ew_step_factor(step);
    line->latency = greater(0, evidence->latency_variance * dot(pulls, evidence->by_latency));
    history->doubt = greater(0, variance * (1 - variance * evidence->weights[0][0]));

    /* The step was linear and the model is not, so put the line through the newest fitted time. */
    const ew_timing *newest = &history->timings[0];
    double fitted = newest->log_seconds - within(variance * pulls[0], -1, 1);
    double work = ew_curve_between(&model->curve, newest->first, newest->last);
    double factor = rough_exp(fitted - rough_log(ew_line_seconds(*line, work)));
    line->latency = within(line->latency * factor, 0, MOST_SECONDS);
    line->per_work = within(line->per_work * factor, LEAST_SECONDS, MOST_SECONDS);
    return step;
}
