/* An evolutionary algorithm, as a search sees it: one island at a time. */
#ifndef EW_EVOLVE_ALGORITHM_H
#define EW_EVOLVE_ALGORITHM_H

#include <math.h>

#include "evowatt/optimize.h"
#include "kernels/optimize/outcome.h"
#include "runtime/job.h"

/* What all islands share. A member is a row of `variables` coordinates, `objectives` values and
 * one violation: the sum of the constraints' positive parts. A point that failed (any output is
 * NaN, or a value is infinite) has +infinity in all of those, so no algorithm ever sees a NaN.
 * Migration never looks into the coordinates, so they may hold any genome, such as a subset. */
typedef struct ew_space {
    uint32_t variables, objectives, constraints;
    const double *lower, *upper; /* finite; they may be equal; whole for an integer variable */
    const bool *integer;         /* NULL if no variable is */
    const bool *unordered;       /* likewise, of the integers that stand for categories */
    uint32_t equalities;         /* the last constraints, which are met within the tolerance of 0 */
    double tolerance;
    bool is_noisy; /* as the user says */
} ew_space;

static inline size_t ew_member_size(const ew_space *space) {
    return (size_t)space->variables + space->objectives + 1;
}

/* Pointers outlive the island. */
typedef struct ew_island_plan {
    const ew_space *space;
    uint64_t seed;
    uint32_t island; /* random streams are keyed by seed, island, generation and individual */
    uint32_t population;
    /* This island's evaluations, or 0 if only time, target or stall ends it. The budget settles
     * sizes and never changes, but a resumed run may have a higher limit. */
    uint64_t budget, limit;
    const double *starts; /* points, in the box, that the first generation must begin with */
    uint32_t start_count; /* at most the population */
    const void *problem;  /* what else the algorithm needs to know */
} ew_island_plan;

/* A generation's points, in the island's own memory. The caller fills in the rest.
 * Subsets are no points, and give only their count. */
typedef struct ew_trials {
    uint32_t count;      /* of points, at least 1 */
    size_t stride;       /* doubles from one point to the next */
    double *points;      /* finite, inside the box, and whole where the variable is an integer */
    double *values;      /* count x objectives */
    double *violations;  /* count */
    double *constraints; /* count x constraints, or NULL if only the violations are wanted */
    bool are_repeats;    /* each is to be evaluated, even if the point has been before */
} ew_trials;

/* Calls for different islands may run at once. No result depends on `isa`. */
typedef struct ew_algorithm {
    const char *name;
    bool multi_objective; /* it takes two or more objectives, and else only one */
                          /* These three are for `optimize`, which chooses sizes by them. */
    uint32_t least_population;
    uint32_t (*default_population)(const ew_space *space, uint64_t budget);
    /* About what create allocates, so that a search too large for memory is refused. */
    double (*bytes)(const ew_island_plan *plan);
    void *(*create)(const ew_island_plan *plan, ew_isa isa); /* NULL without memory */
    void (*destroy)(void *island);

    /* Breeds the next generation; an island counts its own. Trials past the end of the budget
     * are not evaluated, and come back as failed. In `optimize`, a second call before the accept
     * gives the same points, and so does one after a transfer. */
    ew_trials (*propose)(void *island);
    /* Optional, after a propose: points that later ones will hold, whatever the answers are. It
     * gives them in order, in parts from index 0, until a count of 0. */
    ew_trials (*preview)(void *island, uint32_t index);
    void (*accept)(void *island);

    /* The next two are called only between an accept and the next propose. This one copies out
     * up to `most` members, best first, and returns how many. With one objective the first is the
     * best that the island has ever held. It changes nothing, and gives a head of one list. */
    uint32_t (*emigrate)(void *island, uint32_t most, double *members);
    void (*immigrate)(void *island, uint32_t count, const double *members);
    /* All that the island needs to go on, given its plan. It may be called at any time.
     * Reading must check whatever is used as a count or an index. */
    void (*transfer)(void *island, ew_record *record);
    /* Reads a checkpoint of format 1; NULL if `transfer` does. */
    void (*upgrade)(void *island, ew_record *record);
    /* Optional: gives the best outcome, and returns what that is an average of. */
    ew_noise_report (*noise)(const void *island, ew_outcome *best);
    /* Optional: the evaluations without a gain that are too few to count as a stall. */
    uint64_t (*patience)(const ew_space *space);
} ew_algorithm;

#endif
