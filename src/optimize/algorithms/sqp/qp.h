/* Convex quadratic programs by Goldfarb and Idnani's dual method. */
#ifndef EW_OPTIMIZE_ALGORITHMS_SQP_QP_H
#define EW_OPTIMIZE_ALGORITHMS_SQP_QP_H

#include "evolve/numeric/cholesky.h"
#include "evolve/numeric/points.h"
#include "evolve/numeric/routines.h"

/* The least of x' H x / 2 + g' x, with lower <= x <= upper and with normal . x + offset at or below
 * 0 for each constraint, or at 0 for the last `equalities`. */
typedef struct ew_qp {
    const ew_routines *routines;
    size_t n, constraints, equalities;
    double *normals, *offsets; /* a row of length 1 or 0, and a number, for each constraint */
    double *lower, *upper;
    double *x, *multipliers; /* the answer */

    /* The active constraints. Bounds are numbered after the others, the lower ones first. */
    size_t count;
    uint32_t *active;
    double *duals, *signs; /* an equality enters with the sign that it was violated by */
    bool *is_active;
    double *basis, *triangle; /* J and R of the method, a column a row */
    double *normal, *image, *shifts;
} ew_qp;

void ew_qp_take(ew_qp *qp, ew_store *store, size_t n, size_t constraints, size_t equalities,
                ew_isa isa);
/* `factor` is Cholesky's of H. Returns false if the constraints contradict each other. */
bool ew_qp_solve(ew_qp *qp, const double *factor, const double *gradient);

#endif
