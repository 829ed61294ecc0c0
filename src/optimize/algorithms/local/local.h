/* Local searches. Each improves a base point by iterations, and an iteration is a few requests
 * whose points do not depend on each other's values, so any workers may share them. */
#ifndef EW_OPTIMIZE_ALGORITHMS_LOCAL_LOCAL_H
#define EW_OPTIMIZE_ALGORITHMS_LOCAL_LOCAL_H

#include "evolve/numeric/points.h"
#include "evolve/numeric/routines.h"

enum { EW_MOST_MOVES = 12, EW_BLOCK = 32 /* variables that are probed and then moved together */ };

/* The base, with one variable changed. */
typedef struct ew_local_probe {
    uint64_t axis;
    double position;
    ew_outcome outcome;
} ew_local_probe;

/* The base plus `length` times the direction, in the variables whose place is below `places`. */
typedef struct ew_local_move {
    double length;
    uint64_t places;
    ew_outcome outcome;
} ew_local_move;

/* The iteration in progress. Its request is the probes, or else the moves, not yet done. */
typedef struct ew_local {
    const ew_island_plan *plan;
    const ew_routines *routines;
    uint32_t stream; /* of random numbers */
    uint32_t iteration, stage;
    uint32_t probe_count, probes_done, move_count, moves_done;
    double *base; /* a member */
    ew_local_probe *probes;
    ew_local_move moves[EW_MOST_MOVES];
    double *direction;
    uint32_t *places;
    ew_trials trials;
    uint32_t capacity; /* of the trials; a longer request takes several generations */
} ew_local;

typedef struct ew_local_search {
    void *(*take)(ew_store *store, const ew_island_plan *plan);
    /* Given the answers to the last request, if local->stage is above 0, it makes the next, which
     * may be empty. Returns false instead when the iteration is over. */
    bool (*next)(void *state, ew_local *local);
    void (*transfer)(void *state, const ew_space *space, ew_record *record);
} ew_local_search;

extern const ew_local_search ew_coordinate_search, ew_jump_search, ew_newton_search;

/* The most trials of a generation. */
uint32_t ew_local_capacity(const ew_space *space);
void ew_local_take(ew_local *local, ew_store *store, const ew_island_plan *plan, ew_isa isa);
void ew_local_begin(ew_local *local, const double *base);
/* Whether the iteration has more to evaluate. If so, propose and accept follow. */
bool ew_local_continue(ew_local *local, const ew_local_search *search, void *state);
ew_trials ew_local_propose(ew_local *local);
void ew_local_accept(ew_local *local);
void ew_local_transfer(ew_local *local, ew_record *record);

/* The rest are for the searches. */
static inline ew_outcome ew_base_outcome(const ew_local *local) {
    return ew_member_outcome(local->plan->space, local->base);
}

ew_random ew_local_random(const ew_local *local);
void ew_add_probe(ew_local *local, size_t axis, double offset);
/* Two probes, on either side where the bounds allow. */
void ew_add_probe_pair(ew_local *local, size_t axis, double step);
void ew_add_move(ew_local *local, double length, size_t places);

/* At the base. Both are NaN if the three points are not distinct, or one failed. */
typedef struct ew_local_parabola {
    double slope, curvature;
} ew_local_parabola;
ew_local_parabola ew_fit_parabola(const ew_local *local, const ew_local_probe pair[2]);

/* Adds moves that join the winners, at most EW_BLOCK of different variables, in several ways: they
 * add up only if the variables do not interact. */
void ew_join_probes(ew_local *local, ew_local_probe *winners, size_t count);

#endif
