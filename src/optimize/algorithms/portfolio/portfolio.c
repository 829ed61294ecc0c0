/* The default for one objective. CMA-ES and differential evolution explore, each on its own so
 * that no early basin captures them, and three local searches improve the best point that any has
 * found. They take turns, and whichever is gaining gets more of them. */
#include <stdlib.h>

#include "base/memory.h"
#include "optimize/algorithms/cmaes/cmaes.h"
#include "optimize/algorithms/local/local.h"
#include "optimize/algorithms/portfolio/shares.h"

enum { STRATEGY, EVOLUTION, EXPLORERS, NEWTON = EXPLORERS, COORDINATES, JUMPS, SEARCHES };
enum { LOCALS = SEARCHES - EXPLORERS };
static const ew_algorithm *const explorers[EXPLORERS] = {&ew_cmaes_algorithm, &ew_de_algorithm};
static const ew_local_search *const locals[LOCALS] = {&ew_newton_search, &ew_coordinate_search,
                                                      &ew_jump_search};

typedef struct portfolio {
    ew_island_plan plan, plans[EXPLORERS];
    ew_isa isa;
    ew_store store;
    void *states[SEARCHES];
    ew_local local;
    ew_trials trials;

    double *best;
    ew_portfolio_account accounts[SEARCHES];
    ew_outcome levels[EXPLORERS]; /* the best trial of each one's last turn */
    uint32_t rebirths;            /* of differential evolution */
    uint32_t turn;                /* whose it is */
    uint64_t evaluations;         /* before this turn */
    uint64_t spent;               /* in this turn */
    ew_outcome before, reached;
} portfolio;

/* With many variables a larger population costs little speed, and sees past small basins. */
static uint32_t default_population(const ew_space *space, uint64_t budget) {
    size_t large = ew_min(space->variables / 16, 64);
    return (uint32_t)ew_max(ew_cmaes_algorithm.default_population(space, budget),
                            budget ? ew_min(large, budget / 1000) : large);
}

/* Differential evolution needs hundreds of generations before it pays. */
static bool affords_evolution(const ew_island_plan *plan) {
    uint64_t variables = plan->space->variables;
    return variables <= 200 && (!plan->budget || plan->budget >= 500 * variables);
}

static ew_island_plan plan_of(const ew_island_plan *plan, size_t explorer) {
    ew_island_plan own = *plan;
    own.seed = ew_mix(plan->seed) + explorer + 1;
    own.budget = ew_divide_up(plan->budget, explorer == EVOLUTION ? 4 : 2);
    if (explorer == EVOLUTION)
        own.population = (uint32_t)ew_max(
            plan->population, ew_de_algorithm.default_population(plan->space, own.budget));
    return own;
}

static double bytes(const ew_island_plan *plan) {
    ew_island_plan strategy = plan_of(plan, STRATEGY), evolution = plan_of(plan, EVOLUTION);
    return ew_cmaes_algorithm.bytes(&strategy) +
           (affords_evolution(plan) ? ew_de_algorithm.bytes(&evolution) : 0) +
           8.0 * plan->space->variables * (ew_local_capacity(plan->space) + 96);
}

static void destroy(void *state) {
    portfolio *island = state;
    for (size_t i = 0; i < EXPLORERS; i++)
        if (island->states[i])
            explorers[i]->destroy(island->states[i]);
    ew_arena_free(&island->store.arena);
    free(island);
}

static void open_accounts(portfolio *island) {
    bool evolution = affords_evolution(&island->plan);
    island->accounts[STRATEGY].least_share = evolution ? 0.25 : 0.15;
    island->accounts[EVOLUTION].least_share = evolution ? 0.25 : 0;
    for (size_t i = EXPLORERS; i < SEARCHES; i++)
        island->accounts[i].least_share = 0.03;
    island->levels[STRATEGY] = island->levels[EVOLUTION] = EW_FAILED;
    island->before = island->reached = EW_FAILED;
}

static void *create(const ew_island_plan *plan, ew_isa isa) {
    portfolio *island = ew_allocate(1, sizeof *island);
    if (!island)
        return NULL;
    island->plan = *plan;
    island->isa = isa;
    open_accounts(island);
    for (size_t i = 0; i < EXPLORERS && island->accounts[i].least_share > 0; i++) {
        island->plans[i] = plan_of(plan, i);
        island->states[i] = explorers[i]->create(&island->plans[i], isa);
        island->store.failed |= !island->states[i];
    }
    for (size_t i = 0; i < LOCALS; i++)
        island->states[EXPLORERS + i] = locals[i]->take(&island->store, &island->plan);
    ew_local_take(&island->local, &island->store, &island->plan, isa);
    island->best = ew_member_take(&island->store, plan->space);
    if (!island->store.failed)
        return island;
    destroy(island);
    return NULL;
}

static uint64_t longest_turn(const ew_space *space) {
    return 100 + 2 * (uint64_t)space->variables;
}

/* While an explorer has its turn, the best point may well rest. */
static uint64_t patience(const ew_space *space) {
    return 2 * longest_turn(space) * SEARCHES;
}

/* Long enough to show a gain, and short enough that a small budget sees many. */
static uint64_t turn_length(const portfolio *island) {
    const ew_island_plan *plan = &island->plan;
    uint64_t length =
        island->turn > NEWTON ? 100 + plan->space->variables / 2 : longest_turn(plan->space);
    return plan->budget ? ew_min(length, plan->budget / 40 + 1) : length;
}

/* A turn with nothing to try counts in full. A search without a budget is taken to be half done. */
static void pass_turn(portfolio *island) {
    ew_outcome best = ew_member_outcome(island->plan.space, island->best);
    if (island->turn < EXPLORERS)
        island->levels[island->turn] = island->reached;
    island->evaluations += island->spent;
    double made = (double)island->evaluations;
    ew_portfolio_turn turn = {
        .search = island->turn,
        .evaluations = (double)(island->spent ? island->spent : turn_length(island)),
        .before = island->before,
        .after = island->turn < EXPLORERS ? island->reached : best,
        .best = best,
        .left = island->plan.budget ? (double)island->plan.budget - made : made};
    ew_book_turn(island->accounts, SEARCHES, &turn);
    /* A local search needs a point to start from. */
    island->turn =
        (uint32_t)ew_next_turn(island->accounts, isinf(best.value) ? EXPLORERS : SEARCHES);
    island->before = island->turn < EXPLORERS ? island->levels[island->turn] : best;
    island->reached = EW_FAILED;
    island->spent = 0;
    if (island->turn >= EXPLORERS)
        ew_local_begin(&island->local, island->best);
}

/* A local search's turn ends only with an iteration, or if it has nothing to try. */
static bool turn_goes_on(portfolio *island) {
    bool within = island->spent < turn_length(island);
    if (island->turn < EXPLORERS)
        return within;
    const ew_local_search *search = locals[island->turn - EXPLORERS];
    if (ew_local_continue(&island->local, search, island->states[island->turn]))
        return true;
    if (!within)
        return false;
    ew_local_begin(&island->local, island->best);
    return ew_local_continue(&island->local, search, island->states[island->turn]);
}

static ew_trials propose(void *state) {
    portfolio *island = state;
    while (!turn_goes_on(island))
        pass_turn(island);
    island->trials = island->turn < EXPLORERS
                         ? explorers[island->turn]->propose(island->states[island->turn])
                         : ew_local_propose(&island->local);
    return island->trials;
}

/* Replaces differential evolution by a fresh one, unless memory is short. */
static bool renew_evolution(portfolio *island, uint32_t rebirths) {
    ew_island_plan *plan = &island->plans[EVOLUTION];
    *plan = plan_of(&island->plan, EVOLUTION);
    plan->seed += rebirths;
    plan->start_count = 0;
    void *fresh = ew_de_algorithm.create(plan, island->isa);
    if (!fresh)
        return false;
    ew_de_algorithm.destroy(island->states[EVOLUTION]);
    island->states[EVOLUTION] = fresh;
    island->rebirths = rebirths;
    return true;
}

static bool all_tie(const ew_trials *trials, ew_outcome best) {
    for (size_t i = 0; i < trials->count; i++)
        if (trials->violations[i] > best.violation ||
            trials->values[i] > best.value + 1e-12 * fabs(best.value))
            return false;
    return true;
}

static void accept(void *state) {
    portfolio *island = state;
    ew_outcome outcome = ew_keep_best_trial(island->plan.space, &island->trials, island->best);
    if (isinf(island->before.value))
        island->before = outcome;
    if (ew_is_better(outcome, island->reached))
        island->reached = outcome;
    island->spent += island->trials.count;
    if (island->turn < EXPLORERS)
        explorers[island->turn]->accept(island->states[island->turn]);
    else
        ew_local_accept(&island->local);
    if (island->turn == EVOLUTION && all_tie(&island->trials, outcome))
        renew_evolution(island, island->rebirths + 1);
}

static uint32_t emigrate(void *state, uint32_t most, double *members) {
    const portfolio *island = state;
    if (most > 0)
        memcpy(members, island->best, ew_member_size(island->plan.space) * sizeof *members);
    return most > 0;
}

static void immigrate(void *state, uint32_t count, const double *members) {
    portfolio *island = state;
    ew_keep_best_member(island->plan.space, members, count, island->best);
}

static void transfer(void *state, ew_record *record) {
    portfolio *island = state;
    const ew_space *space = island->plan.space;
    EW_RECORD_ARRAY(record, island->best, ew_member_size(space));
    for (ew_portfolio_account *account = island->accounts; account < island->accounts + SEARCHES;
         account++) {
        EW_RECORD_VALUE(record, account->rate);
        EW_RECORD_VALUE(record, account->lag);
        EW_RECORD_VALUE(record, account->credit);
        EW_RECORD_VALUE(record, account->turns);
    }
    EW_RECORD_VALUE(record, island->levels);
    ew_record_bounded(record, &island->turn, SEARCHES - 1);
    record->failed |= !island->states[island->turn];
    EW_RECORD_VALUE(record, island->evaluations);
    EW_RECORD_VALUE(record, island->spent);
    EW_RECORD_VALUE(record, island->before);
    EW_RECORD_VALUE(record, island->reached);
    uint32_t rebirths = island->rebirths;
    ew_record_bounded(record, &rebirths, island->states[EVOLUTION] ? UINT32_MAX : 0);
    if (rebirths != island->rebirths)
        record->failed |= !renew_evolution(island, rebirths);
    ew_local_transfer(&island->local, record);
    for (size_t i = 0; i < EXPLORERS && island->states[i]; i++)
        explorers[i]->transfer(island->states[i], record);
    for (size_t i = 0; i < LOCALS; i++)
        locals[i]->transfer(island->states[EXPLORERS + i], space, record);
}

const ew_algorithm ew_portfolio_algorithm = {.name = "portfolio",
                                             .least_population = 4,
                                             .default_population = default_population,
                                             .bytes = bytes,
                                             .create = create,
                                             .destroy = destroy,
                                             .propose = propose,
                                             .accept = accept,
                                             .emigrate = emigrate,
                                             .immigrate = immigrate,
                                             .transfer = transfer,
                                             .patience = patience};
