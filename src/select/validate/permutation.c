#include "select/validate/permutation.h"

#include <math.h>

#include "base/sort.h"
#include "select/prepare/folds.h"

typedef struct unit {
    uint32_t first; /* its first row, from 1 */
    bool mixed;
} unit;

static uint64_t confounder_key(const ew_table *confounders, size_t row) {
    uint64_t key = 0;
    for (size_t i = 0; confounders && i < confounders->features; i++) {
        float value = ew_column(confounders, i)[row];
        if (ew_levels(confounders, i))
            key = ew_mix(key + (isnan(value) ? 1 : 2 + (uint64_t)value));
    }
    return key;
}

/* Lists the rows whose targets are dealt out, under the key of those that they trade with. */
static uint32_t list_traders(const ew_problem *problem, ew_row_list list, unit *units,
                             ew_sort_item *traders) {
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
            traders[count++] =
                (ew_sort_item){ew_mix(confounder_key(table->confounders, row) + within), row};
    }
    ew_sort(traders, traders + count, count);
    return count;
}

bool ew_permute_target(const ew_problem *problem, ew_row_list list, uint64_t seed, uint32_t number,
                       double *target) {
    const ew_table *table = problem->table;
    ew_arena memory = {0};
    unit *units = ew_arena_allocate(&memory, problem->unit_count, sizeof *units);
    ew_sort_item *traders = ew_arena_allocate(&memory, 2 * (size_t)list.count, sizeof *traders);
    uint32_t *donors = ew_arena_allocate(&memory, list.count, sizeof *donors);
    bool ready = units && traders && donors;
    uint32_t count = ready ? list_traders(problem, list, units, traders) : 0;
    ew_random random = ew_random_stream(seed, number, (uint32_t)EW_FOR_PERMUTATIONS, 0);
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && traders[end].key == traders[begin].key)
            end++;
        uint32_t size = end - begin, turn = ew_random_below(&random, size);
        for (uint32_t i = 0; i < size; i++)
            donors[i] = traders[begin + (i + turn) % size].index;
        if (!problem->time_ordered || !units[problem->units[traders[begin].index]].mixed)
            ew_shuffle_by(&random, donors, size);
        for (uint32_t i = 0; i < size; i++)
            target[traders[begin + i].index] = table->target[donors[i]];
    }
    for (uint32_t i = 0; ready && i < list.count; i++) {
        const unit *own = &units[problem->units[list.rows[i]]];
        if (!own->mixed)
            target[list.rows[i]] = target[own->first - 1];
    }
    ew_arena_free(&memory);
    return ready;
}
