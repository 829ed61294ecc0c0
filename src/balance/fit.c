/* Gauss-Newton steps in the logarithm of each piece's density. The workers' own unknowns are
 * eliminated, and conjugate gradients solve for the rest. A range's work is the
 * difference of two running sums, so one of their rounds is linear however far the ranges moved. */
#include "balance/fit.h"

#include "balance/model.h"
#include "balance/numbers.h"
#include "base/memory.h"

/* Evidence is what one worker's timings say about the curve, once its own speed, latency and drift
 * have explained what they plausibly can. All is linearised about the present fit. */

/* Each array has an entry for a timing. Those of missing timings are zero. */
typedef struct worker_evidence {
    double weights[EW_TIMINGS][EW_TIMINGS]; /* the inverse covariance of the misses */
    double misses[EW_TIMINGS];              /* of a typical worker without latency, as logarithms */
    /* How the logarithm of the time grows with work, with that of `per_work`, and with latency. */
    double by_work[EW_TIMINGS], by_slowness[EW_TIMINGS], by_latency[EW_TIMINGS];
    uint32_t first[EW_TIMINGS], last[EW_TIMINGS];
    double drifts[EW_TIMINGS];
    double slowness; /* the logarithm of `per_work` over the typical worker's */
    double slowness_variance, latency_variance, newest_variance;
} worker_evidence;

static inline void weigh_misses(const worker_evidence *evidence, const double *misses,
                                double *pulls) {
    double sums[EW_TIMINGS] = {0};
    for (int k = 0; k < EW_TIMINGS; k++)
        for (int j = 0; j < EW_TIMINGS; j++)
            sums[j] += evidence->weights[k][j] * misses[k];
    for (int k = 0; k < EW_TIMINGS; k++)
        pulls[k] = sums[k];
}

/* The factor for a step in a logarithm. It is exact for what is linear, and never overshoots. */
static inline double step_factor(double step) {
    return step >= 0 ? 1 + step : 1 / (1 - step);
}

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
static void allow(worker_evidence *evidence, const double *effect, double variance) {
    double pulls[EW_TIMINGS];
    weigh_misses(evidence, effect, pulls);
    double share = variance / (1 + variance * fabs(dot(pulls, effect)));
    for (int k = 0; k < EW_TIMINGS; k++)
        for (int j = 0; j < EW_TIMINGS; j++)
            evidence->weights[k][j] -= pulls[k] * pulls[j] * share;
}

/* A negative latency is no explanation, so one that is zero stays so unless the misses raise it. */
static void allow_latency(worker_evidence *evidence, double latency) {
    double pulls[EW_TIMINGS], seconds = 1 / evidence->by_latency[0];
    weigh_misses(evidence, evidence->misses, pulls);
    evidence->latency_variance = 0;
    if (latency == 0 && dot(pulls, evidence->by_latency) <= 0)
        return;
    evidence->latency_variance = LATENCY_SIZE * seconds * (latency + LATENCY_SEED * seconds);
    allow(evidence, evidence->by_latency, evidence->latency_variance);
}

/* Set the slowness and its variance first. */
static void gather_worker(worker_evidence *evidence, const ew_balance_model *model, size_t worker) {
    const ew_timing_history *history = &model->histories[worker];
    ew_line line = model->lines[worker];
    *evidence = (worker_evidence){.slowness = evidence->slowness,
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

/* Refits the worker to a curve that has changed, and that `explained` so much of each miss.
 * Returns the logarithm of the factor by which the line's slope moved. */
static double apply_evidence(const worker_evidence *evidence, const double *explained,
                             double work_unit, ew_balance_model *model, size_t worker) {
    ew_timing_history *history = &model->histories[worker];
    ew_line *line = &model->lines[worker];
    line->per_work *= work_unit;
    if (!history->count)
        return 0;
    double pulls[EW_TIMINGS], older_pull = 0, variance = evidence->newest_variance;
    for (int k = 0; k < EW_TIMINGS; k++)
        pulls[k] = evidence->misses[k] - explained[k];
    weigh_misses(evidence, pulls, pulls);
    for (int k = history->count - 1; k > 0; k--) {
        older_pull += pulls[k];
        history->timings[k].jump = within(evidence->drifts[k] * older_pull, -10, 10);
    }
    double step =
        evidence->slowness_variance * dot(pulls, evidence->by_slowness) - evidence->slowness;
    line->per_work *= step_factor(step);
    line->latency = greater(0, evidence->latency_variance * dot(pulls, evidence->by_latency));
    history->fit_variance = greater(0, variance * (1 - variance * evidence->weights[0][0]));

    /* The step was linear and the model is not, so put the line through the newest fitted time. */
    const ew_timing *newest = &history->timings[0];
    double fitted = newest->log_seconds - within(variance * pulls[0], -1, 1);
    double work = ew_curve_between(&model->curve, newest->first, newest->last);
    double factor = rough_exp(fitted - rough_log(ew_line_seconds(*line, work)));
    line->latency = within(line->latency * factor, 0, MOST_SECONDS);
    line->per_work = within(line->per_work * factor, LEAST_SECONDS, MOST_SECONDS);
    return step;
}

/* The prior on the curve is its length: a gentle slope is smoothed, and a cliff costs only its
 * height. Changing the density by a factor of e costs STIFFNESS in log-likelihood. */
static const double STIFFNESS = 2, GENTLE_SLOPE = 2;
/* The first times cannot tell slow workers from costly items. Beyond so many workers the curve is
 * trusted more, as a hot spot that is taken for slow workers would fall to very few. */
static const double FEW_WORKERS = 4;
/* Workers are taken to be as alike as they have seemed, within these variances of the logarithm. */
static const double LEAST_SPREAD = 0.2, MOST_SPREAD = 4;
/* The workers' own unknowns absorb most of a timing's weight; the preconditioner counts this part.
 */
static const double DATA_SHARE = 0.1;
/* Effort is counted in pieces visited by a round. Few workers get as much as SMALL_TEAM. */
static const double EFFORT_A_WORKER = 110, SMALL_TEAM = 16, ROUNDS_A_SETUP = 5;
static const double MOST_ROUNDS = 10, MOST_STEPS = 12;
static const double SETTLED_LIKELIHOOD = 0.02, SETTLED_STEP = 0.15;
static const double LONGEST_STEP = 4;

struct ew_balance_fit {
    worker_evidence *evidence;
    /* For each piece. A tie is the prior's stiffness between a piece and the one before. */
    double *ties, *pivots, *carries;
    double *step, *residual, *eased, *direction, *response;
    double *sums, *loads; /* for each knot */
};

ew_balance_fit *ew_balance_fit_new(size_t workers, size_t most_knots, ew_arena *arena) {
    ew_balance_fit *fit = ew_arena_allocate(arena, 1, sizeof *fit);
    if (!fit)
        return NULL;
    double **arrays[] = {&fit->ties,  &fit->pivots,    &fit->carries,  &fit->step, &fit->residual,
                         &fit->eased, &fit->direction, &fit->response, &fit->sums, &fit->loads};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        *arrays[i] = ew_arena_allocate(arena, most_knots, sizeof(double));
        if (!*arrays[i])
            return NULL;
    }
    fit->evidence = ew_arena_allocate(arena, workers, sizeof *fit->evidence);
    return fit->evidence ? fit : NULL;
}

static void gather_evidence(ew_balance_model *model) {
    worker_evidence *evidence = model->fit->evidence;
    double count = 0, mean = 0, spread = 0;
    for (size_t worker = 0; worker < model->workers; worker++)
        if (model->histories[worker].count) {
            evidence[worker].slowness = rough_log(model->lines[worker].per_work);
            mean += (evidence[worker].slowness - mean) / ++count;
        }
    for (size_t worker = 0; worker < model->workers; worker++)
        if (model->histories[worker].count) {
            evidence[worker].slowness -= mean;
            spread += square(evidence[worker].slowness) / count;
        }
    for (size_t worker = 0; worker < model->workers; worker++) {
        evidence[worker].slowness_variance =
            lesser(LEAST_SPREAD + (spread + square(evidence[worker].slowness)) / 2, MOST_SPREAD);
        gather_worker(&evidence[worker], model, worker);
    }
}

/* Adds a value to the pieces of each range; the running sum of `loads` gives it back. */
static inline void load_ranges(double *loads, const worker_evidence *evidence,
                               const double *values) {
    for (int k = 0; k < EW_TIMINGS; k++) {
        double load = values[k] * evidence->by_work[k];
        loads[evidence->first[k]] += load;
        loads[evidence->last[k]] -= load;
    }
}

/* Sets each piece's entry to its mass times its load, and clears the loads. */
static void unload(const ew_balance_model *model, double *entries) {
    double *loads = model->fit->loads, load = 0;
    for (size_t piece = 0; piece < model->curve.pieces; piece++) {
        load += loads[piece];
        loads[piece] = 0;
        entries[piece] = load * model->curve.mass[piece];
    }
    loads[model->curve.pieces] = 0;
}

/* Sets the ties, and the residual: which way the timings and the prior pull each piece. */
static void find_pull(ew_balance_model *model) {
    ew_balance_fit *fit = model->fit;
    const ew_curve *curve = &model->curve;
    for (size_t worker = 0; worker < model->workers; worker++) {
        double pulls[EW_TIMINGS];
        weigh_misses(&fit->evidence[worker], fit->evidence[worker].misses, pulls);
        load_ranges(fit->loads, &fit->evidence[worker], pulls);
    }
    unload(model, fit->residual);
    double stiffness = STIFFNESS;
    if (model->iterations == 1)
        stiffness *= sqrt(lesser(FEW_WORKERS / (double)model->workers, 1));
    fit->ties[0] = fit->ties[curve->pieces] = 0;
    for (size_t piece = 1; piece < curve->pieces; piece++) {
        double before = curve->place[piece] - curve->place[piece - 1];
        double width = curve->place[piece + 1] - curve->place[piece];
        double rise = rough_log(curve->mass[piece] * before / (curve->mass[piece - 1] * width));
        double run = GENTLE_SLOPE * (before + width) / 2 + 1e-4;
        fit->ties[piece] = stiffness / sqrt(square(rise) + square(run));
        fit->residual[piece] -= fit->ties[piece] * rise;
        fit->residual[piece - 1] += fit->ties[piece] * rise;
    }
}

/* Factorises the preconditioner: the prior's ties, and the timings' weight spread over their
 * pieces. */
static void prepare_easing(ew_balance_model *model) {
    ew_balance_fit *fit = model->fit;
    for (size_t worker = 0; worker < model->workers; worker++) {
        const worker_evidence *evidence = &fit->evidence[worker];
        double weights[EW_TIMINGS];
        for (int k = 0; k < EW_TIMINGS; k++)
            weights[k] = DATA_SHARE * evidence->weights[k][k] * evidence->by_slowness[k];
        load_ranges(fit->loads, evidence, weights);
    }
    unload(model, fit->pivots);
    double carry = 0;
    for (size_t piece = 0; piece < model->curve.pieces; piece++) {
        double own = fabs(fit->pivots[piece]) + 1e-6 + fit->ties[piece] * (1 - carry);
        fit->pivots[piece] = 1 / (own + fit->ties[piece + 1]);
        fit->carries[piece] = carry = fit->ties[piece + 1] * fit->pivots[piece];
    }
}

/* Applies the preconditioner to the residual. Returns the product of the two. */
static double ease(const ew_balance_fit *fit, size_t pieces) {
    double carried = 0, product = 0;
    for (size_t piece = 0; piece < pieces; piece++) {
        double value = fit->residual[piece] + carried;
        fit->eased[piece] = value * fit->pivots[piece];
        product += value * fit->eased[piece];
        carried = value * fit->carries[piece];
    }
    carried = 0;
    for (size_t piece = pieces; piece-- > 0;)
        fit->eased[piece] = carried = fit->eased[piece] + fit->carries[piece] * carried;
    return product;
}

static void sum_change(const ew_balance_model *model, const double *change) {
    double sum = 0;
    for (size_t piece = 0; piece < model->curve.pieces; piece++)
        model->fit->sums[piece + 1] = sum += change[piece] * model->curve.mass[piece];
}

/* How the change that was last summed moves each of the worker's times. */
static inline void explain(const ew_balance_fit *fit, const worker_evidence *evidence,
                           double *explained) {
    for (int k = 0; k < EW_TIMINGS; k++)
        explained[k] =
            evidence->by_work[k] * (fit->sums[evidence->last[k]] - fit->sums[evidence->first[k]]);
}

/* Sets the response, the Hessian times the direction. Returns the curvature along it. */
static double respond(const ew_balance_model *model) {
    const ew_balance_fit *fit = model->fit;
    sum_change(model, fit->direction);
    for (size_t worker = 0; worker < model->workers; worker++) {
        double pulls[EW_TIMINGS];
        explain(fit, &fit->evidence[worker], pulls);
        weigh_misses(&fit->evidence[worker], pulls, pulls);
        load_ranges(fit->loads, &fit->evidence[worker], pulls);
    }
    unload(model, fit->response);
    double curvature = 0, before = 0;
    for (size_t piece = 0; piece < model->curve.pieces; piece++) {
        double after = fit->ties[piece + 1] * (fit->direction[piece] - fit->direction[piece + 1]);
        fit->response[piece] += after - before;
        curvature += fit->response[piece] * fit->direction[piece];
        before = after;
    }
    return curvature;
}

/* Sets the step. Returns the rounds that it took. */
static int solve(const ew_balance_model *model, int most_rounds) {
    const ew_balance_fit *fit = model->fit;
    size_t pieces = model->curve.pieces;
    memset(fit->step, 0, pieces * sizeof *fit->step);
    memset(fit->direction, 0, (pieces + 1) * sizeof *fit->direction);
    double before = INFINITY;
    for (int round = 0; round < most_rounds; round++) {
        double product = ease(fit, pieces), turn = product / before;
        if (!(product > SETTLED_LIKELIHOOD && isfinite(product)))
            return round;
        for (size_t piece = 0; piece < pieces; piece++)
            fit->direction[piece] = fit->eased[piece] + turn * fit->direction[piece];
        double length = product / respond(model);
        if (!(length > 0 && isfinite(length)))
            return round;
        for (size_t piece = 0; piece < pieces; piece++) {
            fit->step[piece] += length * fit->direction[piece];
            fit->residual[piece] -= length * fit->response[piece];
        }
        before = product;
    }
    return most_rounds;
}

/* Returns the largest change in the logarithm of a density or a speed. */
static double take_step(ew_balance_model *model) {
    const ew_balance_fit *fit = model->fit;
    double largest = 0;
    sum_change(model, fit->step);
    for (size_t piece = 0; piece < model->curve.pieces; piece++) {
        model->curve.mass[piece] *=
            step_factor(within(fit->step[piece], -LONGEST_STEP, LONGEST_STEP));
        largest = greater(largest, fabs(fit->step[piece]));
    }
    double work_unit = ew_curve_sum(&model->curve);
    for (size_t worker = 0; worker < model->workers; worker++) {
        const worker_evidence *evidence = &fit->evidence[worker];
        double explained[EW_TIMINGS];
        explain(fit, evidence, explained);
        largest =
            greater(largest, fabs(apply_evidence(evidence, explained, work_unit, model, worker)));
    }
    return largest;
}

void ew_balance_fit_model(ew_balance_model *model) {
    double workers = (double)model->workers;
    double rounds = EFFORT_A_WORKER * greater(workers, SMALL_TEAM) /
                    ((double)model->curve.pieces + 2 * workers);
    for (int step = 0; step < MOST_STEPS && (step == 0 || rounds > 2 * ROUNDS_A_SETUP); step++) {
        gather_evidence(model);
        find_pull(model);
        prepare_easing(model);
        rounds -= ROUNDS_A_SETUP;
        rounds -= solve(model, (int)within(rounds, 1, MOST_ROUNDS));
        if (take_step(model) < SETTLED_STEP)
            break;
    }
}
