#include "select/validate/permutation.h"

#include <math.h>

#include "base/sort.h"
#include "select/rows/folds.h"

typedef struct unit {
    uint32_t first; /* its first row, from 1 */
    bool mixed;
} unit;

static uint64_t confounder_key(const ew_table *confounders, size_t row) {
    uint64_t key = 0;
    for (size_t i = 0; confounders && i < confounders->features; i++) {
        float value = ew_dense_values(confounders, i)[row];
        if (ew_feature_levels(confounders, i))
            key = ew_mix(key + (isnan(value) ? 1 : 2 + (uint64_t)value));
    }
    return key;
}

/* Lists the rows whose targets are permuted, sorted by a key that exchangeable rows share. */
static uint32_t list_exchangeable(const ew_problem *problem, ew_row_list list, unit *units,
                                  ew_sort_item *places) {
    const ew_table *table = problem->table;
    bool recording = problem->time_ordered && !table->groups;
    uint32_t count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i];
        unit *own = &units[problem->units[row]];
        own->first = own->first ? own->first : row + 1;
        own->mixed |= recording || table->target[row] != table->target[own->first - 1];
    }
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i];
        const unit *own = &units[problem->units[row]];
        uint64_t within = own->mixed && !recording ? own->first : 0;
        if (own->mixed || own->first == row + 1)
            places[count++] =
                (ew_sort_item){ew_mix(confounder_key(table->confounders, row) + within), row};
    }
    ew_sort(places, places + count, count);
    return count;
}

/* Permutes the names of the classes that these rows have. `room` has two places for each class, and
 * its first half is all zero before and after. */
static void permute_classes(const ew_table *table, const ew_sort_item *rows, uint32_t count,
                            ew_random *random, uint32_t *room, double *target) {
    uint32_t *places = room, *present = room + table->classes, found = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t class = (uint32_t)table->target[rows[i].index];
        if (!places[class])
            present[(places[class] = ++found) - 1] = class;
    }
    ew_shuffle_by(random, present, found);
    for (uint32_t i = 0; i < count; i++)
        target[rows[i].index] = present[places[(size_t)table->target[rows[i].index]] - 1];
    for (uint32_t i = 0; i < found; i++)
        places[present[i]] = 0;
}

bool ew_permute_target(const ew_problem *problem, ew_row_list list, uint64_t seed, uint32_t number,
                       bool by_blocks, double *target) {
    const ew_table *table = problem->table;
    ew_arena memory = {0};
    unit *units = ew_arena_allocate(&memory, problem->unit_count, sizeof *units);
    ew_sort_item *places = ew_arena_allocate(&memory, 2 * (size_t)list.count, sizeof *places);
    uint32_t *sources = ew_arena_allocate(&memory, list.count, sizeof *sources);
    uint32_t *classes = ew_arena_allocate(&memory, 2 * (size_t)table->classes, sizeof *classes);
    bool ready = units && places && sources && classes;
    uint32_t count = ready ? list_exchangeable(problem, list, units, places) : 0;
    ew_random random = ew_random_stream(seed, number, (uint32_t)EW_FOR_PERMUTATIONS, 0);
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && places[end].key == places[begin].key)
            end++;
        bool mixed = units[problem->units[places[begin].index]].mixed;
        if (by_blocks && mixed && table->groups && ew_has_classes(problem)) {
            permute_classes(table, places + begin, end - begin, &random, classes, target);
            continue;
        }
        uint32_t size = end - begin, shift = ew_random_below(&random, size);
        for (uint32_t i = 0; i < size; i++)
            sources[i] = places[begin + (i + shift) % size].index;
        if (!problem->time_ordered || !mixed)
            ew_shuffle_by(&random, sources, size);
        for (uint32_t i = 0; i < size; i++)
            target[places[begin + i].index] = table->target[sources[i]];
    }
    for (uint32_t i = 0; ready && i < list.count; i++) {
        const unit *own = &units[problem->units[list.rows[i]]];
        if (!own->mixed)
            target[list.rows[i]] = target[own->first - 1];
    }
    ew_arena_free(&memory);
    return ready;
}
