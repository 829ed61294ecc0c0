/* Gauss-Newton steps in the logarithm of each piece's density. The workers' own unknowns are
 * eliminated (evidence.h), and conjugate gradients solve for the rest. A range's work is the
 * difference of two running sums, so one of their rounds is linear however far the ranges moved. */
#include "balance/fit.h"

#include "balance/evidence.h"
#include "balance/numbers.h"
#include "base/memory.h"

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

struct ew_fit {
    ew_evidence *evidence;
    /* For each piece. A tie is the prior's stiffness between a piece and the one before. */
    double *ties, *pivots, *carries;
    double *step, *residual, *eased, *direction, *response;
    double *sums, *loads; /* for each knot */
};

ew_fit *ew_fit_new(size_t workers, size_t most_knots, ew_arena *arena) {
    ew_fit *fit = ew_arena_allocate(arena, 1, sizeof *fit);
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

static void gather_evidence(ew_model *model) {
    ew_evidence *evidence = model->fit->evidence;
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
        ew_evidence_gather(&evidence[worker], model, worker);
    }
}

/* Adds a value to the pieces of each range; the running sum of `loads` gives it back. */
static inline void load_ranges(double *loads, const ew_evidence *evidence, const double *values) {
    for (int k = 0; k < EW_TIMINGS; k++) {
        double load = values[k] * evidence->by_work[k];
        loads[evidence->first[k]] += load;
        loads[evidence->last[k]] -= load;
    }
}

/* Sets each piece's entry to its mass times its load, and clears the loads. */
static void unload(const ew_model *model, double *entries) {
    double *loads = model->fit->loads, load = 0;
    for (size_t piece = 0; piece < model->curve.pieces; piece++) {
        load += loads[piece];
        loads[piece] = 0;
        entries[piece] = load * model->curve.mass[piece];
    }
    loads[model->curve.pieces] = 0;
}

/* Sets the ties, and the residual: which way the timings and the prior pull each piece. */
static void find_pull(ew_model *model) {
    ew_fit *fit = model->fit;
    const ew_curve *curve = &model->curve;
    for (size_t worker = 0; worker < model->workers; worker++) {
        double pulls[EW_TIMINGS];
        ew_evidence_weigh(&fit->evidence[worker], fit->evidence[worker].misses, pulls);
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
static void prepare_easing(ew_model *model) {
    ew_fit *fit = model->fit;
    for (size_t worker = 0; worker < model->workers; worker++) {
        const ew_evidence *evidence = &fit->evidence[worker];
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
static double ease(const ew_fit *fit, size_t pieces) {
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

static void sum_change(const ew_model *model, const double *change) {
    double sum = 0;
    for (size_t piece = 0; piece < model->curve.pieces; piece++)
        model->fit->sums[piece + 1] = sum += change[piece] * model->curve.mass[piece];
}

/* How the change that was last summed moves each of the worker's times. */
static inline void explain(const ew_fit *fit, const ew_evidence *evidence, double *explained) {
    for (int k = 0; k < EW_TIMINGS; k++)
        explained[k] =
            evidence->by_work[k] * (fit->sums[evidence->last[k]] - fit->sums[evidence->first[k]]);
}

/* Sets the response, the Hessian times the direction. Returns the curvature along it. */
static double respond(const ew_model *model) {
    const ew_fit *fit = model->fit;
    sum_change(model, fit->direction);
    for (size_t worker = 0; worker < model->workers; worker++) {
        double pulls[EW_TIMINGS];
        explain(fit, &fit->evidence[worker], pulls);
        ew_evidence_weigh(&fit->evidence[worker], pulls, pulls);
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
static int solve(const ew_model *model, int most_rounds) {
    const ew_fit *fit = model->fit;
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
static double take_step(ew_model *model) {
    const ew_fit *fit = model->fit;
    double largest = 0;
    sum_change(model, fit->step);
    for (size_t piece = 0; piece < model->curve.pieces; piece++) {
        model->curve.mass[piece] *=
            ew_step_factor(within(fit->step[piece], -LONGEST_STEP, LONGEST_STEP));
        largest = greater(largest, fabs(fit->step[piece]));
    }
    double work_unit = ew_curve_sum(&model->curve);
    for (size_t worker = 0; worker < model->workers; worker++) {
        const ew_evidence *evidence = &fit->evidence[worker];
        double explained[EW_TIMINGS];
        explain(fit, evidence, explained);
        largest = greater(largest,
                          fabs(ew_evidence_apply(evidence, explained, work_unit, model, worker)));
    }
    return largest;
}

void ew_fit_model(ew_model *model) {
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
