/* Finite differences. They are forward while that gains, then central, and wide for a function
 * whose values are coarse, as those of a program that prints six digits. */
#include "optimize/algorithms/sqp/sqp.h"

enum { MOST_RETRIES = 4 };
/* In units of the reach. */
static const double FIRST_DIFFERENCE = 1e-8, LEAST_DIFFERENCE = 1e-11, MOST_DIFFERENCE = 1e-6;
static const double COARSE_DIFFERENCE = 1e-3;

/* It balances the error of rounding against that of curvature. */
static double difference(const ew_sqp *sqp, size_t k) {
    if (sqp->run.differences == EW_COARSE)
        return COARSE_DIFFERENCE;
    double least = 1e-11 * fabs(sqp->point[sqp->axes[k]]) / sqp->reach[k];
    if (sqp->run.updates == 0 || sqp->width > 1)
        return fmax(least, FIRST_DIFFERENCE);
    double rounding = 1e-15 * fabs(sqp->outputs[0]) / sqp->run.unit;
    double balanced = 2 * sqrt(rounding / sqp->hessian[k * sqp->n + k]);
    return fmax(least, ew_within(balanced, LEAST_DIFFERENCE, MOST_DIFFERENCE));
}

/* A probe that failed is tried again a little further out, and then on the other side. */
static void place(ew_sqp *sqp, size_t probe) {
    size_t k = probe / 2, axis = sqp->axes[k], tries = sqp->run.tries;
    double offset = difference(sqp, k) * sqp->reach[k] * (1 + 0.3 * (double)tries);
    offset *= (probe % 2 ? -1 : 1) * (tries % 2 ? -1.1 : 1);
    double position = sqp->point[axis] + offset;
    if (position != ew_admissible(sqp->space, axis, position))
        position = sqp->point[axis] - 2 * offset;
    sqp->probes[probe] = ew_admissible(sqp->space, axis, position);
}

void ew_sqp_ask_slopes(ew_sqp *sqp) {
    sqp->run.stage = EW_SQP_SLOPES;
    sqp->run.tries = 0;
    for (size_t probe = 0; probe < 2 * sqp->n; probe++) {
        sqp->probes[probe] = sqp->probed[probe * (sqp->width + 1)] = NAN;
        if (probe % 2 == 0 || sqp->run.differences != EW_FORWARD)
            place(sqp, probe);
    }
}

/* Of a row of `probed`: its offset, or NaN, and its outputs. */
static double slope_to(const ew_sqp *sqp, const double *row, size_t output) {
    return (row[1 + output] - sqp->outputs[output]) / row[0];
}

/* Returns how many variables changed no output. */
static size_t find_slopes(ew_sqp *sqp) {
    size_t flat = 0, n = sqp->n;
    for (size_t k = 0; k < n; k++) {
        const double *one = sqp->probed + 2 * k * (sqp->width + 1), *other = one + sqp->width + 1;
        bool changed = false;
        for (size_t j = 0; j < sqp->width; j++) {
            double first = slope_to(sqp, one, j), second = slope_to(sqp, other, j);
            double slope = first - (first - second) / (*one - *other) * *one;
            slope = isfinite(slope) ? slope : isfinite(first) ? first : second;
            slope = sqp->slopes[j * n + k] = isfinite(slope) ? slope : 0;
            changed |= slope != 0;
        }
        flat += !changed;
    }
    return flat;
}

bool ew_sqp_read_slopes(ew_sqp *sqp) {
    ew_sqp_run *run = &sqp->run;
    bool waiting = false;
    run->tries++;
    for (size_t probe = 0, trial = 0; probe < 2 * sqp->n; probe++) {
        if (isnan(sqp->probes[probe]))
            continue;
        double *row = sqp->probed + probe * (sqp->width + 1);
        double offset = sqp->probes[probe] - sqp->point[sqp->axes[probe / 2]];
        sqp->probes[probe] = NAN;
        if (ew_sqp_read(sqp, trial++, row + 1)) {
            *row = offset / sqp->reach[probe / 2];
        } else if (run->tries <= MOST_RETRIES) {
            place(sqp, probe);
            waiting = true;
        }
    }
    if (waiting)
        return false;
    if (4 * find_slopes(sqp) < 3 * sqp->n || run->iteration > 0 || run->differences == EW_COARSE)
        return true;
    run->differences = EW_COARSE;
    ew_sqp_ask_slopes(sqp);
    return false;
}
