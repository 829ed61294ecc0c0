/* A search: islands of one algorithm, their migration, their front and the rules that stop them.
 * Several searches advance together, so that all their islands fill one batch. */
#ifndef EW_EVOLVE_SEARCH_H
#define EW_EVOLVE_SEARCH_H

#include "evolve/pareto/front.h"
#include "runtime/flow.h"

/* Which generation an island is to breed. Random streams are keyed by nothing else. */
typedef struct ew_brood {
    uint32_t island, generation;
    uint32_t proposals; /* the population, or fewer as the budget ends */
} ew_brood;

/* `state` holds all islands. Calls for different islands, and for different candidates,
 * may run at once. */
typedef struct ew_old_algorithm {
    /* Returns how many of the proposals are new, and so wait for a score. */
    uint32_t (*propose)(void *state, ew_brood brood);
    void (*describe)(const void *state, uint32_t island, uint32_t candidate,
                     ew_flow_request *request);
    void (*deliver)(void *state, uint32_t island, uint32_t candidate, const ew_answer *answer);
    /* Lets the scored candidates compete for a place. */
    void (*accept)(void *state, uint32_t island);
    /* Sends migrants; they compete with the next generation. */
    void (*migrate)(void *state);
    void (*offer_members)(const void *state, uint32_t island, ew_front *front);
    void (*transfer_island)(void *state, uint32_t island, ew_record *record);
    void (*transfer_genome)(const void *state, void *genome, ew_record *record);
} ew_old_algorithm;

typedef enum ew_search_end {
    EW_SEARCH_RUNNING,
    EW_SEARCH_SPENT,     /* the budget is used up */
    EW_SEARCH_STALLED,   /* the hypervolume has not grown for `stall` generations */
    EW_SEARCH_EXHAUSTED, /* no island bred anything new between two migrations */
    EW_SEARCH_ENDS
} ew_search_end;

typedef struct ew_search_plan {
    uint32_t islands, population;
    uint64_t budget;     /* proposals of all islands together */
    uint32_t stall;      /* 0 for no such rule */
    ew_point reference;  /* of the hypervolume */
    uint32_t front_size; /* the most points kept */
    size_t genome_size;
} ew_search_plan;

enum { EW_MIGRATION_INTERVAL = 10, EW_HISTORY_SIZE = 64 };

typedef struct ew_search {
    const ew_old_algorithm *algorithm;
    void *state;
    ew_search_plan plan;
    uint32_t generation; /* how many are complete */
    uint32_t end;        /* an ew_search_end */
    ew_front front;      /* as of the last migration, until ew_search_collect */
    uint32_t *bred;      /* each island's last generation that had a new candidate */
    uint32_t improved;   /* the generation at which the hypervolume last grew */
    double hypervolume;
    /* Hypervolumes at every history_step-th generation. The step doubles as the list fills. */
    double history[EW_HISTORY_SIZE];
    uint32_t history_count, history_step;
} ew_search;

/* Returns false without memory. */
bool ew_search_init(ew_search *search, const ew_old_algorithm *algorithm, void *state,
                    const ew_search_plan *plan);
void ew_search_free(ew_search *search);

uint64_t ew_search_proposals(const ew_search *search);
uint32_t ew_search_brood_size(const ew_search *search, uint32_t island, uint32_t generation);

/* Records that the islands have completed `generation`; migrates and applies the stop rules. */
void ew_search_reach(ew_search *search, uint32_t generation);

/* Adds the islands' present members to the front. Between migrations that changes what a
 * search goes on to find, so it must be the last thing done. */
void ew_search_collect(ew_search *search);

void ew_search_transfer(ew_search *search, ew_record *record);
void ew_search_transfer_island(ew_search *search, uint32_t island, ew_record *record);

/* Advances running searches by up to `generations`, stopping at a migration. They have
 * equal plans and stand at the same generation. How a run is cut into steps changes no result.
 * An evaluator without `encode` keeps to the CPU. */
ew_status ew_searches_step(ew_runtime *runtime, const ew_evaluator *evaluator,
                           ew_search *const *searches, size_t count, uint32_t generations,
                           ew_error *error);

/* The generation at which that step would end. */
uint32_t ew_search_step_end(const ew_search *search, uint32_t generations);
/* Part of such a step: takes islands[i] of searches[i] up to `last`. Once all its islands have come
 * so far, a search needs ew_search_reach. */
ew_status ew_islands_step(ew_runtime *runtime, const ew_evaluator *evaluator,
                          ew_search *const *searches, const uint32_t *islands, uint32_t count,
                          uint32_t last, ew_error *error);

/* Evaluates and delivers a span's items, which come from one island. */
typedef ew_status ew_span_solver(void *context, const ew_flow *flow, ew_flow_span span,
                                 ew_error *error);

/* The same on this thread alone, with `solver` in place of the workers. After a failure the
 * searches are fit only to be freed. */
ew_status ew_searches_step_by(ew_span_solver *solver, void *context, ew_search *const *searches,
                              size_t count, uint32_t generations, ew_error *error);

#endif
