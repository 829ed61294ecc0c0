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
    /* Twice the population of each: the members, best first, then the candidates. */
    alignas(EW_CACHE_LINE) ew_subset **subsets;
    ew_point *points;
    uint32_t members, waiting;
    uint16_t *remembered;
    uint32_t *order; /* scratch, as are the next two */
    ew_subset **reordered;
    void *ranking;
    ew_arena memory;
} island;

struct ew_subset_islands {
    const ew_subset_task *task;
    uint32_t count, population;
    bool attached;
    size_t subset_bytes;
    island islands[];
};

size_t ew_subset_islands_bytes(const ew_subset_space *space, uint32_t islands,
                               uint32_t population) {
    size_t slots = 2 * (size_t)population;
    size_t slot = ew_subset_bytes(space) + 2 * sizeof(void *) + sizeof(ew_point) + sizeof(uint32_t);
    return islands * (slots * slot + ew_rank_scratch_size(slots) + REMEMBERED * sizeof(uint16_t));
}

static void empty_island(island *own) {
    ew_arena_free(&own->memory);
    *own = (island){0};
}

static bool furnish_island(const ew_subset_islands *all, island *own) {
    if (own->subsets)
        return true;
    size_t slots = 2 * (size_t)all->population;
    ew_arena *memory = &own->memory;
    own->subsets = ew_arena_allocate(memory, slots, sizeof(ew_subset *));
    own->reordered = ew_arena_allocate(memory, slots, sizeof(ew_subset *));
    own->points = ew_arena_allocate(memory, slots, sizeof *own->points);
    own->order = ew_arena_allocate(memory, slots, sizeof *own->order);
    own->remembered = ew_arena_allocate(memory, REMEMBERED, sizeof *own->remembered);
    own->ranking = ew_arena_allocate(memory, ew_rank_scratch_size(slots), 1);
    unsigned char *storage = ew_arena_allocate(memory, slots, all->subset_bytes);
    if (!own->subsets || !own->reordered || !own->points || !own->order || !own->remembered ||
        !own->ranking || !storage) {
        empty_island(own);
        return false;
    }
    for (size_t slot = 0; slot < slots; slot++)
        own->subsets[slot] = (ew_subset *)(storage + slot * all->subset_bytes);
    return true;
}

ew_subset_islands *ew_subset_islands_new(const ew_subset_task *task, uint32_t islands,
                                         uint32_t population) {
    ew_subset_islands *all = ew_allocate(1, sizeof *all + islands * sizeof(island));
    if (all)
        *all = (ew_subset_islands){.task = task,
                                   .count = islands,
                                   .population = population,
                                   .subset_bytes = ew_subset_bytes(&task->space)};
    return all;
}

void ew_subset_islands_free(ew_subset_islands *islands) {
    for (uint32_t i = 0; islands && i < islands->count; i++)
        empty_island(&islands->islands[i]);
    free(islands);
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

static uint32_t propose(void *state, ew_brood brood) {
    ew_subset_islands *all = state;
    const ew_subset_task *task = all->task;
    island *own = &all->islands[brood.island];
    uint32_t leaders = task->view->type->unsupervised ? 0 : find_leaders(own);
    uint32_t heads = task->space.head_start ? (brood.proposals + 1) / 2 : 0;
    for (uint32_t individual = 0; individual < brood.proposals; individual++) {
        ew_random random = ew_random_stream(task->seed, task->first_island + brood.island,
                                            brood.generation, individual);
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
    return own->waiting;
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

static void describe(const void *state, uint32_t index, uint32_t candidate,
                     ew_flow_request *request) {
    const ew_subset_islands *all = state;
    const island *own = &all->islands[index];
    const ew_subset *subset = own->subsets[own->members + candidate];
    ew_ask_for_subset(request,
                      (ew_subset_request){all->task->view, subset->features, subset->size});
}

static void deliver(void *state, uint32_t index, uint32_t candidate, const ew_answer *answer) {
    const ew_subset_islands *all = state;
    const island *own = &all->islands[index];
    uint32_t slot = own->members + candidate;
    own->points[slot] =
        ew_subset_objectives(all->task, own->subsets[slot], ew_fitness_answered(answer));
}

static void accept(void *state, uint32_t index) {
    ew_subset_islands *all = state;
    island *own = &all->islands[index];
    uint32_t count = own->members + own->waiting;
    ew_rank(own->points, count, own->order, NULL, own->ranking);
    ew_point *points = own->ranking;
    for (uint32_t place = 0; place < count; place++) {
        own->reordered[place] = own->subsets[own->order[place]];
        points[place] = own->points[own->order[place]];
    }
    memcpy(own->subsets, own->reordered, count * sizeof(ew_subset *));
    memcpy(own->points, points, count * sizeof *points);
    own->members = (uint32_t)ew_min(count, all->population);
    own->waiting = 0;
}

/* Round a ring, each island's best replace the next one's worst. The two ends never overlap. */
static void migrate(void *state) {
    ew_subset_islands *all = state;
    for (uint32_t index = 0; all->count > 1 && index < all->count; index++) {
        const island *from = &all->islands[index];
        island *to = &all->islands[(index + 1) % all->count];
        uint32_t fewest = (uint32_t)ew_min(from->members, to->members), worst = to->members;
        size_t migrants = ew_min(fewest / 2, ew_max(2, fewest / MIGRANTS_ONE_IN));
        for (size_t i = 0; i < migrants; i++) {
            if (remember(to, from->subsets[i])) {
                ew_subset_copy(to->subsets[--worst], from->subsets[i]);
                to->points[worst] = from->points[i];
            }
        }
    }
}

static void offer_members(const void *state, uint32_t index, ew_front *front) {
    const island *own = &((const ew_subset_islands *)state)->islands[index];
    for (uint32_t i = 0; i < own->members; i++)
        ew_front_offer(front, own->points[i], own->subsets[i]);
}

static void transfer_genome(const void *state, void *genome, ew_record *record) {
    const ew_subset_islands *all = state;
    ew_subset *subset = genome;
    ew_record_bounded(record, &subset->size, all->task->space.max_size);
    for (uint32_t i = 0; i < subset->size; i++) {
        uint32_t *feature = &subset->features[i];
        uint32_t stored = all->attached ? all->task->view->items[*feature] : *feature;
        EW_RECORD_VALUE(record, stored);
        if (record->reading)
            *feature = stored;
    }
}

static void transfer_island(void *state, uint32_t index, ew_record *record) {
    ew_subset_islands *all = state;
    island *own = &all->islands[index];
    ew_record_bounded(record, &own->members, all->population);
    if (own->members > 0 && !furnish_island(all, own))
        record->failed = true;
    ew_record_bytes(record, own->points, own->members * sizeof *own->points);
    for (uint32_t i = 0; i < own->members; i++)
        transfer_genome(all, own->subsets[i], record);
    if (own->members > 0)
        ew_record_bytes(record, own->remembered, REMEMBERED * sizeof *own->remembered);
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

static bool renumber_all(ew_subset_islands *all, ew_front *front, const uint32_t *map,
                         size_t bound) {
    const ew_subset_space *space = &all->task->space;
    bool fit = true;
    for (uint32_t index = 0; index < all->count; index++)
        for (uint32_t i = 0; i < all->islands[index].members; i++)
            fit &= renumber(space, all->islands[index].subsets[i], map, bound);
    for (uint32_t i = 0; i < front->count; i++)
        fit &= renumber(space, ew_front_genome(front, i), map, bound);
    return fit;
}

ew_status ew_subset_islands_attach(ew_subset_islands *islands, ew_front *front,
                                   const uint32_t *places, size_t items) {
    for (uint32_t i = 0; i < islands->count; i++)
        if (!furnish_island(islands, &islands->islands[i]))
            return EW_NO_MEMORY;
    islands->attached = renumber_all(islands, front, places, items);
    return islands->attached ? EW_OK : EW_BAD_INPUT;
}

void ew_subset_islands_detach(ew_subset_islands *islands, ew_front *front) {
    for (uint32_t i = 0; i < islands->count; i++)
        empty_island(&islands->islands[i]);
    renumber_all(islands, front, islands->task->view->items, islands->task->space.candidates);
    islands->attached = false;
}

void ew_subset_islands_record_as_attached(ew_subset_islands *islands, bool on) {
    islands->attached = !on;
}

const ew_old_algorithm ew_subset_algorithm = {.propose = propose,
                                              .describe = describe,
                                              .deliver = deliver,
                                              .accept = accept,
                                              .migrate = migrate,
                                              .offer_members = offer_members,
                                              .transfer_island = transfer_island,
                                              .transfer_genome = transfer_genome};
