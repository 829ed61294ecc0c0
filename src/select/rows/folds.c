#include "select/rows/folds.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"

/* Sampling leaves a class at least this many rows, so that each row has neighbours of its own. */
enum { LEAST_CLASS_ROWS = 4, RESAMPLE_PARTS = 3 };

typedef struct stratum {
    uint32_t rows;
    uint32_t units;
    uint32_t first;        /* its first unit's place when all units are laid out by stratum */
    uint32_t part, placed; /* the part being filled, and the units put there */
} stratum;

typedef struct unit {
    uint32_t stratum; /* its rarest, from 1; 0 while unseen */
    uint32_t part;    /* from 1 */
} unit;

/* Dealing all units to the parts in turn says how many of a stratum each part gets. */
static uint32_t share_of(const stratum *kind, uint32_t parts) {
    uint32_t turn = (kind->part + parts - kind->first % parts) % parts;
    return kind->units / parts + (turn < kind->units % parts);
}

static void count_units(const ew_problem *problem, ew_row_list list, stratum *strata, unit *units) {
    for (uint32_t i = 0; i < list.count; i++)
        strata[problem->strata[list.rows[i]]].rows++;
    for (uint32_t i = 0; i < list.count; i++) {
        unit *owner = &units[problem->units[list.rows[i]]];
        uint32_t own = problem->strata[list.rows[i]];
        if (owner->stratum && strata[own].rows >= strata[owner->stratum - 1].rows)
            continue;
        if (owner->stratum)
            strata[owner->stratum - 1].units--;
        owner->stratum = own + 1;
        strata[own].units++;
    }
    for (uint32_t i = 1; i < problem->stratum_count; i++)
        strata[i].first = strata[i - 1].first + strata[i - 1].units;
}

bool ew_cut_rows(const ew_problem *problem, ew_row_list list, uint32_t parts, uint32_t *part_of) {
    stratum *strata = ew_allocate(problem->stratum_count, sizeof *strata);
    unit *units = ew_allocate(problem->unit_count, sizeof *units);
    bool enough_memory = strata && units;
    if (enough_memory)
        count_units(problem, list, strata, units);
    for (uint32_t i = 0; enough_memory && i < list.count; i++) {
        unit *owner = &units[problem->units[list.rows[i]]];
        if (!owner->part) {
            stratum *kind = &strata[owner->stratum - 1];
            for (; kind->placed == share_of(kind, parts); kind->placed = 0)
                kind->part++;
            kind->placed++;
            owner->part = kind->part + 1;
        }
        part_of[i] = owner->part - 1;
    }
    free(strata);
    free(units);
    return enough_memory;
}

/* Lists the rows so that each stratum's units start at a drawn place and go round. */
static bool turn_rows(const ew_problem *problem, uint32_t repeat, ew_row_list all) {
    stratum *strata = ew_allocate(problem->stratum_count, sizeof *strata);
    unit *units = ew_allocate(problem->unit_count, sizeof *units);
    ew_sort_item *items = ew_allocate(2 * (size_t)all.count, sizeof *items);
    bool enough_memory = strata && units && items;
    if (enough_memory)
        count_units(problem, all, strata, units);
    for (uint32_t row = 0; enough_memory && row < all.count; row++) {
        unit *owner = &units[problem->units[row]];
        if (!owner->part) {
            /* In a recording all classes turn together, so that a fold stays one stretch. */
            ew_random random = ew_random_stream(problem->seed, repeat, (uint32_t)EW_FOR_REPEATS,
                                                problem->time_ordered ? 0 : owner->stratum);
            stratum *kind = &strata[owner->stratum - 1];
            owner->part =
                1 + (kind->placed++ + ew_random_below(&random, kind->units)) % kind->units;
        }
        items[row] = (ew_sort_item){owner->part, row};
    }
    if (enough_memory)
        ew_sort(items, items + all.count, all.count);
    for (uint32_t i = 0; enough_memory && i < all.count; i++)
        all.rows[i] = items[i].index;
    free(strata);
    free(units);
    free(items);
    return enough_memory;
}

bool ew_cut_folds(const ew_problem *problem, uint32_t folds, uint32_t repeat, uint32_t *fold_of) {
    uint32_t rows = (uint32_t)problem->table->rows;
    ew_row_list all = {ew_allocate(2 * (size_t)rows, sizeof(uint32_t)), rows};
    if (!all.rows)
        return false;
    uint32_t *parts = all.rows + rows;
    for (uint32_t row = 0; row < rows; row++)
        all.rows[row] = row;
    if (problem->shuffled_folds)
        ew_shuffle(all.rows, rows, problem->seed);
    bool done =
        (repeat == 0 || turn_rows(problem, repeat, all)) && ew_cut_rows(problem, all, folds, parts);
    for (uint32_t i = 0; done && i < rows; i++)
        fold_of[all.rows[i]] = parts[i];
    free(all.rows);
    return done;
}

bool ew_resample_rows(const ew_problem *problem, ew_row_list list, uint32_t number,
                      ew_row_list *resample) {
    stratum *strata = ew_allocate(problem->stratum_count, sizeof *strata);
    unit *units = ew_allocate(problem->unit_count, sizeof *units);
    uint32_t *parts = ew_allocate(list.count, sizeof *parts);
    ew_row_list shuffled = {ew_allocate(list.count, sizeof(uint32_t)), list.count};
    *resample = (ew_row_list){shuffled.rows, 0};
    bool done = strata && units && parts && shuffled.rows;
    if (done) {
        count_units(problem, list, strata, units);
        memcpy(shuffled.rows, list.rows, list.count * sizeof *list.rows);
        ew_shuffle(shuffled.rows, list.count, number / RESAMPLE_PARTS);
        done = ew_cut_rows(problem, shuffled, RESAMPLE_PARTS, parts);
    }
    for (uint32_t i = 0; done && i < list.count; i++)
        units[problem->units[shuffled.rows[i]]].part = parts[i];
    for (uint32_t i = 0; done && i < list.count; i++) {
        const unit *owner = &units[problem->units[list.rows[i]]];
        if (owner->part != number % RESAMPLE_PARTS ||
            strata[owner->stratum - 1].units < LEAST_CLASS_ROWS)
            resample->rows[resample->count++] = list.rows[i];
    }
    free(strata);
    free(units);
    free(parts);
    return done;
}

typedef struct quota {
    uint32_t left, wanted;
} quota;

static size_t set_quotas(const ew_problem *problem, ew_row_list list, uint32_t limit,
                         quota *quotas) {
    size_t strata = problem->stratum_count, total = 0;
    for (uint32_t i = 0; i < list.count; i++)
        quotas[problem->strata[list.rows[i]]].left++;
    /* With very many classes, a few rows of some teach more than one row of each. */
    size_t step = 1 + LEAST_CLASS_ROWS * strata / ((size_t)limit + 1);
    size_t spared = ew_max(LEAST_CLASS_ROWS, limit / ew_max(1, 4 * strata));
    for (size_t i = 0; i < strata; i++) {
        size_t share = (size_t)quotas[i].left * limit / ew_max(1, list.count);
        size_t least = i % step == 0 ? ew_min(quotas[i].left, spared) : 0;
        quotas[i].wanted = list.count <= limit ? quotas[i].left : (uint32_t)ew_max(share, least);
        total += quotas[i].wanted;
    }
    return total;
}

bool ew_sample_rows(const ew_problem *problem, ew_row_list list, uint32_t limit, uint64_t seed,
                    ew_purpose purpose, ew_row_list *sample) {
    *sample = (ew_row_list){0};
    quota *quotas = ew_allocate(problem->stratum_count, sizeof *quotas);
    if (quotas)
        sample->rows = ew_allocate(set_quotas(problem, list, limit, quotas), sizeof *sample->rows);
    ew_random random = ew_random_stream(seed, 0, (uint32_t)purpose, 0);
    for (uint32_t i = 0; sample->rows && i < list.count; i++) {
        quota *own = &quotas[problem->strata[list.rows[i]]];
        if (ew_random_below(&random, own->left--) < own->wanted) {
            own->wanted--;
            sample->rows[sample->count++] = list.rows[i];
        }
    }
    free(quotas);
    return sample->rows != NULL;
}

void ew_shuffle_by(ew_random *random, uint32_t *items, uint32_t count) {
    for (uint32_t left = count; left > 1; left--) {
        uint32_t pick = ew_random_below(random, left), item = items[pick];
        items[pick] = items[left - 1];
        items[left - 1] = item;
    }
}

void ew_shuffle(uint32_t *items, uint32_t count, uint64_t seed) {
    ew_random random = ew_random_stream(seed, 0, (uint32_t)EW_FOR_ROW_ORDER, 0);
    ew_shuffle_by(&random, items, count);
}
