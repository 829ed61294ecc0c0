/* The quadratic model of the Lagrangian, and the step that it suggests. */
#include "optimize/algorithms/sqp/sqp.h"

enum { MOST_RELAXATIONS = 16 };
/* A curvature that is too low costs a trial or two of a line search, and one that is too high costs
 * many iterations. So the first is low, and a step that finds less scales the whole Hessian. */
static const double FIRST_CURVATURE = 0.07, LEAST_SCALE = 0.3, DAMPING = 0.2;
/* Of a multiplier. At 1, a step that only restores a constraint would be no gain. */
static const double PENALTY = 1.5;
/* How far inside an inequality a step aims, so that rounding does not leave it outside. */
static const double MARGIN = 1e-12;

static bool is_equality(const ew_sqp *sqp, size_t output) {
    return output + sqp->space->equalities >= sqp->width;
}

static double excess_of(const ew_sqp *sqp, const double *outputs, size_t output) {
    return is_equality(sqp, output) ? fabs(outputs[output]) : fmax(0, outputs[output]);
}

double ew_sqp_merit_change(const ew_sqp *sqp, const double *outputs) {
    double change = (outputs[0] - sqp->outputs[0]) / sqp->run.unit;
    for (size_t j = 1; j < sqp->width; j++)
        change +=
            sqp->penalties[j] * (excess_of(sqp, outputs, j) - excess_of(sqp, sqp->outputs, j));
    return change;
}

static void find_lagrangian(ew_sqp *sqp, double *slopes) {
    memset(slopes, 0, sqp->n * sizeof *slopes);
    sqp->multipliers[0] = 1 / sqp->run.unit;
    sqp->routines->add_rows(slopes, sqp->n, sqp->slopes, sqp->n, sqp->multipliers, sqp->width);
}

void ew_sqp_reset(ew_sqp *sqp) {
    for (size_t i = 0; i < sqp->n * sqp->n; i++)
        sqp->hessian[i] = i % (sqp->n + 1) == 0 ? (sqp->width > 1 ? 1 : FIRST_CURVATURE) : 0;
    memset(sqp->penalties, 0, sqp->width * sizeof(double));
    sqp->run.updates = 0;
}

/* BFGS, with Powell's damping to keep the Hessian positive. */
void ew_sqp_update(ew_sqp *sqp) {
    const ew_routines *routines = sqp->routines;
    size_t n = sqp->n;
    if (sqp->run.iteration == 0) {
        double length = sqrt(routines->dot(sqp->slopes, sqp->slopes, n));
        sqp->run.unit = length > 0 && length < INFINITY ? length : 1;
        ew_sqp_reset(sqp);
    }
    if (!sqp->run.has_step)
        return;
    sqp->run.has_step = false;
    double *change = sqp->gradient, *expected = sqp->work;
    find_lagrangian(sqp, change);
    for (size_t i = 0; i < n; i++) {
        change[i] -= sqp->lagrangian[i];
        expected[i] = routines->dot(sqp->hessian + i * n, sqp->step, n);
    }
    double found = routines->dot(change, sqp->step, n);
    double modelled = routines->dot(expected, sqp->step, n);
    if (!(modelled > 0 && isfinite(found)))
        return;
    if (found < modelled && found > 0) {
        double share = fmax(LEAST_SCALE, found / modelled);
        for (size_t i = 0; i < n * n; i++)
            sqp->hessian[i] *= share;
        for (size_t i = 0; i < n; i++)
            expected[i] *= share;
        modelled *= share;
    }
    if (found < DAMPING * modelled) {
        double share = (1 - DAMPING) * modelled / (modelled - found);
        for (size_t i = 0; i < n; i++)
            change[i] = share * change[i] + (1 - share) * expected[i];
        found = DAMPING * modelled;
    }
    for (size_t i = 0; i < n; i++) {
        routines->add_rows(sqp->hessian + i * n, n, change, n, &(double){change[i] / found}, 1);
        routines->add_rows(sqp->hessian + i * n, n, expected, n, &(double){-expected[i] / modelled},
                           1);
    }
    sqp->run.updates++;
}

static void linearise(ew_sqp *sqp) {
    ew_qp *qp = &sqp->qp;
    size_t n = sqp->n;
    for (size_t k = 0; k < n; k++) {
        size_t axis = sqp->axes[k];
        sqp->gradient[k] = sqp->slopes[k] / sqp->run.unit;
        qp->lower[k] = (sqp->space->lower[axis] - sqp->point[axis]) / sqp->reach[k];
        qp->upper[k] = (sqp->space->upper[axis] - sqp->point[axis]) / sqp->reach[k];
    }
    for (size_t j = 1; j < sqp->width; j++) {
        const double *slopes = sqp->slopes + j * n;
        double length = sqrt(sqp->routines->dot(slopes, slopes, n));
        sqp->lengths[j] = length > 0 ? length : INFINITY;
        for (size_t k = 0; k < n; k++)
            qp->normals[(j - 1) * n + k] = slopes[k] / sqp->lengths[j];
    }
}

/* Asks only for a share of each violation to go, if the linear constraints cannot all be met.
 * Returns that share, or NaN. */
static double solve_relaxed(ew_sqp *sqp) {
    double share = 1;
    for (int i = 0; i < MOST_RELAXATIONS; i++, share /= i < 3 ? 2 : 4) {
        for (size_t j = 1; j < sqp->width; j++) {
            double offset = sqp->outputs[j] / sqp->lengths[j];
            bool equality = is_equality(sqp, j);
            sqp->qp.offsets[j - 1] = offset * (equality || offset > 0 ? share : 1) +
                                     (equality || i || isinf(sqp->lengths[j]) ? 0 : MARGIN);
        }
        if (ew_qp_solve(&sqp->qp, sqp->factor, sqp->gradient))
            return share;
    }
    return NAN;
}

bool ew_sqp_find_direction(ew_sqp *sqp) {
    size_t n = sqp->n;
    for (int round = 0; round < 2; round++) {
        memcpy(sqp->factor, sqp->hessian, n * n * sizeof(double));
        if (ew_cholesky(sqp->routines, sqp->factor, n))
            break;
        ew_sqp_reset(sqp);
    }
    linearise(sqp);
    double share = solve_relaxed(sqp);
    if (isnan(share))
        return false;
    memcpy(sqp->direction, sqp->qp.x, n * sizeof(double));
    sqp->run.slope = sqp->routines->dot(sqp->gradient, sqp->direction, n);
    for (size_t j = 1; j < sqp->width; j++) {
        sqp->multipliers[j] = sqp->qp.multipliers[j - 1] / sqp->lengths[j];
        double least = PENALTY * fabs(sqp->multipliers[j]);
        sqp->penalties[j] = fmax(least, (sqp->penalties[j] + least) / 2);
        if (!isinf(sqp->lengths[j]))
            sqp->run.slope -= share * sqp->penalties[j] * excess_of(sqp, sqp->outputs, j);
    }
    find_lagrangian(sqp, sqp->lagrangian);
    return sqp->run.slope < 0;
}
