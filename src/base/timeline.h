/* Running totals over time, in bounded memory. A row's first number is its second. When the
 * timeline is full, every other row goes, and later rows are kept that much further apart. */
#ifndef EW_BASE_TIMELINE_H
#define EW_BASE_TIMELINE_H

#include <stdbool.h>
#include <stddef.h>

/* Set the first three members, and zero the rest. */
typedef struct ew_timeline {
    size_t width, most_rows; /* at least 1 and 2 */
    double spacing;          /* the least seconds between rows */
    size_t count, capacity;
    double *numbers;
} ew_timeline;

/* Keeps a copy of the row if it is due. The `last` is always due, and replaces one just before it.
 * Without memory, the timeline only gets coarser. */
void ew_timeline_offer(ew_timeline *timeline, const double *row, bool last);
void ew_timeline_free(ew_timeline *timeline);

static inline double *ew_timeline_row(const ew_timeline *timeline, size_t row) {
    return timeline->numbers + row * timeline->width;
}

#endif
