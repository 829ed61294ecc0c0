#include "select/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "kernels/random.h"

/* Joining is harmless until a pattern has this many rows on average. */
enum { CROWDED_PATTERN = 4 };

static uint64_t add_value(uint64_t hash, float value) {
    hash = (hash ^ (isnan(value) ? 0 : ew_sort_key(value))) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

/* Leaves in first[row] the earliest row with the same hash, and returns how many rows repeat one.
 * `scrambled` draws each cell from a random row, so that only chance makes rows equal. */
static size_t find_repeats(const ew_table *table, bool scrambled, uint64_t *hashes, uint32_t *slots,
                           uint32_t *first) {
    size_t rows = table->rows, slot_count = 2 * rows, repeats = 0;
    memset(hashes, 0, rows * sizeof *hashes);
    for (size_t feature = 0; feature < table->features; feature++) {
        const float *values = ew_column(table, feature);
        for (size_t row = 0; row < rows; row++)
            hashes[row] = add_value(hashes[row],
                                    values[scrambled ? ew_mix(feature * rows + row) % rows : row]);
    }
    memset(slots, 0xff, slot_count * sizeof *slots);
    for (uint32_t row = 0; row < rows; row++) {
        size_t slot = ew_mix(hashes[row]) % slot_count;
        while (slots[slot] != UINT32_MAX && hashes[slots[slot]] != hashes[row])
            slot = (slot + 1) % slot_count;
        if (slots[slot] == UINT32_MAX)
            slots[slot] = row;
        first[row] = slots[slot];
        repeats += first[row] != row;
    }
    return repeats;
}

static uint32_t find_root(uint32_t *parents, uint32_t unit) {
    while (parents[unit] != unit)
        unit = parents[unit] = parents[parents[unit]];
    return unit;
}

static bool join_units(ew_problem *problem, const uint32_t *first, uint32_t *parents) {
    size_t rows = problem->table->rows;
    for (uint32_t unit = 0; unit < problem->unit_count; unit++)
        parents[unit] = unit;
    for (size_t row = 0; row < rows; row++) {
        uint32_t root = find_root(parents, problem->units[first[row]]);
        parents[find_root(parents, problem->units[row])] = root;
    }
    for (size_t row = 0; row < rows; row++)
        problem->units[row] = find_root(parents, problem->units[row]);
    problem->unit_count = ew_renumber(problem->units, rows, rows);
    return problem->unit_count > 0;
}

ew_status ew_join_repeats(ew_problem *problem, ew_repeats *repeats, ew_error *error) {
    const ew_table *table = problem->table;
    size_t rows = table->rows;
    uint64_t *hashes = ew_allocate(rows, sizeof *hashes);
    uint32_t *slots = ew_allocate(2 * rows, sizeof *slots);
    uint32_t *first = ew_allocate(rows, sizeof *first);
    bool enough_memory = hashes && slots && first;
    *repeats = (ew_repeats){0};
    if (enough_memory)
        repeats->rows = find_repeats(table, false, hashes, slots, first);
    if (enough_memory && (rows - repeats->rows) * CROWDED_PATTERN < rows) {
        repeats->separable = 2 * find_repeats(table, true, hashes, slots, first) > repeats->rows;
        find_repeats(table, false, hashes, slots, first);
    }
    if (enough_memory && repeats->rows && !repeats->separable)
        enough_memory = join_units(problem, first, slots);
    free(hashes);
    free(slots);
    free(first);
    return enough_memory ? EW_OK : EW_FAIL_MEMORY(error);
}
