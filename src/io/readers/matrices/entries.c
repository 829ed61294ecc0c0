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
    ENTRIES_A_KEY = 32,
    KEYS_A_CHECK = 4096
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
    free(entries->row_starts);
    free(entries->column_starts);
    *entries = (ew_entries){0};
}

static bool rise(const uint32_t *keys, size_t count, bool strictly) {
    uint32_t falls = 0;
    for (size_t first = 1; first < count && !falls; first += KEYS_A_CHECK)
        for (size_t i = first, end = ew_min(first + KEYS_A_CHECK, count); i < end; i++)
            falls |= keys[i] < keys[i - 1] + strictly;
    return !falls;
}

/* Of sorted keys: where each one starts, and their end. NULL without memory. */
static size_t *find_starts(const uint32_t *keys, size_t count, size_t bound) {
    size_t *starts = calloc(bound + 1, sizeof *starts);
    for (size_t key = 0; starts && key < bound; key++) {
        size_t end = starts[key];
        for (size_t step = count / bound + 1; step > 0; step /= 2)
            while (end + step <= count && keys[end + step - 1] <= key)
                end += step;
        starts[key + 1] = end;
    }
    return starts;
}

static void write_keys(uint32_t *keys, const size_t *starts, size_t bound) {
    for (uint32_t key = 0; starts && key < bound; key++)
        for (size_t i = starts[key]; i < starts[key + 1]; i++)
            keys[i] = key;
}

/* A stable counting sort. Writing to thousands of distant places by turns is slow, so a block of
 * entries is sorted in the cache first, and each key's share of it is then copied out whole. */
typedef struct sorter {
    const uint32_t *keys;
    size_t count, bound, block;
    size_t *starts, *next;   /* for each key, its first and its next place in the result */
    uint32_t *shares;        /* for each block, the count of each key */
    uint32_t *ends, *sorted; /* of the block */
} sorter;

static void count_keys(const sorter *work) {
    uint32_t *shares = work->shares;
    for (size_t first = 0; first < work->count; first += work->block, shares += work->bound) {
        for (size_t i = first, end = ew_min(first + work->block, work->count); i < end; i++)
            shares[work->keys[i]]++;
        for (size_t key = 0; key < work->bound; key++)
            work->starts[key + 1] += shares[key];
    }
    for (size_t key = 0; key < work->bound; key++)
        work->starts[key + 1] += work->starts[key];
}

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
static void scatter(const sorter *work, const uint32_t *from, const size_t *runs, uint32_t *to) {
    const uint32_t *keys = work->keys, *shares = work->shares;
    uint32_t run = 0, *ends = work->ends, *sorted = work->sorted;
    memcpy(work->next, work->starts, work->bound * sizeof *work->next);
    for (size_t first = 0; first < work->count; first += work->block, shares += work->bound) {
        size_t end = ew_min(first + work->block, work->count);
        for (uint32_t key = 0, start = 0; key < work->bound; start += shares[key++])
            ends[key] = start;
        for (size_t i = first; !runs && i < end; i++)
            sorted[ends[keys[i]]++] = from[i];
        for (size_t i = first; runs && i < end; run += i == runs[run + 1])
            for (size_t stop = ew_min(end, runs[run + 1]); i < stop; i++)
                sorted[ends[keys[i]]++] = run;
        copy_out(work, to);
    }
}

/* Sorts by `keys`, which stay as they are. Returns the starts, or NULL without memory. If the other
 * index is in order, as it usually is, its `runs` stand for it and its array is the spare one. */
static size_t *sort_by(const uint32_t *keys, size_t bound, uint32_t **other, const size_t *runs,
                       ew_entries *entries) {
    size_t count = entries->count, block = ENTRIES_A_KEY * bound;
    uint32_t *spare = runs ? *other : allocate_words(count), *values = &entries->values->bits;
    sorter work = {keys,
                   count,
                   bound,
                   block,
                   .starts = calloc(bound + 1, sizeof(size_t)),
                   .next = calloc(bound + 1, sizeof(size_t)),
                   .shares = calloc(count / ENTRIES_A_KEY + bound + 1, sizeof(uint32_t)),
                   .ends = allocate_words(bound),
                   .sorted = allocate_words(ew_min(count, block))};
    bool done = spare && work.starts && work.next && work.shares && work.ends && work.sorted;
    if (done) {
        count_keys(&work);
        scatter(&work, values, NULL, spare);
        scatter(&work, *other, runs, values);
    }
    if (!runs)
        free(done ? *other : spare);
    if (done) {
        entries->values = (ew_cell *)spare;
        *other = values;
    } else {
        free(work.starts);
    }
    free(work.next);
    free(work.shares);
    free(work.ends);
    free(work.sorted);
    return done ? work.starts : NULL;
}

/* Most files come row by row or column by column, and need only this one sort or none. */
static size_t *sort_by_column(ew_entries *entries, size_t rows, size_t columns) {
    size_t *starts = entries->column_starts, count = entries->count;
    entries->column_starts = NULL;
    if (starts)
        return starts;
    if (!entries->row_starts && rise(entries->columns, count, false))
        return find_starts(entries->columns, count, columns);
    if (!entries->row_starts && rise(entries->rows, count, false))
        entries->row_starts = find_starts(entries->rows, count, rows);
    return sort_by(entries->columns, columns, &entries->rows, entries->row_starts, entries);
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

static size_t *sort_entries(ew_entries *entries, size_t rows, size_t columns) {
    size_t *starts = sort_by_column(entries, rows, columns);
    if (!starts || rows_rise(entries, starts, columns))
        return starts;
    size_t *row_starts = sort_by(entries->rows, rows, &entries->columns, starts, entries);
    free(starts);
    starts =
        row_starts ? sort_by(entries->columns, columns, &entries->rows, row_starts, entries) : NULL;
    free(row_starts);
    if (starts)
        add_repeats(entries, starts, columns);
    return starts;
}

static ew_status store_densely(const ew_entries *entries, ew_sheet *sheet, ew_error *error) {
    size_t cells = sheet->rows * sheet->header.count;
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, sheet->header.count, error));
    write_keys(entries->rows, entries->row_starts, sheet->rows);
    write_keys(entries->columns, entries->column_starts, sheet->header.count);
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
