#ifndef EW_BALANCE_BALANCER_H
#define EW_BALANCE_BALANCER_H

#include "balance/energy.h"
#include "balance/model.h"

/* For trying a worker again that was left out. */
typedef struct ew_retry {
    size_t blocks;   /* that it last had */
    double failures; /* of earlier trials; they fade while it works */
    double loss;     /* scratch: what trying it would cost, in iterations */
} ew_retry;

struct ew_balancer {
    ew_arena arena;
    size_t workers;
    ew_balance_axis axis;
    ew_balance_model model;
    ew_energy_objective objective;
    ew_block_bounds *bounds;
    double move_seconds;
    size_t *cuts;
    size_t moved;
    double regret;    /* the iterations' worth that staying at these cuts has cost */
    double promised;  /* the longest time that the latest update's move should give, or 0 */
    double shortfall; /* by what part moves have lately fallen short of their predicted gain */
    double
        deadlock; /* iterations for which workers have waited without the model seeing a way out */
    double patience; /* with that; it grows each time that it runs out */
    ew_retry *excluded;
    uint64_t next_trial; /* the iteration before which there is none */
    /* Scratch. */
    size_t *proposal, *fastest;
    ew_block_bounds *trial_bounds;
    ew_line *biased_lines;
    double *seconds;
};

/* After the model has learnt from an iteration: whether to move to the cuts in `proposal`. */
bool ew_balancer_decide(ew_balancer *balancer);

#endif
