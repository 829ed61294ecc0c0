#include "io/readers/sparse/entries.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/limits.h"
#include "io/readers/matrix.h"

/* An entry takes twice a dense cell, and four times that while it is sorted. */
enum { ALWAYS_DENSE = 1 << 25, CELLS_AN_ENTRY = 3, SORTING_BYTES = 16, HUGE_PAGE = 1 << 21 };

/* Sorting writes to thousands of places by turns, which small pages would slow down. */
static void *allocate_words(size_t count) {
    size_t bytes = (count + 1) * sizeof(uint32_t);
    if (bytes < HUGE_PAGE)
        return malloc(bytes);
    bytes += HUGE_PAGE - bytes % HUGE_PAGE;
    void *words = aligned_alloc(HUGE_PAGE, bytes);
    if (words)
        madvise(words, bytes, MADV_HUGEPAGE);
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

static bool rise(const uint32_t *keys, size_t count) {
    bool falls = false;
    for (size_t i = 1; i < count; i++)
        falls |= keys[i] < keys[i - 1];
    return !falls;
}

/* Where each key's entries start once they are sorted, and their end; NULL without memory. */
static size_t *find_starts(const uint32_t *keys, size_t count, size_t bound) {
    size_t *starts = calloc(bound + 1, sizeof *starts);
    for (size_t i = 0; starts && i < count; i++)
        starts[keys[i] + 1]++;
    for (size_t key = 0; starts && key < bound; key++)
        starts[key + 1] += starts[key];
    return starts;
}

/* A stable counting sort of one array of words into `spare`, which takes its place. */
static void move(const uint32_t *keys, size_t count, size_t *starts, size_t bound, void **words,
                 void **spare) {
    const uint32_t *from = *words;
    uint32_t *to = *spare;
    for (size_t i = 0; i < count; i++)
        to[starts[keys[i]]++] = from[i];
    memmove(starts + 1, starts, bound * sizeof *starts);
    starts[0] = 0;
    *spare = *words;
    *words = to;
}

/* Sorts by `keys`, which stay as they are. Returns the starts, or NULL without memory. */
static size_t *sort_by(const uint32_t *keys, size_t bound, uint32_t **other, ew_entries *entries) {
    size_t *starts = find_starts(keys, entries->count, bound);
    if (!starts || rise(keys, entries->count))
        return starts;
    void *spare = allocate_words(entries->count), *words[2] = {*other, entries->values};
    for (size_t i = 0; spare && i < 2; i++)
        move(keys, entries->count, starts, bound, &words[i], &spare);
    *other = words[0];
    entries->values = words[1];
    if (!spare)
        free(starts);
    starts = spare ? starts : NULL;
    free(spare);
    return starts;
}

static void write_keys(uint32_t *keys, const size_t *starts, size_t bound) {
    for (uint32_t key = 0; key < bound; key++)
        for (size_t i = starts[key]; i < starts[key + 1]; i++)
            keys[i] = key;
}

/* Most files come row by row or column by column, and need only the first sort or none. */
static size_t *sort_entries(ew_entries *entries, size_t rows, size_t columns) {
    size_t *starts = sort_by(entries->columns, columns, &entries->rows, entries);
    bool sorted = true;
    for (size_t column = 0; starts && sorted && column < columns; column++)
        sorted = rise(entries->rows + starts[column], starts[column + 1] - starts[column]);
    if (sorted)
        return starts;
    write_keys(entries->columns, starts, columns);
    free(starts);
    if (!(starts = sort_by(entries->rows, rows, &entries->columns, entries)))
        return NULL;
    write_keys(entries->rows, starts, rows);
    free(starts);
    return sort_by(entries->columns, columns, &entries->rows, entries);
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
    add_repeats(entries, starts, columns);
    ew_matrix_mark_missing(sheet, entries->values, entries->count);
    sheet->places.rows = entries->rows;
    sheet->cells = entries->values;
    entries->rows = NULL;
    entries->values = NULL;
    return EW_OK;
}
