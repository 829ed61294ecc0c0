/* Turns the fronts of a split's searches into one. At each size or cost, every search votes for its
 * best subset within it, and the items with most votes make the consensus. */
#ifndef EW_SELECT_SEARCH_CONSENSUS_H
#define EW_SELECT_SEARCH_CONSENSUS_H

#include "select/split.h"

/* Offers each consensus to `front`, scored on all training rows. The searches are attached. */
ew_status ew_find_consensus(const ew_scope *scope, const ew_split *split, const ew_search *searches,
                            ew_front *front, ew_error *error);

/* Adds to votes[i] the searches whose best subset holds the view's feature i. */
void ew_count_votes(const ew_search *searches, size_t count, uint32_t *votes);

static inline const ew_subset *ew_best_subset(const ew_search *search) {
    return ew_front_genome(&search->front, search->front.count - 1);
}

#endif
