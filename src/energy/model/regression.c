#include "energy/model/regression.h"

#include <math.h>

#include "energy/model/least_squares.h"

/* How far from the samples' mean a value may stray. A plain line can fall below zero. */
static const double WIDEST_RATIO = 1e9;
enum { FIRST_GUESSES = 8, MOST_REASSIGNMENTS = 12 };

static double raised(double value, double norm) {
    return norm == 1 ? value : pow(value, norm);
}

static void fill_row(const ew_regression *own, const double *variables, double *row) {
    for (size_t i = 0; i < own->formula.count; i++)
        row[i] =
            raised(ew_term_value(&own->formula.terms[i], own->steepness, variables), own->norm);
}

double ew_regression_value(const ew_regression *regression, const double variables[EW_VARIABLES],
                           double sums[EW_SIDES]) {
    double row[EW_MOST_TERMS], parts[EW_SIDES] = {0};
    fill_row(regression, variables, row);
    for (size_t i = 0; i < regression->formula.count; i++)
        if (regression->coefficients[i] != 0)
            parts[regression->formula.terms[i].side] += regression->coefficients[i] * row[i];
    for (int side = 0; sums && side < EW_SIDES; side++)
        sums[side] = regression->unit * parts[side];
    double sum = parts[EW_SIDE_BOTH] + fmax(parts[EW_SIDE_CPU], parts[EW_SIDE_GPU]);
    return regression->unit *
           fmin(fmax(raised(sum, 1 / regression->norm), 1 / WIDEST_RATIO), WIDEST_RATIO);
}

static void solve(ew_regression *own, const ew_observation *all, size_t count) {
    const ew_term_sum *formula = &own->formula;
    ew_least_squares problem = {.count = formula->count};
    for (const ew_observation *seen = all; seen < all + count; seen++) {
        double row[EW_MOST_TERMS], target = raised(seen->value / own->unit, own->norm);
        fill_row(own, seen->variables, row);
        for (size_t i = 0; i < formula->count; i++)
            if (formula->terms[i].side != EW_SIDE_BOTH && formula->terms[i].side != seen->slower)
                row[i] = 0;
        ew_least_squares_add(&problem, row, target,
                             seen->weight / (formula->plain ? 1 : target * target));
    }
    ew_least_squares_solve(&problem, formula->plain, own->coefficients);
    for (size_t i = 0; i < formula->count; i++)
        own->coefficients[i] = isfinite(own->coefficients[i]) ? own->coefficients[i] : 0;
}

static double misfit(const ew_regression *own, const ew_observation *all, size_t count) {
    double sum = 0;
    for (const ew_observation *seen = all; seen < all + count; seen++) {
        double miss = log(ew_regression_value(own, seen->variables, NULL) / seen->value);
        sum += seen->weight * miss * miss;
    }
    return sum;
}

/* Returns whether any observation changed sides. */
static bool reassign(const ew_regression *own, ew_observation *all, size_t count) {
    bool changed = false;
    for (ew_observation *seen = all; seen < all + count; seen++) {
        double sums[EW_SIDES];
        ew_regression_value(own, seen->variables, sums);
        ew_side slower = sums[EW_SIDE_GPU] > sums[EW_SIDE_CPU] ? EW_SIDE_GPU : EW_SIDE_CPU;
        changed |= slower != seen->slower;
        seen->slower = slower;
    }
    return changed;
}

/* Once it is known which worker held each run up, the fit is linear. So guess that from the share,
 * and let each fit mend the guess. */
static void solve_sided(ew_regression *own, ew_observation *all, size_t count) {
    ew_regression trial = *own;
    double least = INFINITY;
    for (int guess = 1; guess <= FIRST_GUESSES + 2; guess++) {
        double even_share =
            guess <= FIRST_GUESSES ? (guess - 0.5) / FIRST_GUESSES : guess - FIRST_GUESSES - 1;
        for (ew_observation *seen = all; seen < all + count; seen++) {
            double share = seen->variables[EW_KNOB_GPU_SHARE];
            seen->slower = share > even_share || share == 1 ? EW_SIDE_GPU : EW_SIDE_CPU;
        }
        for (int round = 0; round < MOST_REASSIGNMENTS; round++) {
            solve(&trial, all, count);
            double error = misfit(&trial, all, count);
            if (error < least)
                least = error, *own = trial;
            if (!reassign(&trial, all, count))
                break;
        }
    }
}

static double surprise(const ew_prior *prior, double value) {
    double distance = prior->hold * log(value / prior->usual);
    return distance * distance;
}

void ew_regression_fit(ew_regression *regression, ew_observation *observations, size_t count) {
    const ew_term_sum formula = regression->formula;
    double logarithms = 0, least = INFINITY;
    for (size_t i = 0; i < count; i++)
        logarithms += log(observations[i].value);
    ew_regression trial = {.formula = formula, .unit = exp(logarithms / (double)count)};
    for (const double *norm = formula.norm.values; *norm != 0; norm++) {
        for (const double *steepness = formula.steepness.values; *steepness != 0; steepness++) {
            double score =
                surprise(&formula.norm, *norm) + surprise(&formula.steepness, *steepness);
            if (score >= least)
                continue;
            trial.norm = *norm, trial.steepness = *steepness;
            if (formula.sided)
                solve_sided(&trial, observations, count);
            else
                solve(&trial, observations, count);
            score += misfit(&trial, observations, count);
            if (score < least)
                least = score, *regression = trial;
        }
    }
}
