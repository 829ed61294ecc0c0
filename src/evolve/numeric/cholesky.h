/* Solves symmetric, positive definite systems. */
#ifndef EW_EVOLVE_NUMERIC_CHOLESKY_H
#define EW_EVOLVE_NUMERIC_CHOLESKY_H

#include "evolve/numeric/routines.h"

/* Replaces the lower triangle of a symmetric matrix by L, with L L' equal to it. Returns false if
 * it is not positive definite. The second solves L L' x = b in place. */
bool ew_cholesky(const ew_routines *routines, double *matrix, size_t n);
void ew_cholesky_solve(const ew_routines *routines, const double *factor, size_t n, double *b);

#endif
