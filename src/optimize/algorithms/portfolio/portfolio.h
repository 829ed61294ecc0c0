/* The default for one objective: several searches that share a budget, a best point and an archive.
 * A search makes a request, which is a batch of points, and waits for its answers. Usually one
 * search has the turn. With a window all have a request out at once, and are answered in the order
 * of asking. */
#ifndef EW_OPTIMIZE_ALGORITHMS_PORTFOLIO_PORTFOLIO_H
#define EW_OPTIMIZE_ALGORITHMS_PORTFOLIO_PORTFOLIO_H

#include "base/memory.h"
#include "optimize/algorithms/cmaes/surrogate.h"
#include "optimize/algorithms/local/local.h"
#include "optimize/algorithms/local/separable.h"
#include "optimize/algorithms/portfolio/shares.h"
#include "optimize/algorithms/sqp/sqp.h"

/* The last two take no turns, and step in when they are due. */
enum {
    EW_STRATEGY,  /* CMA-ES */
    EW_EVOLUTION, /* differential evolution */
    EW_NEWTON,    /* L-BFGS */
    EW_COORDINATES,
    EW_JUMPS,
    EW_SQP,
    EW_SEPARABLE,
    EW_SURVEY, /* the first points, and the last of a finite space */
    EW_NOISE,
    EW_SEARCHES
};
enum { EW_EXPLORERS = EW_NEWTON, EW_LOCALS = EW_SQP - EW_NEWTON, EW_TAKERS = EW_SURVEY };
enum { EW_NOISE_REPEATS = 100, EW_TWINS = 8 };

/* Stored as it is. */
typedef struct ew_portfolio_noise {
    uint32_t is_noisy, twins; /* that the test under way has evaluated */
    uint32_t count, repeats;  /* points of the request; evaluations behind the best value */
    uint64_t due;             /* the evaluations at which the next test or average is */
    double deviation;         /* of one evaluation */
    double values[EW_TWINS];
    /* The values of CMA-ES's samples over some generations, and their last such average. */
    double sum, samples, level;
} ew_portfolio_noise;

/* Stored as it is. */
typedef struct ew_portfolio_state {
    uint64_t evaluations;
    uint64_t spent; /* in this turn */
    uint32_t turn, unused;
    uint32_t queue[EW_SEARCHES], queued;
    uint32_t idle;           /* requests in a row that had no new point */
    uint32_t rebirths;       /* of differential evolution */
    uint32_t descents, runs; /* that SQP and CMA-ES have begun */
    uint32_t is_running;     /* whether a run of CMA-ES is */
    uint32_t is_polished;    /* whether SQP has started from the best point, or found it */
    uint32_t is_iterating[EW_LOCALS], surveyed;
    uint64_t cursor;                 /* the next point of a finite space */
    double first_worst;              /* of the first values */
    ew_outcome before, reached;      /* by this turn's search */
    ew_outcome levels[EW_EXPLORERS]; /* the best trial of each one's last turn */
    ew_outcome run_level;            /* of CMA-ES's samples, some generations ago */
    ew_portfolio_ledger ledger;
    ew_portfolio_noise noise;
} ew_portfolio_state;

typedef struct ew_portfolio {
    ew_island_plan plan, plans[EW_EXPLORERS];
    ew_isa isa;
    ew_store store;
    bool commits; /* a turn lasts until its search stalls; else the variables are too many */
    bool has_window, has_surrogate, has_archive;

    ew_portfolio_state now;
    double *best;
    ew_archive archive; /* a row has the value, the violation and the constraints */
    ew_cma *cma;
    void *evolution; /* or NULL */
    ew_local locals[EW_LOCALS];
    void *local_states[EW_LOCALS];
    ew_sqp sqp;
    ew_separable separable;
    ew_surrogate surrogate;
    ew_trials survey, repeats;

    ew_trials requests[EW_SEARCHES]; /* of those in the queue */
    /* The oldest request's new points. */
    ew_archive batch;
    ew_trials trials;
    uint64_t *keys, *rows; /* of each point of the request: its hash, and its place in the batch */
    double *point;
} ew_portfolio;

typedef struct ew_portfolio_search {
    /* Plans a request, or returns false: it has stalled, or it has ended an iteration and may not
     * begin another. */
    bool (*next)(ew_portfolio *island, size_t search, bool may_begin);
    /* The planned points. It may be called again, and after a transfer. */
    ew_trials (*propose)(ew_portfolio *island, size_t search);
    void (*accept)(ew_portfolio *island, size_t search);
} ew_portfolio_search;

/* searches.c, strategy.c and noise.c */
extern const ew_portfolio_search *const ew_portfolio_searches[EW_SEARCHES];
extern const ew_portfolio_search ew_strategy_search, ew_noise_search;
extern const ew_local_search *const ew_portfolio_locals[EW_LOCALS];
/* Replaces differential evolution by a fresh one, unless memory is short. */
bool ew_renew_evolution(ew_portfolio *island, uint32_t rebirths);
/* After a generation of CMA-ES on a noisy function. */
void ew_outgrow_noise(ew_portfolio *island, const ew_trials *samples);

/* turns.c. The second has searches make requests, until the queue has all that it should. */
void ew_open_accounts(ew_portfolio *island);
void ew_fill_queue(ew_portfolio *island);

/* requests.c: the algorithm's calls of these names. */
ew_trials ew_portfolio_propose(void *state);
ew_trials ew_portfolio_preview(void *state, uint32_t index);
void ew_portfolio_accept(void *state);

/* Up to so many requests without a new point are answered from the archive. */
enum { EW_MOST_IDLE = 50 };

/* Of one request. A million variables leave room for few. */
static inline uint32_t ew_most_repeats(const ew_space *space) {
    return (uint32_t)ew_min(EW_NOISE_REPEATS, ew_local_capacity(space));
}

static inline ew_outcome ew_portfolio_best(const ew_portfolio *island) {
    return ew_member_outcome(island->plan.space, island->best);
}

/* A search without a limit is taken to be half done. */
static inline double ew_portfolio_left(const ew_portfolio *island) {
    double made = (double)island->now.evaluations;
    return island->plan.limit ? (double)island->plan.limit - made : made + 1000;
}

#endif
