/* CMA-ES with active updates and diagonal decoding (Akimoto and Hansen, 2020). A sample is
 * mean + scale * (A z) for a normal z. A is the triangular factor of the correlations, so
 * no eigenvectors are needed; the separable form leaves it out. */
#ifndef EW_OPTIMIZE_ALGORITHMS_CMAES_CMAES_H
#define EW_OPTIMIZE_ALGORITHMS_CMAES_CMAES_H

#include "evolve/numeric/points.h"
#include "evolve/numeric/routines.h"
#include "optimize/algorithms/algorithms.h"

/* How fast a part of the covariance learns: from the path, and from the samples. */
typedef struct ew_cma_rates {
    double path, samples;
    double negative; /* what the weights of the worse half sum to, without its sign */
} ew_cma_rates;

/* The numbers of a run, from one restart to the next. Stored as it is. */
typedef struct ew_cma_run {
    uint32_t population, generation;
    uint32_t unfactored; /* generations gathered in `change` */
    uint32_t flat;       /* generations in a row whose samples nearly tied */
    uint32_t improved;   /* the generation at which `median` last fell */
    uint32_t has_migrant;
    ew_outcome median;
    double sigma_path_weight, shape_path_weight; /* their variances so far, which start at 0 */
    double least_pivot;                          /* of A; 1 without any correlation */
} ew_cma_run;

typedef struct ew_cma {
    ew_island_plan plan;
    const ew_routines *routines;
    ew_store store;
    size_t variables;
    bool full;
    uint32_t most_population;

    uint32_t generation, restarts;
    ew_cma_run run;
    double *mean, *scale, *sigma_path, *shape_path;
    double *factor; /* A, a column a row; its rows have the length 1 */
    double *change; /* what the next factoring adds to the identity; the upper triangle */
    double *best;

    /* From the population: */
    double *weights; /* by rank; the positive ones sum to 1, and the negative ones to -1 */
    double parents;  /* their effective number */
    double sigma_rate, sigma_damping, shape_rate;
    ew_cma_rates diagonal, correlations;

    ew_trials trials;
    double *normals;              /* z of each trial, and a row for the path */
    double *shares, *row_weights; /* of each of those */
    double *excesses; /* of each trial: how far outside the box it fell, in deviations, squared */
    double *step, *work, *root;
    ew_sort_item *order, *spare;
} ew_cma;

/* Begins a run at `start`, or else anywhere, with this share of each reach or range as deviation.
 * The second keeps the distribution. A population lies between the plan's and the most. */
void ew_cma_restart(ew_cma *cma, uint32_t population, const double *start, double deviation);
void ew_cma_resize(ew_cma *cma, uint32_t population);
/* After a propose: makes the first sample aim at the point. */
void ew_cma_inject(ew_cma *cma, const double *point);
/* The z whose sample would be the point. */
void ew_cma_standardise(const ew_cma *cma, const double *point, double *z);

/* Derives weights and rates from run.population. */
void ew_cma_tune(ew_cma *cma);
/* Learns from the trials, which `order` ranks. */
void ew_cma_update(ew_cma *cma);

/* y = A z, and z = A^-1 y in place. */
void ew_cma_shape(const ew_cma *cma, const double *z, double *y);
void ew_cma_unshape(const ew_cma *cma, double *y);
/* Adds the weighted outer products of `rows` of the normals, less `shrink` times the identity. */
void ew_cma_gather(ew_cma *cma, size_t rows, double shrink);
/* Multiplies what was gathered into A. */
void ew_cma_factor(ew_cma *cma);

#endif
