/* NSGA-II over subsets, as an ew_algorithm. */
#ifndef EW_SELECT_SEARCH_ISLANDS_H
#define EW_SELECT_SEARCH_ISLANDS_H

#include "evolve/search.h"
#include "runtime/evaluator.h"
#include "select/prepare/view.h"
#include "select/search/breeding.h"

/* What the islands search: the `problem` of their plans. While they are detached it has only the
 * space's max_size. */
typedef struct ew_subset_task {
    const ew_view *view;
    const float *prices;    /* NULL, or the price of each of the view's features */
    bool prices_are_shares; /* of the loss; else they are added to it */
    ew_subset_space space;
    uint64_t seed;
    uint32_t first_island; /* so that each resample has random streams of its own */
    const uint32_t
        *items; /* while attached, the problem's number of each of the view's; else NULL */
} ew_subset_task;

size_t ew_subset_islands_bytes(const ew_subset_space *space, uint32_t islands, uint32_t population);

/* The rows in which members travel. The task's max_size must not grow beyond this space's. */
ew_space ew_subset_member_space(const ew_subset_space *space);

/* An island takes its memory only when it is needed. The first returns false without memory, and
 * the second drops the members too. */
bool ew_subset_island_allocate(void *state);
void ew_subset_island_empty(void *state);

/* Before each propose: which generation it is, which keys the random streams, and its size. */
void ew_subset_island_seek(void *state, uint32_t generation, uint32_t proposals);
/* Between a propose and its accept. Calls for different candidates may run at once. */
void ew_subset_island_describe(const void *state, uint32_t candidate, ew_flow_request *request);
void ew_subset_island_deliver(void *state, uint32_t candidate, const ew_answer *answer);

/* With `items`, the record gets those numbers in place of the subsets' own. */
void ew_subset_transfer(const ew_subset_task *task, ew_subset *subset, const uint32_t *items,
                        ew_record *record);
void ew_subset_island_transfer(void *state, const uint32_t *items, ew_record *record);

/* Searches start detached. Then, and in checkpoints, subsets hold the problem's item numbers, so a
 * checkpoint does not depend on how items were ranked. This maps the features below `bound` of the
 * islands' and the front's subsets, and returns whether they all fit the task. */
bool ew_subset_search_renumber(ew_search *search, const uint32_t *map, size_t bound);

ew_point ew_subset_objectives(const ew_subset_task *task, const ew_subset *subset,
                              ew_fitness_value value);

/* Points are (loss with prices, size or cost). For kmeans they are w / (1 + w) and 1 / (1 + b),
 * from the mean distances within and between clusters: a fixed scale from 0 to 1. */
extern const ew_algorithm ew_subset_algorithm;

#endif
