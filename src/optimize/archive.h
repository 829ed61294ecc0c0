/* The newest evaluated points, which are found by their coordinates. A row is a point and then
 * `width` numbers. Rows are numbered from 0, and a new one replaces the oldest when all are in use.
 * Memory is touched only as it fills. */
#ifndef EW_OPTIMIZE_ARCHIVE_H
#define EW_OPTIMIZE_ARCHIVE_H

#include "evolve/numeric/points.h"

static const uint64_t EW_NO_ROW = UINT64_MAX;

typedef struct ew_archive {
    size_t variables, width, capacity;
    uint64_t oldest, count; /* the rows that it holds are from the one up to the other */
    double *rows;
    uint64_t *heads, *links; /* chains of equal hashes, newest first; a row's number plus 1 */
} ew_archive;

/* How many rows fit in so many bytes. */
static inline size_t ew_archive_rows_in(size_t bytes, size_t variables, size_t width) {
    return bytes / (sizeof(double) * (variables + width + 2));
}

/* Returns false without memory; free it either way. */
bool ew_archive_init(ew_archive *archive, size_t variables, size_t width, size_t capacity);
void ew_archive_free(ew_archive *archive);
/* Raises the capacity to at least this. Without memory it changes nothing, and returns false. */
bool ew_archive_reserve(ew_archive *archive, size_t capacity);
/* The next rows lie side by side from the start of `rows`. */
void ew_archive_clear(ew_archive *archive);

static inline double *ew_archive_row(const ew_archive *archive, uint64_t number) {
    return archive->rows + number % archive->capacity * (archive->variables + archive->width);
}

uint64_t ew_archive_key(const ew_archive *archive, const double *point);
/* The number of the point's newest row, or EW_NO_ROW. */
uint64_t ew_archive_find(const ew_archive *archive, const double *point, uint64_t key);
/* Returns the numbers that follow the point, for the caller to fill. */
double *ew_archive_add(ew_archive *archive, const double *point, uint64_t key);

/* Reading needs an empty archive, which grows to hold what was stored. */
void ew_archive_transfer(ew_archive *archive, ew_record *record);

/* How many points the space has; infinite if any variable is free to take real values. */
double ew_count_points(const ew_space *space);

#endif
