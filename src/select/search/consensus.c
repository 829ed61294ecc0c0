#include "select/search/consensus.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "select/fitness/fitness.h"
#include "select/maths/logarithm.h"
#include "select/search/scorer.h"

enum { MOST_LEVELS = 128, FILLED_UP_TO = 20 };
/* An item that could be luck on its own needs up to this share of the votes. */
static const double MAJORITY = 0.5;
/* The shortlist saw all the rows, and steadies the close votes. */
static const double RANK_WEIGHT = 0.12, TUNED_RANK_WEIGHT = 0.25;
/* Each search stops at one of several features that would do, and a few more average out noise. */
static const double EXTRA_SEATS = 0.3, LEAST_FOR_AN_EXTRA_SEAT = 0.15;
static const float CLEARLY_WORSE = 1.2F, SLIGHT_LOSS = 0.02F;

typedef struct election {
    const ew_scope *scope;
    const ew_split *split;
    const ew_search *searches;
    size_t voters;
    bool tuned; /* so the size is settled, and no item needs evidence of its own */
    uint32_t *votes;
    ew_sort_item *order;
    size_t count;
    unsigned char *subsets;
} election;

static ew_subset *subset_at(const election *work, size_t index) {
    return (ew_subset *)(work->subsets + index * work->searches->plan.genome_size);
}

static void add_votes(const ew_subset *subset, uint32_t *votes) {
    for (uint32_t i = 0; i < subset->size; i++)
        votes[subset->features[i]]++;
}

void ew_count_votes(const ew_search *searches, size_t count, uint32_t *votes) {
    for (size_t i = 0; i < count; i++)
        add_votes(ew_best_subset(&searches[i]), votes);
}

/* Returns the voters' mean size. A search with no subset within the level abstains. */
static uint32_t poll(const election *work, float level, size_t *voted) {
    size_t sizes = 0;
    memset(work->votes, 0, work->split->task.space.candidates * sizeof *work->votes);
    *voted = 0;
    for (const ew_search *search = work->searches; search < work->searches + work->voters;
         search++) {
        uint32_t within = search->front.count;
        while (within > 0 && search->front.points[within - 1].second > level)
            within--;
        if (within == 0)
            continue;
        const ew_subset *subset = ew_front_genome(&search->front, within - 1);
        add_votes(subset, work->votes);
        sizes += subset->size;
        ++*voted;
    }
    return (uint32_t)((sizes + *voted / 2) / ew_max(1, *voted));
}

/* Returns how many items have a vote, and leaves them in `order`. */
static size_t rank_by_votes(const election *work, size_t voted) {
    const ew_subset_space *space = &work->split->task.space;
    size_t running = 0;
    for (uint32_t i = 0; i < space->candidates; i++) {
        if (!work->votes[i])
            continue;
        double merit = work->votes[i] / (double)voted;
        if (i >= space->kept)
            merit -=
                (work->tuned ? TUNED_RANK_WEIGHT : RANK_WEIGHT) * ew_logarithm(i - space->kept + 1);
        work->order[running++] = (ew_sort_item){~ew_sort_key((float)merit), i};
    }
    ew_sort(work->order, work->order + running, running);
    return running;
}

static void elect(const election *work, float level, bool last, ew_subset *subset) {
    const ew_split *split = work->split;
    const ew_subset_space *space = &split->task.space;
    size_t voted;
    uint32_t seats = poll(work, level, &voted), most = seats, offered = 0;
    size_t running = rank_by_votes(work, voted);
    if (!space->costs && !work->tuned)
        most = (uint32_t)fmin(seats + (seats - space->kept) * EXTRA_SEATS,
                              last ? (double)space->max_size : level);
    double cost = 0;
    subset->size = 0;
    for (size_t rank = 0; rank < running && offered < most; rank++) {
        uint32_t item = work->order[rank].index;
        double own = space->costs ? space->costs[item] : 0;
        if (cost + own > space->max_cost)
            continue;
        double needed = work->tuned ? 0 : MAJORITY * split->screen.q_values[split->shortlist[item]];
        if (offered++ >= seats)
            needed = fmax(needed, LEAST_FOR_AN_EXTRA_SEAT);
        if (subset->size > 0 && work->votes[item] < needed * (double)voted)
            continue;
        cost += own;
        subset->features[subset->size++] = item;
    }
    qsort(subset->features, subset->size, sizeof(uint32_t), ew_compare_indices);
}

/* The distinct sizes or costs of the fronts' points, thinned from the top. NULL without memory. */
static float *list_levels(election *work, ew_arena *memory) {
    size_t most = work->voters * work->searches->front.capacity, count = 0, distinct = 0;
    ew_sort_item *items = ew_arena_allocate(memory, 2 * most, sizeof *items);
    float *all = ew_arena_allocate(memory, 2 * most, sizeof *all);
    if (!items || !all)
        return NULL;
    for (const ew_search *search = work->searches; search < work->searches + work->voters;
         search++) {
        for (uint32_t i = 0; i < search->front.count; i++, count++) {
            all[count] = search->front.points[i].second;
            items[count] = (ew_sort_item){ew_sort_key(all[count]), (uint32_t)count};
        }
    }
    ew_sort(items, items + count, count);
    float *levels = all + most;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || items[i].key != items[i - 1].key)
            levels[distinct++] = all[items[i].index];
    work->count = ew_min(distinct, MOST_LEVELS);
    for (size_t i = 1; i < work->count; i++)
        levels[i] = levels[i * (distinct - 1) / (work->count - 1)];
    return levels;
}

typedef struct scoring {
    const ew_view *view;
    const ew_subset **subsets;
    ew_fitness_value *values;
} scoring;

static bool score_one(void *context, size_t index, ew_workspace *workspace) {
    const scoring *work = context;
    const ew_subset *subset = work->subsets[index];
    return ew_view_score(work->view, subset->features, subset->size, workspace,
                         &work->values[index]);
}

static ew_status ask_scorer(const election *work, ew_front *front, ew_error *error) {
    ew_subset_request subsets[MOST_LEVELS] = {0};
    double losses[MOST_LEVELS];
    for (size_t i = 0; i < work->count; i++)
        subsets[i] = (ew_subset_request){&work->split->whole, subset_at(work, i)->features,
                                         subset_at(work, i)->size};
    EW_TRY(ew_scorer_ask(work->scope, subsets, work->count, losses, error));
    ew_subset_task task = work->split->task;
    task.prices = NULL; /* they are in the units of the fitness */
    for (size_t i = 0; i < work->count; i++)
        ew_front_offer(
            front,
            ew_subset_objectives(&task, subset_at(work, i), (ew_fitness_value){losses[i], 0}),
            subset_at(work, i));
    return EW_OK;
}

/* The last consensus, unless the vote has gone clearly wrong there. Taking the least loss instead
 * would bring back the luck that the vote removed. Of equals, the smallest. */
static size_t choose_level(const ew_point *points, size_t count) {
    size_t chosen = count - 1;
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fminf(least, points[i].first);
    while (chosen > 0 && (points[chosen].first > CLEARLY_WORSE * least + SLIGHT_LOSS ||
                          points[chosen].first == points[chosen - 1].first))
        chosen--;
    return chosen;
}

/* Under a weak penalty features work as differences, which a vote tears apart. Then the best of all
 * subsets stands in for the consensus. */
static size_t choose_tuned(const ew_point *points, size_t levels, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (points[i].first < points[best].first)
            best = i;
    return points[levels - 1].first > CLEARLY_WORSE * points[best].first ? best : levels - 1;
}

/* Lists the heads of the path on all rows. */
static size_t add_heads(const election *work, const ew_subset **subsets) {
    const ew_subset_space *space = &work->split->task.space;
    uint32_t count = work->tuned ? (uint32_t)ew_max(1, space->max_size - space->kept) : 0;
    for (uint32_t i = 0; i < count; i++) {
        ew_random random = ew_random_stream(0, 0, 0, i);
        ew_subset *head = subset_at(work, work->count + i);
        ew_subset_head(space, i, count, head);
        ew_subset_afford(space, &random, head);
        subsets[i] = head;
    }
    return count;
}

/* The chosen consensus ends the front. A vote on a few seats often splits between features
 * that stand in for each other, so the voters' own subsets may fill the front below it. */
static ew_status ask_fitness(const election *work, ew_front *front, ew_arena *memory,
                             ew_error *error) {
    static const ew_job_kind score_job = {.run = score_one};
    size_t most = work->count + work->voters * work->searches->front.capacity +
                  work->split->task.space.max_size,
           count = 0;
    scoring all = {&work->split->whole, ew_arena_allocate(memory, most, sizeof(ew_subset *)),
                   ew_arena_allocate(memory, most, sizeof *all.values)};
    if (!all.subsets || !all.values)
        return EW_FAIL_MEMORY(error);
    for (; count < work->count; count++)
        all.subsets[count] = subset_at(work, count);
    count += add_heads(work, all.subsets + count);
    for (size_t voter = 0; voter < work->voters; voter++)
        for (uint32_t i = 0; i < work->searches[voter].front.count; i++)
            if (work->searches[voter].front.points[i].second <= FILLED_UP_TO ||
                work->split->task.space.costs || work->tuned)
                all.subsets[count++] = ew_front_genome(&work->searches[voter].front, i);
    EW_TRY(ew_runtime_run(work->scope->runtime, &score_job, &all, count, error));
    ew_point *points = ew_arena_allocate(memory, count, sizeof *points);
    if (!points)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        points[i] = ew_subset_objectives(&work->split->task, all.subsets[i], all.values[i]);
    size_t chosen =
        work->tuned ? choose_tuned(points, work->count, count) : choose_level(points, work->count);
    ew_front_offer(front, points[chosen], all.subsets[chosen]);
    for (size_t i = 0; i < count; i++)
        if (points[i].first > points[chosen].first)
            ew_front_offer(front, points[i], all.subsets[i]);
    return EW_OK;
}

static ew_status hold_election(election *work, ew_front *front, ew_arena *memory, ew_error *error) {
    size_t candidates = work->split->task.space.candidates;
    const float *levels = list_levels(work, memory);
    work->votes = ew_arena_allocate(memory, candidates, sizeof *work->votes);
    work->order = ew_arena_allocate(memory, 2 * candidates, sizeof *work->order);
    work->subsets = ew_arena_allocate(memory, work->count + work->split->task.space.max_size,
                                      work->searches->plan.genome_size);
    if (!levels || !work->votes || !work->order || !work->subsets)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < work->count; i++)
        elect(work, levels[i], i + 1 == work->count, subset_at(work, i));
    return work->scope->options->scorer ? ask_scorer(work, front, error)
                                        : ask_fitness(work, front, memory, error);
}

ew_status ew_find_consensus(const ew_scope *scope, const ew_split *split, const ew_search *searches,
                            ew_front *front, ew_error *error) {
    ew_arena memory = {0};
    election work = {.scope = scope,
                     .split = split,
                     .searches = searches,
                     .voters = ew_search_count(scope->options),
                     .tuned = split->whole.type->tuned};
    ew_status status = hold_election(&work, front, &memory, error);
    ew_arena_free(&memory);
    return status;
}
