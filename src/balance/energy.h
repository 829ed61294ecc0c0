/* Trades seconds for joules: decides who works, and for how much of an iteration. */
#ifndef EW_BALANCE_ENERGY_H
#define EW_BALANCE_ENERGY_H

#include "balance/split.h"
#include "base/sort.h"

typedef struct ew_worker_power {
    double busy, idle; /* watts; the first is 0 while unknown */
    double samples;    /* of the busy power */
} ew_worker_power;

typedef struct ew_energy_objective {
    double weight;
    ew_worker_power *powers;
    double second_price, joule_price; /* the cost is linear in both */
    double *least_work, *most_work;   /* scratch, as the rest */
    double *work;
    ew_sort_item *order;
} ew_energy_objective;

/* False without memory. */
bool ew_energy_objective_start(ew_energy_objective *objective, size_t workers, double weight,
                               ew_arena *arena);
void ew_energy_objective_learn(ew_worker_power *power, double seconds, double joules);

/* Sets the prices from the workers' seconds in the fastest split. Returns false, and prices time
 * alone, if there is no weight on joules or some busy worker's power is unknown. */
bool ew_energy_objective_set_prices(ew_energy_objective *objective, size_t workers,
                                    const double *seconds, double longest);
double ew_energy_objective_cost(const ew_energy_objective *objective, size_t workers,
                                const double *seconds, double longest);

/* Sets lines whose fastest split is the cheapest for the task's own: a worker that should do less
 * than it could is made to look slower. `fastest` is the task's fastest split. */
void ew_energy_objective_bias(ew_energy_objective *objective, const ew_split_task *task,
                              const size_t *fastest, double fastest_seconds, ew_line *lines);

#endif
