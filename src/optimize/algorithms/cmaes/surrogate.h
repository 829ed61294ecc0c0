/* Ranks a generation of CMA-ES by a quadratic fitted to the archive's newest points. Only the most
 * promising samples are evaluated, and more of them until the fit ranks the newest points as the
 * function does. The fit's own minimum joins the next generation (after Hansen, 2019). */
#ifndef EW_OPTIMIZE_ALGORITHMS_CMAES_SURROGATE_H
#define EW_OPTIMIZE_ALGORITHMS_CMAES_SURROGATE_H

#include "optimize/algorithms/cmaes/cmaes.h"
#include "optimize/archive.h"

enum { EW_MOST_SCREENED = 128 }; /* samples of a generation */

typedef struct ew_surrogate {
    ew_cma *cma;
    const ew_archive *archive; /* whose rows have the value after the point */
    size_t most_terms, most_rows;

    struct {
        uint64_t first_row;    /* of this run */
        uint32_t done, wanted; /* of the order; both are 0 between generations */
        uint32_t has_minimum, unused;
        uint32_t order[EW_MOST_SCREENED];
        double values[EW_MOST_SCREENED]; /* by sample */
    } now;
    double *minimum;

    ew_trials trials;
    size_t terms, rows; /* of the last fit */
    double *design, *normal, *coefficients, *features, *values, *fitted;
    ew_sort_item *items, *spare;
} ew_surrogate;

/* Whether the budget is so small that fitting is worth its time. */
bool ew_surrogate_suits(const ew_island_plan *plan);
void ew_surrogate_take(ew_surrogate *model, ew_store *store, ew_cma *cma,
                       const ew_archive *archive);
/* Forgets the points so far. */
void ew_surrogate_restart(ew_surrogate *model);

/* As the calls of CMA-ES, but a generation may take several requests. Call the first before each.
 */
void ew_surrogate_next(ew_surrogate *model);
ew_trials ew_surrogate_propose(ew_surrogate *model);
void ew_surrogate_accept(ew_surrogate *model);
void ew_surrogate_transfer(ew_surrogate *model, ew_record *record);

#endif
