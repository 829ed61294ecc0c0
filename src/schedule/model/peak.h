/* The highest power over time, from the moments at which it changes. */
#ifndef EW_SCHEDULE_MODEL_PEAK_H
#define EW_SCHEDULE_MODEL_PEAK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ew_power_change {
    double time, watts;
} ew_power_change;

/* Start from zero, and free `items`. */
typedef struct ew_power_changes {
    ew_power_change *items;
    size_t count, capacity;
    bool out_of_memory;
} ew_power_changes;

void ew_power_changes_add(ew_power_changes *changes, double from, double to, double watts);
void ew_power_changes_sort(ew_power_changes *changes);
/* Sorts them too. */
double ew_power_changes_peak(ew_power_changes *changes);

/* A sum of many powers may pass a cap by rounding. */
static inline bool ew_keeps_cap(double watts, double cap) {
    return cap == 0 || watts <= cap * (1 + 1e-9);
}

#endif
