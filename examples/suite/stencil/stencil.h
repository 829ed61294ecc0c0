/* Heat spreads over a plate whose edges are held: Jacobi steps of a five-point stencil. */
#ifndef SUITE_STENCIL_H
#define SUITE_STENCIL_H

/* `plate` and `spare` start equal. The number of steps is even, and the result is in `plate`. */
void diffuse(float *plate, float *spare, int rows, int columns, int steps);

#endif
