#include "select/rows/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "kernels/random.h"

/* Joining is harmless until a pattern has this many rows on average. */
enum { CROWDED_PATTERN = 4 };

/* Gaps and zeros add nothing, so a blank row has the hash 0. */
static uint64_t hash_value(size_t feature, float value) {
    return fabsf(value) > 0 ? ew_mix((uint64_t)feature << 32 | ew_sort_key(value)) : 0;
}

/* A row's hash is a sum, so a sparse feature's usual value is added to all rows at once. */
static void hash_rows(const ew_table *table, bool scrambled, uint64_t *hashes, float *room) {
    size_t rows = table->rows;
    uint64_t common = 0;
    memset(hashes, 0, rows * sizeof *hashes);
    for (size_t feature = 0; feature < table->features; feature++) {
        ew_stored stored = ew_stored_values(table, feature);
        if (scrambled || stored.gaps.count)
            stored = (ew_stored){.values = ew_feature_values(table, feature, room), .count = rows};
        uint64_t usual = hash_value(feature, stored.rest);
        common += usual;
        for (size_t i = 0; i < stored.count; i++) {
            float value = stored.values[scrambled ? ew_mix(feature * rows + i) % rows : i];
            hashes[ew_stored_row(stored, i)] += hash_value(feature, value) - usual;
        }
    }
    for (size_t row = 0; row < rows; row++)
        hashes[row] += common;
}

/* Leaves in first[row] the earliest row with the same hash, and returns how many rows repeat one.
 * `scrambled` draws each cell from a random row, so that only chance makes rows equal. */
static size_t find_repeats(const ew_table *table, bool scrambled, uint64_t *hashes, float *room,
                           uint32_t *slots, uint32_t *first) {
    bool spare_blanks = table->groups != NULL; /* or dropouts would join all groups into one */
    size_t rows = table->rows, slot_count = 2 * rows, repeats = 0;
    hash_rows(table, scrambled, hashes, room);
    memset(slots, 0xff, slot_count * sizeof *slots);
    for (uint32_t row = 0; row < rows; row++) {
        size_t slot = ew_mix(hashes[row]) % slot_count;
        while (slots[slot] != UINT32_MAX && hashes[slots[slot]] != hashes[row])
            slot = (slot + 1) % slot_count;
        if (slots[slot] == UINT32_MAX)
            slots[slot] = row;
        first[row] = hashes[row] || !spare_blanks ? slots[slot] : row;
        repeats += first[row] != row;
    }
    return repeats;
}

ew_status ew_join_repeats(ew_problem *problem, ew_repeats *repeats, ew_error *error) {
    const ew_table *table = problem->table;
    size_t rows = table->rows;
    uint64_t *hashes = ew_allocate(rows, sizeof *hashes);
    uint32_t *slots = ew_allocate(2 * rows, sizeof *slots);
    uint32_t *first = ew_allocate(rows, sizeof *first);
    float *room = ew_allocate(rows, sizeof *room);
    bool enough_memory = hashes && room && slots && first;
    *repeats = (ew_repeats){0};
    if (enough_memory)
        repeats->rows = find_repeats(table, false, hashes, room, slots, first);
    if (enough_memory && (rows - repeats->rows) * CROWDED_PATTERN < rows) {
        repeats->separable =
            2 * find_repeats(table, true, hashes, room, slots, first) > repeats->rows;
        find_repeats(table, false, hashes, room, slots, first);
    }
    uint32_t units = problem->unit_count;
    if (enough_memory && repeats->rows && !repeats->separable)
        enough_memory = ew_join_rows(problem, first);
    repeats->merged_groups = table->groups ? units - problem->unit_count : 0;
    free(hashes);
    free(room);
    free(slots);
    free(first);
    return enough_memory ? EW_OK : EW_FAIL_MEMORY(error);
}
