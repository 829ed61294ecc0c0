/* Greedy ridge: adds, again and again, the item that most lowers the ridge fitness. Each step adds
 * a column to a Cholesky factor, so it costs one product of the new column with all the others. */
#ifndef EW_SELECT_SCREEN_GREEDY_H
#define EW_SELECT_SCREEN_GREEDY_H

#include "select/prepare/design.h"
#include "select/settings.h"
#include "select/targets/target.h"

/* What the paths of one set of training rows start from. */
typedef struct ew_greedy_plan {
    const ew_kernels *kernels;
    const ew_problem *problem;
    const ew_select_options *options;
    const ew_item_design *design; /* of all rows; the kept items are its first */
    const uint32_t *items;        /* the design's */
    const ew_coded_target *target;
    ew_row_list training, tests; /* places among the design's rows */
} ew_greedy_plan;

typedef struct ew_greedy {
    ew_greedy_plan plan;
    /* The candidates: the items that explain most of the training rows alone. */
    uint32_t count;
    uint32_t *places;    /* in the design */
    uint32_t *first;     /* each one's first dimension, and the end */
    float *discounts;    /* of their gains, for their costs; NULL without costs */
    ew_columns columns;  /* centred, and weighted */
    ew_columns tests;    /* centred */
    ew_columns products; /* of each dimension: with each output of the target, and with itself */
    float **cached;      /* for each dimension, NULL or its products with all of them */
    double rows;         /* as many of equal weight would be as informative */
    float variance;      /* of the target */

    /* Of the present path. */
    float penalty, loss;
    double cost;
    uint32_t size;
    bool *taken;
    ew_columns left;   /* what the path leaves of `products` */
    ew_columns factor; /* a column a step: the dimensions, and then the tests */
    uint32_t most_steps;
    ew_columns predicted; /* for the tests, a column an output */
    float *gains, *spare;
    ew_arena memory;
} ew_greedy;

enum { EW_NO_CANDIDATE = -1, EW_MOST_RIDGE_DIMENSIONS = 512 };

/* Returns false without memory. Call ew_greedy_free even then. */
bool ew_greedy_init(ew_greedy *greedy, const ew_greedy_plan *plan);
void ew_greedy_free(ew_greedy *greedy);

void ew_greedy_start(ew_greedy *greedy, float penalty);

/* The candidate to add next, a kept one first; EW_NO_CANDIDATE if none is left that fits. */
int32_t ew_greedy_best(const ew_greedy *greedy);

/* Returns false without memory. */
bool ew_greedy_add(ew_greedy *greedy, uint32_t candidate);

#endif
