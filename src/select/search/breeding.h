/* Subsets as genomes, and how new ones are made. Each is valid, once it is affordable. */
#ifndef EW_SELECT_SEARCH_BREEDING_H
#define EW_SELECT_SEARCH_BREEDING_H

#include <stdbool.h>
#include <stddef.h>

#include "kernels/random.h"

/* Features are a view's numbers, which run from the most promising. */
typedef struct ew_subset {
    uint32_t size;
    uint32_t features[]; /* ascending; room for twice the space's max_size */
} ew_subset;

typedef struct ew_subset_space {
    uint32_t candidates;
    uint32_t kept; /* every subset holds the features below this */
    uint32_t max_size;
    bool ranked;     /* draw promising features more often */
    bool head_start; /* the ranking is good enough for some subsets to start as its head */
    const uint32_t
        *start; /* NULL, or what heads take before the ranking, the kept features first */
    uint32_t start_length;
    const double *costs; /* NULL, or one a candidate */
    double max_cost;     /* which the kept ones and any one other stay within; may be infinite */
} ew_subset_space;

/* A child of two parents may exceed max_size until it is trimmed. */
static inline size_t ew_subset_bytes(const ew_subset_space *space) {
    return sizeof(ew_subset) + 2 * (size_t)space->max_size * sizeof(uint32_t);
}

void ew_subset_copy(ew_subset *to, const ew_subset *from);
uint64_t ew_subset_hash(const ew_subset *subset);

/* A sparse start: a search that starts half full stays large. */
void ew_subset_start(const ew_subset_space *space, ew_random *random, ew_subset *child);

/* The `number`-th of `count` heads, whose sizes rise evenly to the most. */
void ew_subset_head(const ew_subset_space *space, uint32_t number, uint32_t count,
                    ew_subset *child);

/* The second objective: the size, or the sum of the costs. */
double ew_subset_cost(const ew_subset_space *space, const ew_subset *subset);

/* Removes features until the subset is within max_cost. */
void ew_subset_afford(const ew_subset_space *space, ew_random *random, ew_subset *child);

/* Keeps what both parents hold, and half of the rest. */
void ew_subset_cross(const ew_subset_space *space, const ew_subset *mother, const ew_subset *father,
                     ew_random *random, ew_subset *child);

/* Adds, removes or swaps one feature. A new one sometimes comes from `donor`. */
void ew_subset_mutate(const ew_subset_space *space, const ew_subset *donor, ew_random *random,
                      ew_subset *child);

#endif
