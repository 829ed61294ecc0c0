#include "select/apply/fingerprints.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/sort.h"
#include "kernels/random.h"
#include "select/maths/logarithm.h"
#include "select/models/model.h"
#include "select/rows/sketch.h"

enum { LONGEST_RUN = 64, OTHER_FEATURES = 32 };
/* Single rows are known in any order, which is worth a greater chance of a false match. */
static const double MOST_CHANCE = 0.1, MOST_CHANCE_OF_A_RUN = 1e-3;
/* Matches count if chance would give as many less often than once in e to this power. */
static const double LEAST_SURPRISE = 8;

static uint32_t key_of(float value) {
    return isnan(value) ? 0 : ew_sort_key(value);
}

/* NULL without memory. *whole is their sum. */
static uint64_t *hash_rows(const ew_table *table, ew_feature_list panel, ew_arena *memory,
                           uint64_t *whole) {
    float *room = ew_arena_allocate(memory, table->rows, sizeof *room);
    uint64_t *hashes = room ? ew_arena_allocate(memory, table->rows, sizeof *hashes) : NULL;
    for (size_t i = 0; hashes && i < panel.count; i++) {
        const float *column = ew_feature_values(table, panel.features[i], room);
        for (size_t row = 0; row < table->rows; row++)
            hashes[row] = ew_mix(hashes[row] + key_of(column[row]) + 1);
    }
    *whole = 0;
    for (size_t row = 0; hashes && row < table->rows; row++)
        *whole += hashes[row];
    return hashes;
}

static uint32_t hash_run(const uint64_t *rows, uint32_t run) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < run; i++)
        hash = ew_mix(hash + rows[i]);
    return (uint32_t)(hash >> 32);
}

/* Sorts them, and returns how many ordered pairs are equal. *twins counts those in such a pair. */
static double count_ties(ew_sort_item *items, size_t count, double *twins) {
    double pairs = *twins = 0;
    ew_sort(items, items + count, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].key == items[first].key)
            end++;
        double size = (double)(end - first);
        pairs += size * (size - 1);
        *twins += size > 1 ? size : 0;
    }
    return pairs;
}

/* The chance that two rows are equal, were the features independent. */
static double chance_of_a_pair(const ew_table *table, ew_feature_list panel, ew_sort_item *items) {
    double chance = 1, rows = (double)table->rows, twins;
    for (size_t i = 0; i < panel.count && chance > 1e-20; i++) {
        for (size_t row = 0; row < table->rows; row++)
            items[row].key = key_of(ew_feature_value(table, panel.features[i], row));
        chance *= (count_ties(items, table->rows, &twins) + 2) / (rows * (rows - 1) + 2);
    }
    return chance;
}

/* Rows with a twin in the panel show what chance does, unless they agree in other columns too. */
static bool count_copies(const ew_table *table, const uint64_t *hashes, ew_sort_item *items,
                         ew_arena *memory, double *copies) {
    uint64_t whole;
    ew_feature_list others = ew_sketched_features(table, OTHER_FEATURES, memory);
    const uint64_t *rest = others.features ? hash_rows(table, others, memory, &whole) : NULL;
    for (size_t row = 0; rest && row < table->rows; row++)
        items[row].key = hashes[row] + ew_mix(rest[row]);
    if (rest)
        count_ties(items, table->rows, copies);
    return rest != NULL;
}

bool ew_take_fingerprints(const ew_table *table, ew_feature_list panel, ew_arena *arena,
                          ew_fingerprints *prints) {
    ew_arena memory = {0};
    *prints = (ew_fingerprints){.hashes = ew_arena_allocate(arena, table->rows, sizeof(uint32_t))};
    const uint64_t *rows = hash_rows(table, panel, &memory, &prints->whole);
    ew_sort_item *items = ew_arena_allocate(&memory, 2 * table->rows, sizeof *items);
    double copies = 0;
    bool ready =
        prints->hashes && rows && items && count_copies(table, rows, items, &memory, &copies);
    double pair = ready ? chance_of_a_pair(table, panel, items) : 1, twins;
    for (uint32_t run = 1; ready && !prints->count && run <= ew_min(LONGEST_RUN, table->rows);
         run *= 2, pair *= pair) {
        size_t count = table->rows - run + 1;
        for (size_t row = 0; row < count; row++)
            items[row].key = hash_run(rows + row, run);
        count_ties(items, count, &twins);
        prints->chance =
            fmax((double)count * pair, (twins - copies) / (double)count) + (double)count * 0x1p-32;
        if (prints->chance > (run == 1 ? MOST_CHANCE : MOST_CHANCE_OF_A_RUN))
            continue;
        prints->run = run;
        for (; prints->count < count; prints->count++)
            prints->hashes[prints->count] = (uint32_t)items[prints->count].key;
    }
    ew_arena_free(&memory);
    return ready;
}

bool ew_find_training_rows(const ew_fingerprints *prints, const ew_table *table,
                           ew_feature_list panel, bool *seen) {
    ew_arena memory = {0};
    uint64_t whole;
    const uint64_t *rows = hash_rows(table, panel, &memory, &whole);
    double matches = 0, expected = 0;
    memset(seen, 0, table->rows * sizeof *seen);
    for (size_t row = 0; rows && prints->count && row + prints->run <= table->rows; row++) {
        uint32_t hash = hash_run(rows + row, prints->run);
        expected += prints->chance;
        if (bsearch(&hash, prints->hashes, prints->count, sizeof hash, ew_compare_indices)) {
            memset(seen + row, true, prints->run * sizeof *seen);
            matches++;
        }
    }
    /* Chernoff's bound on a Poisson tail. The chance is an estimate, so it is doubled. Runs that
     * overlap match together. */
    expected *= 2;
    double surprise =
        matches > expected ? matches * (ew_logarithm(matches / expected) - 1) + expected : 0;
    bool all = whole == prints->whole;
    if (all || !(surprise > LEAST_SURPRISE * sqrt(prints->run)))
        memset(seen, all, table->rows * sizeof *seen);
    ew_arena_free(&memory);
    return rows != NULL;
}

void ew_transfer_fingerprints(ew_record *record, ew_arena *arena, ew_fingerprints *prints) {
    ew_record_bounded(record, &prints->run, LONGEST_RUN);
    EW_RECORD_VALUE(record, prints->count);
    EW_RECORD_VALUE(record, prints->chance);
    EW_RECORD_VALUE(record, prints->whole);
    prints->hashes =
        ew_transfer_array(record, arena, prints->hashes, prints->count, sizeof *prints->hashes);
    record->failed |= prints->count && (!prints->run || !(prints->chance > 0));
}
