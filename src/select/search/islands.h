/* NSGA-II over subsets, as an ew_old_algorithm. */
#ifndef EW_SELECT_SEARCH_ISLANDS_H
#define EW_SELECT_SEARCH_ISLANDS_H

#include "evolve/search.h"
#include "select/prepare/view.h"
#include "select/search/breeding.h"

/* What the islands search. While they are detached it has only the space's max_size. */
typedef struct ew_subset_task {
    const ew_view *view;
    const float *prices;    /* NULL, or the price of each of the view's features */
    bool prices_are_shares; /* of the loss; else they are added to it */
    ew_subset_space space;
    uint64_t seed;
    uint32_t first_island; /* so that each resample has random streams of its own */
} ew_subset_task;

typedef struct ew_subset_islands ew_subset_islands;

size_t ew_subset_islands_bytes(const ew_subset_space *space, uint32_t islands, uint32_t population);

/* `task` must outlive them, and its max_size must not grow. NULL without memory. */
ew_subset_islands *ew_subset_islands_new(const ew_subset_task *task, uint32_t islands,
                                         uint32_t population);
void ew_subset_islands_free(ew_subset_islands *islands);

/* Islands start detached, and without members. Then, and in records, subsets hold the problem's
 * item numbers, so a checkpoint does not depend on how items were ranked. Attaching turns them, and
 * the front's, into the view's numbers, which `places` has for each of `items`; it fails with
 * EW_BAD_INPUT if a subset does not fit the task. Detaching frees the members. */
ew_status ew_subset_islands_attach(ew_subset_islands *islands, ew_front *front,
                                   const uint32_t *places, size_t items);
void ew_subset_islands_detach(ew_subset_islands *islands, ew_front *front);

/* While this is on, records of attached islands hold the view's numbers, and may be read too. */
void ew_subset_islands_record_as_attached(ew_subset_islands *islands, bool on);

ew_point ew_subset_objectives(const ew_subset_task *task, const ew_subset *subset,
                              ew_fitness_value value);

/* Points are (loss with prices, size or cost). For kmeans they are w / (1 + w) and 1 / (1 + b),
 * from the mean distances within and between clusters: a fixed scale from 0 to 1. */
extern const ew_old_algorithm ew_subset_algorithm;

#endif
