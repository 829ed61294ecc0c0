#include "io/readers/matrices/entries.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/memory.h"
#include "io/readers/matrix.h"

/* An entry takes twice a dense cell, and four times that while it is sorted. */
enum {
    ALWAYS_DENSE = 1 << 22,
    CELLS_AN_ENTRY = 3,
    SORTING_BYTES = 16,
    LOOK_AHEAD = 8,
    ENTRIES_A_KEY = 32
};

static void *allocate_words(size_t count) {
    void *words = malloc((count + 1) * sizeof(uint32_t));
    ew_prefer_huge_pages(words, count * sizeof(uint32_t));
    return words;
}

ew_status ew_entries_reserve(ew_entries *entries, const ew_sheet *sheet, size_t count,
                             ew_error *error) {
    if (count > ALWAYS_DENSE / SORTING_BYTES && count > ew_allowed_memory() / SORTING_BYTES)
        return EW_FAIL(error, EW_NO_MEMORY,
                       "%s: %zu values need %.0f MB of memory, and %zu MB may be used; take fewer "
                       "rows or columns, or a larger machine",
                       sheet->name.text, count, (double)count * SORTING_BYTES / 1e6,
                       ew_allowed_memory() / 1000000);
    *entries = (ew_entries){.capacity = count,
                            .rows = allocate_words(count),
                            .columns = allocate_words(count),
                            .values = allocate_words(count)};
    return entries->rows && entries->columns && entries->values ? EW_OK : EW_FAIL_MEMORY(error);
}

void ew_entries_free(ew_entries *entries) {
    free(entries->rows);
    free(entries->columns);
    free(entries->values);
    *entries = (ew_entries){0};
}

static bool rise(const uint32_t *keys, size_t count, bool strictly) {
    uint32_t falls = 0;
    for (size_t i = 1; i < count; i++)
        falls |= keys[i] < keys[i - 1] + strictly;
    return !falls;
}

/* Where each key's entries start once they are sorted, and their end; NULL without memory. */
static size_t *find_starts(const uint32_t *keys, size_t count, size_t bound, bool sorted) {
    size_t *starts = calloc(bound + 1, sizeof *starts);
    for (size_t key = 0; starts && sorted && key < bound; key++) {
        size_t end = starts[key];
        for (size_t step = count / bound + 1; step > 0; step /= 2)
            while (end + step <= count && keys[end + step - 1] <= key)
                end += step;
        starts[key + 1] = end;
    }
    for (size_t i = 0; starts && !sorted && i < count; i++)
        starts[keys[i] + 1]++;
    for (size_t key = 0; starts && !sorted && key < bound; key++)
        starts[key + 1] += starts[key];
    return starts;
}

/* A stable counting sort. Writing to thousands of distant places by turns is slow, so a block of
 * entries is sorted in the cache first, and each key's share of it is then copied out whole. */
typedef struct sorter {
    const uint32_t *keys;
    size_t count, bound, block;
    size_t *next;            /* for each key, its next place in the result */
    uint32_t *ends, *sorted; /* of the block */
} sorter;

static void copy_out(const sorter *work, uint32_t *to) {
    for (size_t key = 0, start = 0; key < work->bound; start = work->ends[key++]) {
        if (key + LOOK_AHEAD < work->bound) {
            __builtin_prefetch(to + work->next[key + LOOK_AHEAD], 1);
            __builtin_prefetch(to + work->next[key + LOOK_AHEAD] + ENTRIES_A_KEY / 2, 1);
        }
        memcpy(to + work->next[key], work->sorted + start, (work->ends[key] - start) * sizeof *to);
        work->next[key] += work->ends[key] - start;
    }
}

/* With `runs`, each entry writes the number of its run, and not its word. */
static void scatter(const sorter *work, const size_t *starts, const uint32_t *from,
                    const size_t *runs, uint32_t *to) {
    const uint32_t *keys = work->keys;
    uint32_t run = 0, *ends = work->ends, *sorted = work->sorted;
    memcpy(work->next, starts, work->bound * sizeof *starts);
    for (size_t first = 0; first < work->count; first += work->block) {
        size_t end = ew_min(first + work->block, work->count);
        memset(ends, 0, (work->bound + 1) * sizeof *ends);
        for (size_t i = first; i < end; i++)
            ends[keys[i] + 1]++;
        for (size_t key = 0; key < work->bound; key++)
            ends[key + 1] += ends[key];
        for (size_t i = first; !runs && i < end; i++)
            sorted[ends[keys[i]]++] = from[i];
        for (size_t i = first; runs && i < end; run += i == runs[run + 1])
            for (size_t stop = ew_min(end, runs[run + 1]); i < stop; i++)
                sorted[ends[keys[i]]++] = run;
        copy_out(work, to);
    }
}

/* Sorts by `keys`, which stay as they are. Returns the starts, or NULL without memory. If the other
 * index is in order, as it usually is, its runs stand for it and its array is the spare one. */
static size_t *sort_by(const uint32_t *keys, size_t bound, uint32_t **other, size_t other_bound,
                       ew_entries *entries) {
    size_t count = entries->count;
    bool sorted = rise(keys, count, false);
    size_t *starts = find_starts(keys, count, bound, sorted);
    if (!starts || sorted)
        return starts;
    size_t *runs =
        rise(*other, count, false) ? find_starts(*other, count, other_bound, true) : NULL;
    uint32_t *spare = runs ? *other : allocate_words(count), *values = &entries->values->bits;
    size_t block = ew_min(count, ENTRIES_A_KEY * bound);
    sorter work = {keys,
                   count,
                   bound,
                   block,
                   calloc(bound, sizeof(size_t)),
                   allocate_words(bound),
                   allocate_words(block)};
    bool done = spare && work.next && work.ends && work.sorted;
    if (done) {
        scatter(&work, starts, values, NULL, spare);
        scatter(&work, starts, *other, runs, values);
    }
    if (!runs)
        free(done ? *other : spare);
    if (done) {
        entries->values = (ew_cell *)spare;
        *other = values;
    } else {
        free(starts);
    }
    free(runs);
    free(work.next);
    free(work.ends);
    free(work.sorted);
    return done ? starts : NULL;
}

static void write_keys(uint32_t *keys, const size_t *starts, size_t bound) {
    for (uint32_t key = 0; key < bound; key++)
        for (size_t i = starts[key]; i < starts[key + 1]; i++)
            keys[i] = key;
}

static bool rows_rise(const ew_entries *entries, const size_t *starts, size_t columns) {
    bool all = true;
    for (size_t column = 0; all && column < columns; column++)
        all = rise(entries->rows + starts[column], starts[column + 1] - starts[column], true);
    return all;
}

static void add_repeats(ew_entries *entries, size_t *starts, size_t columns) {
    size_t kept = 0;
    for (size_t column = 0, i = 0; column < columns; column++) {
        for (starts[column] = kept; i < starts[column + 1]; i++) {
            if (kept > starts[column] && entries->rows[kept - 1] == entries->rows[i]) {
                entries->values[kept - 1].number += entries->values[i].number;
            } else {
                entries->rows[kept] = entries->rows[i];
                entries->values[kept++] = entries->values[i];
            }
        }
    }
    entries->count = starts[columns] = kept;
}

/* Most files come row by row or column by column, and need only the first sort or none. */
static size_t *sort_entries(ew_entries *entries, size_t rows, size_t columns) {
    size_t *starts = sort_by(entries->columns, columns, &entries->rows, rows, entries);
    if (!starts || rows_rise(entries, starts, columns))
        return starts;
    write_keys(entries->columns, starts, columns);
    free(starts);
    if (!(starts = sort_by(entries->rows, rows, &entries->columns, columns, entries)))
        return NULL;
    write_keys(entries->rows, starts, rows);
    free(starts);
    if ((starts = sort_by(entries->columns, columns, &entries->rows, rows, entries)))
        add_repeats(entries, starts, columns);
    return starts;
}

static ew_status store_densely(const ew_entries *entries, ew_sheet *sheet, ew_error *error) {
    size_t cells = sheet->rows * sheet->header.count;
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, sheet->header.count, error));
    memset(sheet->cells, 0, cells * sizeof *sheet->cells);
    for (size_t i = 0; i < entries->count; i++)
        sheet->cells[entries->columns[i] * sheet->rows + entries->rows[i]].number +=
            entries->values[i].number;
    ew_matrix_mark_missing(sheet, sheet->cells, cells);
    return EW_OK;
}

ew_status ew_entries_store(ew_entries *entries, ew_sheet *sheet, ew_error *error) {
    size_t columns = sheet->header.count;
    bool recoded = ew_request_may_list(sheet->request, 0);
    for (size_t column = 0; column < columns; column++)
        recoded |= sheet->flags[column] & EW_CATEGORICAL;
    double cells = (double)sheet->rows * (double)columns;
    if (recoded || cells <= ALWAYS_DENSE || cells <= (double)entries->count * CELLS_AN_ENTRY)
        return store_densely(entries, sheet, error);
    size_t *starts = sort_entries(entries, sheet->rows, columns);
    sheet->places = (ew_sparse_places){
        .starts = starts, .whole = calloc(sheet->rows, sizeof(ew_cell)), .whole_index = SIZE_MAX};
    if (!starts || !sheet->places.whole)
        return EW_FAIL_MEMORY(error);
    ew_matrix_mark_missing(sheet, entries->values, entries->count);
    sheet->places.rows = entries->rows;
    sheet->cells = entries->values;
    entries->rows = NULL;
    entries->values = NULL;
    return EW_OK;
}
