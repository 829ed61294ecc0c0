#include "select/search/islands.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "select/fitness/evaluator.h"
#include "select/fitness/fitness.h"

enum {
    REMEMBERED = 1 << 14, /* recent subsets, so that they are not proposed again */
    TRIES = 8,            /* to breed a new subset before the proposal is given up */
    /* NSGA-II spreads parents over all sizes, but the best loss is what most users take. */
    LEADER_PERCENT = 70,
    CROSSOVER_PERCENT = 35,
    /* From a head start, most of the gain lies in small changes to the best. */
    HEAD_START_LEADER_PERCENT = 85,
    HEAD_START_CROSSOVER_PERCENT = 10,
    LEADERS_ONE_IN = 8,
    MIGRANTS_ONE_IN = 8
};

typedef struct island {
    alignas(EW_CACHE_LINE) const ew_island_plan *plan;
    const ew_subset_task *task;
    uint32_t generation, proposals;
    /* Twice the population of each: the members, best first, then the candidates. */
    ew_subset **subsets;
    ew_point *points;
    uint32_t members, waiting;
    uint16_t *remembered;
    uint32_t *order; /* scratch, as are the next two */
    ew_subset **reordered;
    void *ranking;
    ew_store store;
} island;

size_t ew_subset_islands_bytes(const ew_subset_space *space, uint32_t islands,
                               uint32_t population) {
    size_t slots = 2 * (size_t)population;
    size_t slot = ew_subset_bytes(space) + 2 * sizeof(void *) + sizeof(ew_point) + sizeof(uint32_t);
    return islands * (slots * slot + ew_rank_scratch_size(slots) + REMEMBERED * sizeof(uint16_t));
}

ew_space ew_subset_member_space(const ew_subset_space *space) {
    size_t bytes = sizeof(ew_subset) + space->max_size * sizeof(uint32_t);
    return (ew_space){.variables = (uint32_t)ew_divide_up(bytes, sizeof(double)), .objectives = 2};
}

static void *create(const ew_island_plan *plan, ew_isa isa) {
    (void)isa;
    island *own = ew_allocate(1, sizeof *own);
    if (own)
        *own = (island){.plan = plan, .task = plan->problem};
    return own;
}

void ew_subset_island_empty(void *state) {
    island *own = state;
    ew_arena_free(&own->store.arena);
    *own = (island){.plan = own->plan, .task = own->task};
}

static void destroy(void *state) {
    ew_subset_island_empty(state);
    free(state);
}

bool ew_subset_island_allocate(void *state) {
    island *own = state;
    if (own->subsets)
        return true;
    size_t slots = 2 * (size_t)own->plan->population;
    size_t bytes = 2 * sizeof(double) * own->plan->space->variables; /* room to breed */
    ew_store *store = &own->store;
    own->subsets = ew_store_take(store, slots, sizeof(ew_subset *));
    own->reordered = ew_store_take(store, slots, sizeof(ew_subset *));
    EW_TAKE(store, own->points, slots);
    EW_TAKE(store, own->order, slots);
    EW_TAKE(store, own->remembered, REMEMBERED);
    own->ranking = ew_store_take(store, ew_rank_scratch_size(slots), 1);
    unsigned char *storage = ew_store_take(store, slots, bytes);
    if (store->failed) {
        ew_subset_island_empty(own);
        return false;
    }
    for (size_t slot = 0; slot < slots; slot++)
        own->subsets[slot] = (ew_subset *)(storage + slot * bytes);
    return true;
}

/* Returns false if the island has met the subset lately. */
static bool remember(island *own, const ew_subset *subset) {
    uint64_t hash = ew_subset_hash(subset);
    uint16_t *place = &own->remembered[hash % REMEMBERED], mark = (uint16_t)(hash >> 48) | 1;
    bool is_new = *place != mark;
    *place = mark;
    return is_new;
}

/* Fills `order` with the members of least first objective, and returns how many. */
static uint32_t find_leaders(island *own) {
    uint32_t wanted = (uint32_t)ew_divide_up(own->members, LEADERS_ONE_IN), count = own->members;
    ew_sort_item *items = own->ranking;
    for (uint32_t i = 0; i < count; i++)
        items[i] = (ew_sort_item){ew_sort_key(own->points[i].first), i};
    ew_sort(items, items + count, count);
    for (uint32_t i = 0; i < wanted; i++)
        own->order[i] = items[i].index;
    return wanted;
}

/* Lists are kept best first, so a binary tournament is the lesser of two places. */
static uint32_t tournament(ew_random *random, uint32_t count) {
    uint32_t first = ew_random_below(random, count);
    return (uint32_t)ew_min(first, ew_random_below(random, count));
}

static void breed(const ew_subset_space *space, const island *own, uint32_t leaders,
                  ew_random *random, ew_subset *child) {
    uint32_t dice = ew_random_below(random, 100 * 100);
    uint32_t led = space->head_start ? HEAD_START_LEADER_PERCENT : LEADER_PERCENT;
    uint32_t crossed = space->head_start ? HEAD_START_CROSSOVER_PERCENT : CROSSOVER_PERCENT;
    const ew_subset *mother =
        own->subsets[leaders && dice % 100 < led ? own->order[tournament(random, leaders)]
                                                 : tournament(random, own->members)];
    const ew_subset *father = own->subsets[tournament(random, own->members)];
    if (dice / 100 < crossed) {
        ew_subset_cross(space, mother, father, random, child);
    } else {
        ew_subset_copy(child, mother);
        ew_subset_mutate(space, father, random, child);
    }
}

void ew_subset_island_seek(void *state, uint32_t generation, uint32_t proposals) {
    island *own = state;
    own->generation = generation;
    own->proposals = proposals;
}

/* Only the new subsets wait for a score. */
static ew_trials propose(void *state) {
    island *own = state;
    const ew_subset_task *task = own->task;
    uint32_t leaders = task->view->type->unsupervised ? 0 : find_leaders(own);
    uint32_t heads = task->space.head_start ? (own->proposals + 1) / 2 : 0;
    for (uint32_t individual = 0; individual < own->proposals; individual++) {
        ew_random random = ew_random_stream(task->seed, task->first_island + own->plan->island,
                                            own->generation, individual);
        ew_subset *child = own->subsets[own->members + own->waiting];
        bool is_new = false;
        for (int try = 0; try < TRIES && !is_new; try++) {
            if (own->members == 0 && try == 0 && individual < heads)
                ew_subset_head(&task->space, individual, heads, child);
            else if (own->members == 0)
                ew_subset_start(&task->space, &random, child);
            else if (try < TRIES / 2)
                breed(&task->space, own, leaders, &random, child);
            else /* the parents' surroundings are used up, so wander */
                ew_subset_mutate(&task->space, own->subsets[0], &random, child);
            ew_subset_afford(&task->space, &random, child);
            is_new = remember(own, child);
        }
        own->waiting += is_new;
    }
    return (ew_trials){.count = own->waiting};
}

ew_point ew_subset_objectives(const ew_subset_task *task, const ew_subset *subset,
                              ew_fitness_value value) {
    if (task->view->type->unsupervised)
        return (ew_point){(float)(value.loss / (1 + value.loss)),
                          (float)(1 / (1 + value.separation))};
    float price = 0;
    for (uint32_t i = 0; task->prices && i < subset->size; i++)
        price += task->prices[subset->features[i]];
    double scale = task->prices_are_shares ? value.loss : 1;
    return (ew_point){(float)(value.loss + scale * price),
                      (float)ew_subset_cost(&task->space, subset)};
}

void ew_subset_island_describe(const void *state, uint32_t candidate, ew_flow_request *request) {
    const island *own = state;
    const ew_subset *subset = own->subsets[own->members + candidate];
    ew_ask_for_subset(request,
                      (ew_subset_request){own->task->view, subset->features, subset->size});
}

void ew_subset_island_deliver(void *state, uint32_t candidate, const ew_answer *answer) {
    const island *own = state;
    uint32_t slot = own->members + candidate;
    own->points[slot] =
        ew_subset_objectives(own->task, own->subsets[slot], ew_fitness_answered(answer));
}

static void accept(void *state) {
    island *own = state;
    uint32_t count = own->members + own->waiting;
    ew_rank(own->points, count, own->order, NULL, own->ranking);
    ew_point *points = own->ranking;
    for (uint32_t place = 0; place < count; place++) {
        own->reordered[place] = own->subsets[own->order[place]];
        points[place] = own->points[own->order[place]];
    }
    memcpy(own->subsets, own->reordered, count * sizeof(ew_subset *));
    memcpy(own->points, points, count * sizeof *points);
    own->members = (uint32_t)ew_min(count, own->plan->population);
    own->waiting = 0;
}

static uint32_t emigrate(void *state, uint32_t most, double *members) {
    const island *own = state;
    size_t size = ew_member_size(own->plan->space);
    most = (uint32_t)ew_min(most, own->members);
    for (uint32_t i = 0; i < most; i++) {
        double *values = members + i * size + own->plan->space->variables;
        ew_subset_copy((ew_subset *)(members + i * size), own->subsets[i]);
        values[0] = own->points[i].first;
        values[1] = own->points[i].second;
        values[2] = 0;
    }
    return most;
}

/* The neighbour offers all its members, and the best of them replace this island's worst. */
static void immigrate(void *state, uint32_t count, const double *members) {
    island *own = state;
    uint32_t fewest = (uint32_t)ew_min(count, own->members), worst = own->members;
    size_t migrants = ew_min(fewest / 2, ew_max(2, fewest / MIGRANTS_ONE_IN));
    for (size_t i = 0; i < migrants; i++, members += ew_member_size(own->plan->space)) {
        const ew_subset *subset = (const ew_subset *)members;
        const double *values = members + own->plan->space->variables;
        if (subset->size <= own->task->space.max_size && remember(own, subset)) {
            ew_subset_copy(own->subsets[--worst], subset);
            own->points[worst] = (ew_point){(float)values[0], (float)values[1]};
        }
    }
}

void ew_subset_transfer(const ew_subset_task *task, ew_subset *subset, const uint32_t *items,
                        ew_record *record) {
    ew_record_bounded(record, &subset->size, task->space.max_size);
    if (!items)
        EW_RECORD_ARRAY(record, subset->features, subset->size);
    for (uint32_t i = 0; items && i < subset->size; i++)
        ew_record_bytes(record, (void *)&items[subset->features[i]], sizeof *items);
}

void ew_subset_island_transfer(void *state, const uint32_t *items, ew_record *record) {
    island *own = state;
    ew_record_bounded(record, &own->members, own->plan->population);
    if (own->members > 0 && !ew_subset_island_allocate(own))
        record->failed = true;
    EW_RECORD_ARRAY(record, own->points, own->members);
    for (uint32_t i = 0; i < own->members; i++)
        ew_subset_transfer(own->task, own->subsets[i], items, record);
    if (own->members > 0)
        EW_RECORD_ARRAY(record, own->remembered, REMEMBERED);
}

static void transfer(void *state, ew_record *record) {
    ew_subset_island_transfer(state, NULL, record);
}

/* Maps features below `bound`, and returns whether the subset is then valid in the space. */
static bool renumber(const ew_subset_space *space, ew_subset *subset, const uint32_t *map,
                     size_t bound) {
    bool fits = subset->size >= ew_max(1, space->kept) && subset->size <= space->max_size;
    for (uint32_t i = 0; i < subset->size; i++) {
        subset->features[i] = subset->features[i] < bound ? map[subset->features[i]] : UINT32_MAX;
        fits &= subset->features[i] < space->candidates &&
                (i == 0 || subset->features[i - 1] < subset->features[i]);
    }
    return fits;
}

bool ew_subset_search_renumber(ew_search *search, const uint32_t *map, size_t bound) {
    const ew_subset_task *task = search->islands->plan.problem;
    bool fit = true;
    for (uint32_t index = 0; index < search->plan.islands; index++) {
        const island *own = search->islands[index].state;
        for (uint32_t i = 0; i < own->members; i++)
            fit &= renumber(&task->space, own->subsets[i], map, bound);
    }
    for (uint32_t i = 0; i < search->front.count; i++)
        fit &= renumber(&task->space, ew_front_genome(&search->front, i), map, bound);
    return fit;
}

const ew_algorithm ew_subset_algorithm = {.name = "subsets",
                                          .multi_objective = true,
                                          .create = create,
                                          .destroy = destroy,
                                          .propose = propose,
                                          .accept = accept,
                                          .emigrate = emigrate,
                                          .immigrate = immigrate,
                                          .transfer = transfer};
