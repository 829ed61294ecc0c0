/* The levels that a clock offers. */
#include <math.h>
#include <string.h>

#include "energy/clocks/state.h"

double ew_clock_nearest(const ew_clock_report *clock, double value) {
    double level = clock->levels[clock->level_count - 1];
    for (size_t i = 0; i < clock->level_count; i++)
        if (fabs(clock->levels[i] - value) < fabs(level - value))
            level = clock->levels[i];
    return level;
}

void ew_clock_add_level(ew_clock *clock, double level) {
    size_t place = 0;
    while (place < clock->level_count && clock->levels[place] < level)
        place++;
    if (clock->level_count == EW_MOST_CLOCK_LEVELS ||
        (place < clock->level_count && clock->levels[place] == level))
        return;
    memmove(clock->levels + place + 1, clock->levels + place,
            (clock->level_count++ - place) * sizeof level);
    clock->levels[place] = level;
}
