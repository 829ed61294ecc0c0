/* The optimisers. A new one is a source file, a name here and a line in the list of settings.c. */
#ifndef EW_OPTIMIZE_ALGORITHMS_ALGORITHMS_H
#define EW_OPTIMIZE_ALGORITHMS_ALGORITHMS_H

#include "evolve/algorithm.h"

extern const ew_algorithm ew_pso_algorithm, ew_cso_algorithm, ew_de_algorithm; /* in swarm/ */
extern const ew_algorithm ew_cmaes_algorithm, ew_full_cmaes_algorithm, ew_separable_cmaes_algorithm;
extern const ew_algorithm ew_nsga2_algorithm, ew_portfolio_algorithm;

#endif
