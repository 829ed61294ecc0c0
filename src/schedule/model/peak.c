#include "schedule/model/peak.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

void ew_power_changes_add(ew_power_changes *changes, double from, double to, double watts) {
    changes->out_of_memory |= !EW_RESERVE(changes->items, changes->capacity, changes->count + 2);
    if (changes->out_of_memory)
        return;
    changes->items[changes->count++] = (ew_power_change){from, watts};
    changes->items[changes->count++] = (ew_power_change){to, -watts};
}

/* A total order, so that every qsort gives the same sums. */
static int compare_changes(const void *left, const void *right) {
    const ew_power_change *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->watts > b->watts) - (a->watts < b->watts);
}

void ew_power_changes_sort(ew_power_changes *changes) {
    if (changes->count)
        qsort(changes->items, changes->count, sizeof *changes->items, compare_changes);
}

/* Falls come before the rises of their moment, so no sum on the way is above the real one. */
double ew_power_changes_peak(ew_power_changes *changes) {
    double watts = 0, peak = 0;
    ew_power_changes_sort(changes);
    for (size_t i = 0; i < changes->count; i++)
        peak = fmax(peak, watts += changes->items[i].watts);
    return peak;
}
