/* Small things that methods do with points, members and outcomes. */
#ifndef EW_EVOLVE_NUMERIC_POINTS_H
#define EW_EVOLVE_NUMERIC_POINTS_H

#include "base/arena.h"
#include "base/sort.h"
#include "evolve/algorithm.h"
#include "kernels/random.h"

static const ew_outcome EW_FAILED = {INFINITY, INFINITY};

/* An arena that remembers a failure, so that a run of allocations needs one check. */
typedef struct ew_store {
    ew_arena arena;
    bool failed;
} ew_store;

void *ew_store_take(ew_store *store, size_t count, size_t size);
#define EW_TAKE(store, array, count) ((array) = ew_store_take((store), (count), sizeof *(array)))
#define EW_RECORD_ARRAY(record, array, count)                                                      \
    ew_record_bytes((record), (array), (count) * sizeof *(array))

/* Room for `capacity` trials, with no gap between points. */
ew_trials ew_trials_take(ew_store *store, const ew_space *space, size_t capacity);

/* Unlike fmin and fmax this is no call. It gives `low` for NaN. */
static inline double ew_within(double value, double low, double high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

static inline bool ew_is_integer(const ew_space *space, size_t axis) {
    return space->integer && space->integer[axis];
}

static inline double ew_range(const ew_space *space, size_t axis) {
    return space->upper[axis] - space->lower[axis];
}

/* The stretch that first steps are a share of. It is the range, unless that dwarfs the first start,
 * whose size then says more. A start of 0 has no size, and stands for one near 1. */
static inline double ew_reach(const ew_island_plan *plan, size_t axis) {
    double range = ew_range(plan->space, axis);
    if (plan->start_count == 0)
        return range;
    double size = fabs(plan->starts[axis]);
    if (size == 0 || ew_is_integer(plan->space, axis))
        return range > 1000 * fmax(1, size) ? 10 * fmax(1, size) : range;
    return range > 50 * size ? fmax(10 * size, 1e-200) : range;
}

/* The nearest value that the variable may take. */
static inline double ew_admissible(const ew_space *space, size_t axis, double value) {
    if (ew_is_integer(space, axis))
        value = floor(value + 0.5);
    return ew_within(value, space->lower[axis], space->upper[axis]);
}

/* Strictly between 0 and 1. */
static inline double ew_share_of(uint32_t word) {
    return (word + 0.5) * 0x1p-32;
}

/* Sorts the items, stably, by values[index * stride]. */
void ew_sort_by(ew_sort_item *items, ew_sort_item *spare, size_t count, const double *values,
                size_t stride);

/* The rest are for one objective. */
static inline ew_outcome ew_trial_outcome(const ew_trials *trials, size_t trial) {
    return (ew_outcome){trials->values[trial], trials->violations[trial]};
}

static inline ew_outcome ew_member_outcome(const ew_space *space, const double *member) {
    return (ew_outcome){member[space->variables], member[space->variables + 1]};
}

/* A member that any point beats unless it failed. */
double *ew_member_take(ew_store *store, const ew_space *space);
/* These two replace `best` by the first of the best candidates, if that is better. They return
 * that candidate's outcome, and whether it was better. */
ew_outcome ew_keep_best_trial(const ew_space *space, const ew_trials *trials, double *best);
bool ew_keep_best_member(const ew_space *space, const double *members, size_t count, double *best);

#endif
