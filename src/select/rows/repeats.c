#include "select/rows/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "kernels/random.h"

/* Joining is harmless until a pattern has this many rows on average. */
enum { CROWDED_PATTERN = 4 };

/* Gaps and zeros add nothing, so a blank row has the hash 0. */
static uint64_t hash_value(size_t feature, float value) {
    return fabsf(value) > 0 ? ew_mix((uint64_t)feature << 32 | ew_sort_key(value)) : 0;
}

typedef struct hasher {
    ew_runtime *runtime;
    const ew_table *table;
    bool scrambled; /* each cell comes from a random row, so that only chance makes rows equal */
    _Atomic uint64_t *hashes;
    uint32_t *slots, *first;
} hasher;

/* A row's hash is a sum, so a sparse feature's usual value is added to all rows at once. */
static bool hash_features(const void *context, size_t begin, size_t end) {
    const hasher *work = context;
    const ew_table *table = work->table;
    size_t rows = table->rows;
    uint64_t common = 0, *hashes = ew_allocate(rows, sizeof *hashes + sizeof(float));
    if (!hashes)
        return false;
    float *room = (float *)(hashes + rows);
    for (size_t feature = begin; feature < end; feature++) {
        ew_stored stored = ew_stored_values(table, feature);
        if (work->scrambled || stored.gaps.count)
            stored = (ew_stored){.values = ew_feature_values(table, feature, room), .count = rows};
        uint64_t usual = hash_value(feature, stored.rest);
        common += usual;
        for (size_t i = 0; i < stored.count; i++) {
            float value = stored.values[work->scrambled ? ew_mix(feature * rows + i) % rows : i];
            hashes[ew_stored_row(stored, i)] += hash_value(feature, value) - usual;
        }
    }
    for (size_t row = 0; row < rows; row++)
        work->hashes[row] += hashes[row] + common;
    free(hashes);
    return true;
}

/* Leaves in first[row] the earliest row with the same hash, and counts the rows that repeat one. */
static bool count_repeats(hasher *work, bool scrambled, size_t *repeats) {
    enum { COST_A_VALUE = 8, LEAST_FEATURES = 64 }; /* that outweigh the adding up of a range */
    const ew_table *table = work->table;
    bool spare_blanks = table->groups != NULL; /* or dropouts would join all groups into one */
    size_t rows = table->rows, slot_count = 2 * rows;
    uint32_t *slots = memset(work->slots, 0xff, slot_count * sizeof *slots);
    _Atomic uint64_t *hashes = work->hashes;
    for (size_t row = 0; row < rows; row++)
        atomic_init(&hashes[row], 0);
    work->scrambled = scrambled;
    if (!ew_run_ranges(table->features < LEAST_FEATURES * ew_runtime_width(work->runtime)
                           ? NULL
                           : work->runtime,
                       hash_features, work, table->features,
                       COST_A_VALUE * (double)ew_count_stored(table) / (double)table->features))
        return false;
    *repeats = 0;
    for (uint32_t row = 0; row < rows; row++) {
        size_t slot = ew_mix(hashes[row]) % slot_count;
        while (slots[slot] != UINT32_MAX && hashes[slots[slot]] != hashes[row])
            slot = (slot + 1) % slot_count;
        if (slots[slot] == UINT32_MAX)
            slots[slot] = row;
        work->first[row] = hashes[row] || !spare_blanks ? slots[slot] : row;
        *repeats += work->first[row] != row;
    }
    return true;
}

bool ew_find_repeats(ew_runtime *runtime, const ew_table *table, ew_arena *arena,
                     ew_repeats *repeats) {
    size_t rows = table->rows, by_chance = 0;
    hasher work = {runtime,
                   table,
                   false,
                   ew_allocate(rows, sizeof *work.hashes),
                   ew_allocate(2 * rows, sizeof *work.slots),
                   ew_arena_allocate(arena, rows, sizeof *work.first)};
    *repeats = (ew_repeats){.first = work.first};
    bool done =
        work.hashes && work.slots && work.first && count_repeats(&work, false, &repeats->rows);
    if (done && (rows - repeats->rows) * CROWDED_PATTERN < rows)
        done =
            count_repeats(&work, true, &by_chance) && count_repeats(&work, false, &repeats->rows);
    repeats->separable = 2 * by_chance > repeats->rows;
    free(work.hashes);
    free(work.slots);
    return done;
}

bool ew_join_repeats(ew_problem *problem, ew_repeats *repeats) {
    uint32_t units = problem->unit_count;
    if (repeats->rows && !repeats->separable && !ew_join_rows(problem, repeats->first))
        return false;
    repeats->merged_groups = problem->table->groups ? units - problem->unit_count : 0;
    return true;
}
