/* A step of searches of subsets, and what their islands do when they meet. */
#ifndef EW_SELECT_SEARCH_STEP_H
#define EW_SELECT_SEARCH_STEP_H

#include "runtime/flow.h"
#include "runtime/task.h"
#include "select/search/islands.h"

enum { EW_MIGRATION_INTERVAL = 10, EW_HISTORY_SIZE = 64 };

/* Evaluates and delivers a span's items, which come from one island. */
typedef ew_status ew_span_solver(void *context, const ew_flow *flow, ew_flow_span span,
                                 ew_error *error);

typedef struct ew_subset_step {
    ew_runtime *runtime;
    const ew_evaluator *evaluator; /* without `encode` it keeps to the CPU */
    ew_span_solver *solver; /* NULL, or what takes the workers' place, on this thread alone */
    void *context;
    ew_search *searches;
    ew_task_chunk islands; /* numbered through the searches */
    uint32_t from, to;     /* generations, with no meeting between them */
} ew_subset_step;

/* After a failure the searches are fit only to be freed. */
ew_status ew_subset_step_run(const ew_subset_step *step, ew_error *error);

uint64_t ew_subset_search_proposals(const ew_search *search);
/* The generation at which the islands meet next, or the budget ends. */
uint32_t ew_subset_search_next_stop(const ew_search *search);

/* Records that the islands have completed `generation`; migrates and applies the stop rules. */
void ew_subset_search_reach(ew_search *search, uint32_t generation);

/* Adds the islands' present members to the front, and returns its hypervolume. Between migrations
 * that changes what a search goes on to find, so it must be the last thing done. */
double ew_subset_search_collect(ew_search *search);

/* A search but for its islands. `items` is as for ew_subset_transfer. */
void ew_subset_search_transfer(ew_search *search, const uint32_t *items, ew_record *record);

#endif
