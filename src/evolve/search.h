/* A search: islands of one algorithm, their migration, their history and the rule that stops them
 * when they stall. Islands meet at fixed generations, so how a run is cut into steps, and where the
 * islands live, changes no result. */
#ifndef EW_EVOLVE_SEARCH_H
#define EW_EVOLVE_SEARCH_H

#include "base/memory.h"
#include "evolve/numeric/points.h"
#include "evolve/pareto/front.h"
#include "evowatt/optimize.h"

/* What rank 0 knows of an island that lives on a rank: its best members as of the last step, and
 * the migrants that await it. */
typedef struct ew_island_mirror {
    int rank;
    uint32_t member_count, migrant_count;
    double *migrants;
    double members[];
} ew_island_mirror;

typedef struct ew_island {
    ew_island_plan plan;
    void *state;
    ew_island_mirror *mirror; /* NULL unless `state` may be out of date */
    uint64_t evaluations;     /* of points */
    uint32_t on_target;
    uint32_t last_new; /* the last generation that had a new subset */
    ew_trials trials;  /* between a propose and its accept; else their count is 0 */
    uint32_t wanted;   /* of those, within the budget */
    char apart[EW_CACHE_LINE];
} ew_island;

typedef struct ew_search_plan {
    const ew_algorithm *algorithm;
    const ew_space *space;
    ew_isa isa;
    uint64_t seed;
    uint32_t islands, population;
    uint64_t budget; /* of all islands together */
    ew_topology topology;
    uint32_t migrants; /* that each island offers, and takes in at most */
    uint32_t stall;    /* generations without a gain that end it; 0 for no such rule */
    /* Generations between meetings; 0 for none. The history's is only the first. */
    uint64_t migration_interval, stall_interval, target_interval, history_step;
    uint32_t history_size;
    /* Of the archive, which a search of subsets keeps. */
    ew_point reference;
    uint32_t front_size;
    size_t genome_size; /* with room to breed */
} ew_search_plan;

/* Working memory, which searches of one plan may share. */
typedef struct ew_search_scratch {
    double *members, *arrivals; /* of all islands, and for one */
    ew_sort_item *items, *spare;
    uint32_t *places, *sent;
} ew_search_scratch;

typedef struct ew_search {
    ew_search_plan plan;
    ew_search_scratch scratch;
    ew_island *islands;
    uint64_t generation; /* how many are complete */
    uint32_t ended;      /* 0, or one more than an ew_stop */
    ew_outcome record;   /* its value is the best one, or minus a hypervolume */
    uint64_t improved;   /* the generation at which that last fell */
    /* An entry for every history_step-th generation. The step doubles as the list fills. */
    ew_milestone *history;
    uint32_t history_count;
    uint64_t history_step;
    ew_front front; /* the archive */
} ew_search;

/* The most members that an island gives at once. */
static inline uint32_t ew_members_given(const ew_search_plan *plan) {
    return plan->space->objectives > 1 ? plan->population : plan->migrants;
}

ew_search_scratch ew_search_scratch_take(ew_store *store, const ew_search_plan *plan);

/* The islands get their plans, but no states. Returns false without memory; free it either way. */
bool ew_search_init(ew_search *search, const ew_search_plan *plan, ew_search_scratch scratch);
void ew_search_free(ew_search *search);

/* The first gives the island a new state, and returns false without memory. */
bool ew_island_renew(const ew_search *search, ew_island *island);
void ew_island_release(const ew_search *search, ew_island *island);

/* As the algorithm's own call, wherever the island lives. */
uint32_t ew_island_emigrate(const ew_search *search, const ew_island *island, uint32_t most,
                            double *members);

static inline bool ew_search_is_due(const ew_search *search, uint64_t interval) {
    return interval && search->generation % interval == 0;
}

/* The next generation at which the islands meet; no step may leave that meeting out. */
uint64_t ew_search_next_meeting(const ew_search *search);

/* For a copy of a search, to list the meetings ahead: moves it on to the next, and returns that
 * generation. It changes nothing that the copy points to. */
uint64_t ew_search_skip_to_meeting(ew_search *copy);

/* At a meeting: notes how good the islands are, extends the history, and ends a stalled search. */
void ew_search_assess(ew_search *search, ew_outcome quality, ew_milestone milestone);

/* Every island offers its best members, and takes in the best of those that its neighbours offer.
 */
void ew_search_migrate(ew_search *search);

enum { EW_MOST_NEIGHBOURS = 4 };

/* Whom an island hears from: on a ring the one before it, and on a torus the four around it in
 * the squarest grid that the islands fill. Returns how many they are. */
size_t ew_list_neighbours(ew_topology topology, uint32_t islands, uint32_t island,
                          uint32_t neighbours[EW_MOST_NEIGHBOURS]);

/* The islands of several searches of one plan are numbered through, search by search. */
static inline ew_search *ew_search_of_island(ew_search *searches, uint32_t number) {
    return &searches[number / searches->plan.islands];
}

static inline ew_island *ew_numbered_island(ew_search *searches, uint32_t number) {
    return &ew_search_of_island(searches, number)->islands[number % searches->plan.islands];
}

#endif
