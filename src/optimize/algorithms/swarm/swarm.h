/* The islands of PSO, CSO and DE on the host. kernels/optimize defines their generations. */
#ifndef EW_OPTIMIZE_ALGORITHMS_SWARM_SWARM_H
#define EW_OPTIMIZE_ALGORITHMS_SWARM_SWARM_H

#include "kernels/optimize/population.h"
#include "optimize/algorithms/algorithms.h"
#include "runtime/backends/cpu/per_isa.h"

/* The steps of a generation, for trials `begin` up to `end`. Ranges may run at once, but all must
 * be compared before any is kept. */
typedef struct ew_swarm_steps {
    void (*breed)(ew_population *population, const double *box, int begin, int end);
    /* `outputs` has a row for each of those trials; NULL if their outcomes are in the population.
     */
    void (*compare)(ew_population *population, int begin, int end, const double *outputs,
                    int constraints);
    void (*keep)(ew_population *population, int begin, int end);
    /* Ends the generation. Returns whether a trial has met the target. */
    bool (*settle)(ew_population *population);
} ew_swarm_steps;

extern const ew_swarm_steps EW_FOR_EVERY_ISA(ew_swarm_steps);

/* What the three methods' `create` returns. */
typedef struct ew_swarm {
    ew_population *population;
    size_t bytes;    /* of the population */
    double *box;     /* as kernels/optimize/breed.h wants it */
    uint32_t *order; /* room to sort the members */
    uint64_t budget;
    uint32_t has_bred; /* particles have moved, which DE's members do not; so not again */
    const ew_swarm_steps *steps;
} ew_swarm;

enum { EW_BOX_ROWS = 3 };

/* Of the whole block that has this head. */
static inline size_t ew_population_bytes(const ew_population *population) {
    ew_population *head = (ew_population *)population;
    return (size_t)((char *)ew_row(head, EW_ROW_KINDS, 0) - (char *)head);
}

/* Of the population's next generations. */
static inline uint64_t ew_population_evaluations(const ew_population *population,
                                                 uint64_t generations) {
    if (generations == 0)
        return 0;
    return (uint64_t)ew_trial_count(population, population->generation) +
           (generations - 1) * (uint64_t)ew_trial_count(population, 1);
}

/* Of its generations so far, if none was cut short. */
uint64_t ew_swarm_evaluations(const ew_swarm *swarm);
/* How many take it from `evaluations` to `goal`, without one that would pass its budget. */
uint64_t ew_swarm_generations_to(const ew_swarm *swarm, uint64_t evaluations, uint64_t goal);

/* The padded length of a row. */
size_t ew_swarm_stride(uint32_t variables);
/* From 0 to 1 for a space without bounds, in which points are only scored. The caller frees it.
 * NULL without memory. */
double *ew_swarm_make_box(const ew_space *space);

#endif
