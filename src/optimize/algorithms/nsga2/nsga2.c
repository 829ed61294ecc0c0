/* NSGA-II: binary tournaments, simulated binary crossover and polynomial mutation. Both operators
 * have the index 15, so that their powers are four square roots, which round alike everywhere. */
#include <stdlib.h>

#include "base/memory.h"
#include "evolve/pareto/ranker.h"

enum { DEFAULT_POPULATION = 100, CHOICES = 5 /* words for a pair's parents and its crossover */ };
enum { FINER_ROOTS = 6 };
static const double CROSSOVER_RATE = 0.9;

/* The pool holds the members, best first, and after them the newcomers. */
typedef struct nsga2 {
    ew_island_plan plan;
    const ew_routines *routines;
    ew_store store;
    uint32_t generation, members;
    ew_trials pool, next_pool;
    ew_ranker ranker;
    uint32_t *survivors, *words;
    float *spreads;
} nsga2;

static uint32_t default_population(const ew_space *space, uint64_t budget) {
    (void)space;
    return budget ? (uint32_t)ew_max(8, ew_min(DEFAULT_POPULATION, budget / 40 * 2))
                  : DEFAULT_POPULATION;
}

static double bytes(const ew_island_plan *plan) {
    return (32.0 * plan->space->variables + 64.0 * plan->space->objectives + 200) *
           plan->population;
}

static void destroy(void *state) {
    nsga2 *island = state;
    ew_arena_free(&island->store.arena);
    free(island);
}

static void *create(const ew_island_plan *plan, ew_isa isa) {
    nsga2 *island = ew_allocate(1, sizeof *island);
    if (!island)
        return NULL;
    *island = (nsga2){.plan = *plan, .routines = ew_routines_for(isa)};
    size_t capacity = 2 * (size_t)plan->population + 1; /* children come in pairs */
    island->pool = ew_trials_take(&island->store, plan->space, capacity);
    island->next_pool = ew_trials_take(&island->store, plan->space, capacity);
    ew_ranker_take(&island->ranker, &island->store, capacity, plan->space->objectives, isa);
    EW_TAKE(&island->store, island->survivors, plan->population);
    EW_TAKE(&island->store, island->words, 3 * (size_t)plan->space->variables + CHOICES);
    EW_TAKE(&island->store, island->spreads, plan->space->variables);
    if (!island->store.failed)
        return island;
    destroy(island);
    return NULL;
}

static double *point_of(const ew_trials *pool, size_t index) {
    return pool->points + index * pool->stride;
}

static void scatter(nsga2 *island, uint32_t child) {
    const ew_island_plan *plan = &island->plan;
    const ew_space *space = plan->space;
    double *point = point_of(&island->pool, island->members + child);
    if (island->generation == 0 && child < plan->start_count) {
        memcpy(point, plan->starts + (size_t)child * space->variables,
               space->variables * sizeof *point);
        return;
    }
    ew_random random = ew_random_stream(plan->seed, plan->island, island->generation, child);
    for (size_t i = 0; i < space->variables; i++) {
        double cell = ew_is_integer(space, i), share = ew_share_of(ew_random_next(&random));
        point[i] = ew_admissible(space, i,
                                 space->lower[i] - cell / 2 + share * (ew_range(space, i) + cell));
    }
}

static float sixteenth_root(uint32_t word) {
    return sqrtf(sqrtf(sqrtf(sqrtf((float)(int32_t)(word >> 8 | 1) * 0x1p-24F))));
}

/* A word's low bits say whether its variable is crossed, inwards or outwards, and swapped. */
static void cross(nsga2 *island, const double *mother, const double *father, const uint32_t *words,
                  double *restrict first, double *restrict second) {
    const ew_space *space = island->plan.space;
    float *restrict pulls = island->spreads;
    for (size_t i = 0; i < space->variables; i++) {
        float root = sixteenth_root(words[i]), spread = words[i] & 2 ? root : 1 / root;
        pulls[i] = words[i] & 1 ? 0.5F - (words[i] & 4 ? spread : -spread) / 2 : 0;
    }
    const double *lower = space->lower, *upper = space->upper;
    for (size_t i = 0; i < space->variables; i++) {
        double move = pulls[i] * (father[i] - mother[i]);
        first[i] = ew_within(mother[i] + move, lower[i], upper[i]);
        second[i] = ew_within(father[i] - move, lower[i], upper[i]);
    }
}

/* One variable in D mutates, or one in two if D is 1. Hashing the word gives the step's size. Half
 * of the steps have the index 1023, to refine a variable in which all members agree. */
static void mutate(const ew_space *space, const uint32_t *words, double *point) {
    uint32_t chance = UINT32_MAX / (uint32_t)ew_max(2, space->variables);
    for (size_t i = 0; i < space->variables; i++) {
        if (words[i] > chance)
            continue;
        uint64_t bits = ew_mix(words[i] + (i << 32));
        double root = sixteenth_root((uint32_t)bits);
        for (int finer = 0; bits >> 62 & 1 && finer < FINER_ROOTS; finer++)
            root = sqrt(root);
        double step = (1 - root) * ew_range(space, i);
        if (ew_is_integer(space, i))
            step = ceil(step);
        point[i] = ew_within(bits >> 63 ? point[i] + step : point[i] - step, space->lower[i],
                             space->upper[i]);
    }
    for (size_t i = 0; space->integer && i < space->variables; i++)
        point[i] = ew_admissible(space, i, point[i]);
}

static const double *tournament(const nsga2 *island, const uint32_t *words) {
    return point_of(&island->pool, (uint64_t)ew_min(words[0], words[1]) * island->members >> 32);
}

static void breed_pair(nsga2 *island, uint32_t child) {
    const ew_island_plan *plan = &island->plan;
    size_t variables = plan->space->variables;
    uint32_t *choices = island->words, *words = choices + CHOICES;
    ew_random random = ew_random_stream(plan->seed, plan->island, island->generation, child);
    island->routines->words(&random, choices, 3 * variables + CHOICES);
    if (ew_share_of(choices[4]) > CROSSOVER_RATE)
        memset(words, 0, variables * sizeof *words);
    double *first = point_of(&island->pool, island->members + child), *second = first + variables;
    cross(island, tournament(island, choices), tournament(island, choices + 2), words, first,
          second);
    mutate(plan->space, words + variables, first);
    mutate(plan->space, words + 2 * variables, second);
}

static ew_trials propose(void *state) {
    nsga2 *island = state;
    const ew_trials *pool = &island->pool;
    uint32_t count = island->plan.population, members = island->members;
    /* While every point has failed, there is nothing to breed from. */
    bool lost = members == 0 || isinf(pool->violations[0]);
    for (uint32_t child = 0; child < count; child += lost ? 1 : 2)
        (lost ? scatter : breed_pair)(island, child);
    return (ew_trials){count, pool->stride, point_of(pool, members),
                       pool->values + (size_t)members * island->plan.space->objectives,
                       .violations = pool->violations + members};
}

static void survive(nsga2 *island, uint32_t newcomers) {
    ew_trials from = island->pool, to = island->next_pool;
    size_t objectives = island->plan.space->objectives, count = island->members + newcomers;
    island->members = (uint32_t)ew_min(count, island->plan.population);
    ew_choose_survivors(&island->ranker, from.values, from.violations, count, island->members,
                        island->survivors);
    for (size_t i = 0; i < island->members; i++) {
        size_t chosen = island->survivors[i];
        memcpy(point_of(&to, i), point_of(&from, chosen), from.stride * sizeof(double));
        for (size_t axis = 0; axis < objectives; axis++)
            to.values[i * objectives + axis] = from.values[chosen * objectives + axis];
        to.violations[i] = from.violations[chosen];
    }
    island->pool = to;
    island->next_pool = from;
}

static void accept(void *state) {
    nsga2 *island = state;
    island->generation++;
    survive(island, island->plan.population);
}

static uint32_t emigrate(void *state, uint32_t most, double *members) {
    const nsga2 *island = state;
    const ew_space *space = island->plan.space;
    uint32_t count = (uint32_t)ew_min(most, island->members);
    for (size_t i = 0; i < count; i++, members += ew_member_size(space)) {
        memcpy(members, point_of(&island->pool, i), space->variables * sizeof *members);
        memcpy(members + space->variables, island->pool.values + i * space->objectives,
               space->objectives * sizeof *members);
        members[space->variables + space->objectives] = island->pool.violations[i];
    }
    return count;
}

static void immigrate(void *state, uint32_t count, const double *members) {
    nsga2 *island = state;
    const ew_space *space = island->plan.space;
    for (size_t i = island->members; i < island->members + count; i++) {
        memcpy(point_of(&island->pool, i), members, space->variables * sizeof *members);
        memcpy(island->pool.values + i * space->objectives, members + space->variables,
               space->objectives * sizeof *members);
        island->pool.violations[i] = members[space->variables + space->objectives];
        members += ew_member_size(space);
    }
    survive(island, count);
}

static void transfer(void *state, ew_record *record) {
    nsga2 *island = state;
    EW_RECORD_VALUE(record, island->generation);
    ew_record_bounded(record, &island->members, island->plan.population);
    size_t members = island->members;
    EW_RECORD_ARRAY(record, island->pool.points, members * island->pool.stride);
    EW_RECORD_ARRAY(record, island->pool.values, members * island->plan.space->objectives);
    EW_RECORD_ARRAY(record, island->pool.violations, members);
}

const ew_algorithm ew_nsga2_algorithm = {.name = "nsga2",
                                         .multi_objective = true,
                                         .least_population = 2,
                                         .default_population = default_population,
                                         .bytes = bytes,
                                         .create = create,
                                         .destroy = destroy,
                                         .propose = propose,
                                         .accept = accept,
                                         .emigrate = emigrate,
                                         .immigrate = immigrate,
                                         .transfer = transfer};
